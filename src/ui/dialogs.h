/* The small dialogs. */
#pragma once

#include "ui/scene.h"

/* A modal window that Escape closes. */
GtkWindow *pmon_dialog_new(GtkWindow *parent, const char *title, GtkWidget *content);
void pmon_show_shortcuts(GtkWindow *parent);
void pmon_show_about(GtkWindow *parent);
void pmon_ask_preset_name(GtkWindow *parent, PmonControls *controls);

typedef void (*PmonFileFunc)(const char *path, gpointer data);

typedef struct {
    const char *title;
    const char *suggested_name;  /* with one it asks where to save, else what to open */
    const char *const *patterns; /* NULL ends them */
    PmonFileFunc chosen;
    gpointer data;
    GDestroyNotify free_data; /* may be NULL */
} PmonFileQuestion;

void pmon_ask_for_file(GtkWindow *parent, PmonSession *session, const PmonFileQuestion *question);
