#include "session/playback.h"

#include <glib/gi18n-lib.h>

#include "feed/file.h"
#include "model/error.h"
#include "recording/pieces.h"
#include "recording/sample_reader.h"

gboolean pmon_session_play(PmonSession *session, const char *given, GError **error)
{
    g_autofree char *path = pmon_recording_path(given, error);
    if (!path)
        return FALSE;
    if (!g_str_equal(path, given) && !g_file_test(path, G_FILE_TEST_EXISTS))
        return pmon_fail(error,
                         _("%s holds the samples of %s, which is missing. Put that beside it, or "
                           "rank the samples alone with pmon profile -i."),
                         given, path);
    g_autofree char *name =
        g_str_equal(path, "-") ? g_strdup(_("Standard Input")) : g_filename_display_basename(path);
    pmon_session_begin(session);
    pmon_session_set_name(session, name);
    PmonChannel *channel =
        pmon_session_set_feed(session, 0, pmon_file_feed_new(path), "copy", NULL);
    g_autofree char *samples = g_strconcat(path, PMON_SAMPLES_ENDING, NULL);
    if (g_file_test(samples, G_FILE_TEST_EXISTS))
        pmon_channel_note_samples_file(channel);
    gboolean started = pmon_channel_start(channel, error);
    PmonSpike spike;
    if (pmon_catch_parse_name(path, &spike))
        pmon_trigger_add_spike(pmon_channel_trigger(channel), &spike);
    pmon_session_commit(session);
    return started;
}
