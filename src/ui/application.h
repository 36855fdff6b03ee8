/* GTK's set-up, and the life of one window. */
#pragma once

#include <gtk/gtk.h>

/* Chooses the cheap renderer unless the user chose one. It changes the environment: call it
 * before there are threads. */
void pmon_application_choose_renderer(void);
/* After gtk_init(), and before any window. */
void pmon_application_load_style(void);
/* Each launch is an application of its own. */
GtkApplication *pmon_application_new(void);
/* Says why there will be no window, and returns when the user has seen it. */
void pmon_application_show_failure(const char *message);
