/* "What ran": sampling beside the graphs. */
#include <glib/gi18n-lib.h>

#include "ui/session.h"

static void start(PmonSession *session)
{
    PmonTarget target = pmon_session_target(session);
    const char *spec = session->sampled >= 0 ? session->graphs[session->sampled].column.spec : NULL;
    g_autoptr(PmonSampledEvent) event =
        spec ? pmon_sampled_event_new(session->catalog, &target, spec) : NULL;
    if (event && event->verdict.status != PMON_STATUS_OK) {
        session->sampled = PMON_SAMPLE_CPU_TIME;
        pmon_session_tell(session,
                          g_strdup_printf(_("%s CPU time is sampled instead."),
                                          pmon_reason_text(event->verdict.reason)),
                          FALSE, NULL);
        g_clear_pointer(&event, pmon_sampled_event_free);
    }
    session->profiler =
        pmon_profiler_new(session->machine, &target, event, &session->sampling_refusal);
    if (session->profiler)
        pmon_profiler_take(session->profiler, pmon_samples_sink(session->samples));
    /* A helper that only counts refuses to sample; one that samples can be asked for. */
    if (!session->profiler && session->sampling_refusal.status == PMON_STATUS_DENIED &&
        session->host->opener && !session->helper_samples)
        session->sampling_refusal = pmon_verdict(PMON_REASON_SAMPLING_LOCKED);
}

void pmon_session_resume_sampling(PmonSession *session, gboolean afresh)
{
    session->stale_samples = 0;
    if (afresh || session->sampled == PMON_SAMPLE_NOTHING)
        g_clear_pointer(&session->profiler, pmon_profiler_free);
    if (session->sampled == PMON_SAMPLE_NOTHING)
        session->sampling_refusal = PMON_VERDICT_OK;
    else if (session->profiler)
        pmon_profiler_resume(session->profiler);
    else if (session->monitor)
        start(session);
}

void pmon_session_set_sampled(PmonSession *session, int sampled)
{
    if (sampled == session->sampled)
        return;
    session->sampled = sampled;
    pmon_session_resume_sampling(session, TRUE);
    if (session->sampling_refusal.unlockable)
        pmon_session_unlock_if_silent(session);
    pmon_session_notify(session, PMON_SESSION_STATE);
}
