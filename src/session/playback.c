#include "session/playback.h"

#include <glib/gi18n-lib.h>

#include "feed/file.h"

gboolean pmon_session_play(PmonSession *session, const char *path, GError **error)
{
    g_autofree char *name =
        g_str_equal(path, "-") ? g_strdup(_("Standard Input")) : g_filename_display_basename(path);
    pmon_session_begin(session);
    pmon_session_set_name(session, name);
    PmonChannel *channel =
        pmon_session_set_feed(session, 0, pmon_file_feed_new(path), "copy", NULL);
    gboolean started = pmon_channel_start(channel, error);
    pmon_session_commit(session);
    return started;
}
