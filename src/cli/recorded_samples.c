#include "cli/recorded_samples.h"

#include <glib/gi18n-lib.h>

#include "cli/cli.h"
#include "feed/questions.h"
#include "model/error.h"
#include "model/printable.h"
#include "model/sample.h"

struct PmonRecordedSamples {
    PmonSink sink;
    PmonFeed *feed;
    PmonVerdict refusal;
    GHashTable *told; /* reasons */
    gboolean has_told_user_only, has_told_slowed;
};

static gboolean is_news(PmonRecordedSamples *samples, const PmonReason *reason)
{
    return reason && g_hash_table_add(samples->told, (gpointer)reason);
}

static void say_lack(PmonRecordedSamples *samples, const char *what, PmonVerdict why)
{
    const PmonSchema *schema = pmon_feed_schema(samples->feed);
    g_autofree char *advice = schema->host ? pmon_advise_on_permission(schema->host)
                                           : g_strdup(_("Add --unlock to ask for it."));
    if (is_news(samples, why.reason))
        pmon_say("%s %s%s%s", what, pmon_reason_text(why.reason), why.unlockable ? " " : "",
                 why.unlockable ? advice : "");
}

static void take_samples(PmonSink *sink, const PmonSampleBatch *batch)
{
    PmonRecordedSamples *samples = (PmonRecordedSamples *)sink;
    const PmonSampling *sampling = &batch->sampling;
    samples->refusal = sampling->verdict;
    if (sampling->user_only && !samples->has_told_user_only)
        pmon_say(_("Only user mode is sampled, since the kernel allows no more."));
    if (sampling->slowed && !samples->has_told_slowed)
        pmon_say("%s", pmon_reason_text(sampling->slowed));
    samples->has_told_user_only |= sampling->user_only;
    samples->has_told_slowed |= sampling->slowed != NULL;
    say_lack(samples, _("The samples lack stacks."), sampling->no_stacks);
    say_lack(samples, _("The samples lack waits."), sampling->no_waits);
    say_lack(samples, _("Some waits lack stacks."), sampling->no_wait_stacks);
    for (guint i = 0; i < batch->threads->len; i++) {
        const PmonReason *advice = g_array_index(batch->threads, PmonSampledThread, i).advice;
        if (is_news(samples, advice))
            pmon_say("%s", pmon_reason_text(advice));
    }
}

PmonRecordedSamples *pmon_recorded_samples_start(PmonFeed *feed, PmonTarget target,
                                                 gboolean is_kept_briefly, GError **error)
{
    static const PmonSinkOps ops = {.samples = take_samples};
    g_autoptr(PmonRecordedSamples) samples = g_new(PmonRecordedSamples, 1);
    *samples =
        (PmonRecordedSamples){.sink = {&ops}, .feed = feed, .told = g_hash_table_new(NULL, NULL)};
    pmon_feed_add_sink(feed, &samples->sink);
    pmon_feed_sample(feed, &(PmonSampleRequest){.is_on = TRUE,
                                                .target = target,
                                                .detail = PMON_SAMPLE_WAITS,
                                                .is_recorded = TRUE,
                                                .is_kept_briefly = is_kept_briefly});
    if (!samples->refusal.reason)
        return g_steal_pointer(&samples);
    g_autofree char *explanation = pmon_cli_explain(samples->refusal);
    pmon_fail(error, "--profile: %s", explanation);
    return NULL;
}

void pmon_recorded_samples_free(PmonRecordedSamples *samples)
{
    pmon_feed_remove_sink(samples->feed, &samples->sink);
    g_hash_table_unref(samples->told);
    g_free(samples);
}
