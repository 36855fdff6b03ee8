/* A session of a recording. It needs no context, and has no controls. */
#pragma once

#include "session/session.h"

/* @given is as for pmon_file_feed_new(). */
gboolean pmon_session_play(PmonSession *session, const char *given, GError **error);
