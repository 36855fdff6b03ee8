/* F5 recordings, and saving a part of the history. */
#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <stdio.h>
#include <unistd.h>

#include "model/error.h"
#include "ui/session.h"

#define SAVE_CHUNK (1 << 20)

/* @columns is room for the layout's, which borrow the graphs' strings. */
static PmonLayout layout_of(const PmonSession *session, PmonColumn columns[PMON_GRAPHS])
{
    for (guint i = 0; i < PMON_GRAPHS; i++)
        columns[i] = session->graphs[i].column;
    return (PmonLayout){
        .columns = session->file ? session->file->columns : columns,
        .n_columns = session->file ? session->file->n_columns : PMON_GRAPHS,
        .share = pmon_settings_share(session->settings),
        .cpus = session->cpus,
        .processor = session->file ? NULL : session->machine->name,
    };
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
    PmonColumn columns[PMON_GRAPHS];
    PmonLayout layout = layout_of(session, columns);
    g_autofree char *subject = session->core
                                   ? g_strdup_printf("cpu%u", session->core->index)
                                   : g_strdup_printf("pid%d", pmon_session_target(session).pid);
    g_autoptr(GError) error = NULL;
    session->recorder = pmon_recorder_start(session->paths.record_dir, subject, &layout, &error);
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
    if (!failure && !pmon_recorder_flush(recorder, TRUE, &error))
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
    else if (!pmon_recorder_flush(session->recorder, layout_may_differ, &error))
        stop(session, error, FALSE);
}

typedef struct {
    PmonWriter *writer;
    GError **error;
} Saving;

static gboolean has_no_estimate(const PmonFrame *frame, gpointer columns)
{
    for (guint i = 0; i < frame->n_columns; i++) {
        if (pmon_column_is_estimate((PmonColumn *)columns + i, frame->cells[i].counted))
            return FALSE;
    }
    return TRUE;
}

static gboolean save_frame(const PmonFrame *frame, gpointer data)
{
    Saving *saving = data;
    pmon_writer_add(saving->writer, frame);
    return pmon_writer_pending(saving->writer) < SAVE_CHUNK ||
           pmon_writer_flush(saving->writer, saving->error);
}

gboolean pmon_session_save_period(PmonSession *session, const char *path, gint64 from_ns,
                                  gint64 to_ns, GError **error)
{
    if (session->file && !session->file->has_wall_time)
        return pmon_fail(error,
                         _("This recording has no time of day, which a saved one must have."));
    PmonColumn columns[PMON_GRAPHS];
    PmonLayout layout = layout_of(session, columns);
    layout.share = !pmon_history_foreach(session->history, from_ns, to_ns, has_no_estimate,
                                         (gpointer)layout.columns);
    pmon_format_parse(path, &layout.format);
    /* A file that is replaced must survive a failure. */
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0666);
    if (fd < 0)
        return pmon_fail(error, _("Cannot write to %s: %s."), path, g_strerror(errno));
    g_autoptr(PmonWriter) writer = pmon_writer_new(fd, path, &layout);
    gboolean saved = pmon_history_foreach(session->history, from_ns, to_ns, save_frame,
                                          &(Saving){writer, error}) &&
                     pmon_writer_flush(writer, error);
    if ((close(fd) || (saved && rename(draft, path))) && saved)
        saved = pmon_fail(error, _("Cannot write to %s: %s."), path, g_strerror(errno));
    if (!saved)
        unlink(draft);
    return saved;
}
