/* A callback for a loop that runs until something has happened. */
#pragma once

#include <glib.h>

/* @flag is a gboolean. */
static inline void pmon_set_flag(gpointer flag)
{
    *(gboolean *)flag = TRUE;
}
