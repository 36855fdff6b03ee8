/* F5 recordings, and saving a part of the history. */
#include <glib/gi18n-lib.h>

#include "recording/save.h"
#include "ui/session.h"

static PmonSchema *schema_of(const PmonSession *session)
{
    PmonSchema *schema = pmon_schema_new(1, session->file ? session->file->n_columns : PMON_GRAPHS);
    for (guint i = 0; i < schema->n_columns; i++)
        pmon_column_copy(&schema->columns[i],
                         session->file ? &session->file->columns[i] : &session->graphs[i].column);
    schema->share = pmon_settings_share(session->settings);
    schema->cpus = session->cpus ? g_array_ref(session->cpus) : NULL;
    schema->processor = g_strdup(session->file ? NULL : session->machine->name);
    schema->has_wall_time = !session->file || session->file->has_wall_time;
    return schema;
}

static char *describe_layout(const PmonSession *session)
{
    GString *text = g_string_new(pmon_settings_share(session->settings) ? "shared" : "");
    for (guint i = 0; i < PMON_GRAPHS; i++)
        g_string_append_printf(text, "\n%s\n%d %p", session->graphs[i].column.spec,
                               session->graphs[i].column.user_only,
                               session->graphs[i].column.core_types);
    return g_string_free(text, FALSE);
}

static void start(PmonSession *session)
{
    g_autoptr(PmonSchema) schema = schema_of(session);
    g_autofree char *subject = session->core
                                   ? g_strdup_printf("cpu%u", session->core->index)
                                   : g_strdup_printf("pid%d", pmon_session_target(session).pid);
    g_autoptr(GError) error = NULL;
    session->recorder = pmon_recorder_start(session->paths.record_dir, subject, schema, &error);
    if (session->recorder)
        session->recorded_layout = describe_layout(session);
    else
        pmon_session_tell(session, g_strdup(error->message), TRUE, NULL);
}

/* @failure is NULL unless writing has failed already. */
static void stop(PmonSession *session, const GError *failure, gboolean for_change)
{
    g_autoptr(PmonRecorder) recorder = g_steal_pointer(&session->recorder);
    g_clear_pointer(&session->recorded_layout, g_free);
    g_autoptr(GError) error = NULL;
    if (!failure && !pmon_sink_flush(pmon_recorder_sink(recorder), TRUE, &error))
        failure = error;
    const char *path = pmon_recorder_path(recorder);
    char *text =
        failure ? g_strdup_printf(_("%s The recording has stopped; its earlier rows are whole."),
                                  failure->message)
                : g_strdup_printf(
                      for_change
                          ? _("The graphs changed, so the recording has stopped. It is saved as %s")
                          : _("The recording is saved as %s"),
                      path);
    pmon_session_tell(session, text, failure != NULL, path);
}

void pmon_session_set_recording(PmonSession *session, gboolean recording)
{
    if (recording && !session->recorder)
        start(session);
    else if (!recording && session->recorder)
        stop(session, NULL, FALSE);
    pmon_session_notify(session, PMON_SESSION_STATE);
}

void pmon_session_tend_recording(PmonSession *session, gboolean layout_may_differ)
{
    if (!session->recorder)
        return;
    g_autoptr(GError) error = NULL;
    g_autofree char *layout = layout_may_differ ? describe_layout(session) : NULL;
    if (layout && !g_str_equal(layout, session->recorded_layout))
        stop(session, NULL, TRUE);
    else if (!pmon_sink_flush(pmon_recorder_sink(session->recorder), layout_may_differ, &error))
        stop(session, error, FALSE);
}

static gboolean copy_frame(const PmonFrame *frame, gpointer sink)
{
    pmon_sink_frame(sink, frame);
    return TRUE;
}

gboolean pmon_session_save_period(PmonSession *session, const char *path, gint64 from_ns,
                                  gint64 to_ns, GError **error)
{
    g_autoptr(PmonSchema) schema = schema_of(session);
    g_autoptr(PmonDataset) period = pmon_dataset_new(FALSE);
    pmon_sink_schema(pmon_dataset_sink(period), schema);
    pmon_history_foreach(session->history, from_ns, to_ns, copy_frame, pmon_dataset_sink(period));
    return pmon_recording_save(period, from_ns, to_ns, path, error);
}
