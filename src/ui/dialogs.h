/* The small dialogs. */
#pragma once

#include "ui/scene.h"

/* A modal window that Escape closes. */
GtkWindow *pmon_dialog_new(GtkWindow *parent, const char *title, GtkWidget *content);
/* Its main one. @clicked gets @data. */
GtkWidget *pmon_dialog_button(const char *verb, GCallback clicked, gpointer data);
void pmon_show_shortcuts(GtkWindow *parent);
void pmon_show_about(GtkWindow *parent);
void pmon_ask_preset_name(GtkWindow *parent, PmonControls *controls);

typedef struct {
    const char *title, *prompt, *verb;
    const char *suggestion; /* may be NULL */
    gboolean is_secret;
    /* After a failure the dialog stays, and shows it. */
    gboolean (*given)(const char *text, gpointer data, GError **error);
    gpointer data;
} PmonTextQuestion;

/* @parent may be NULL. */
GtkWindow *pmon_ask_for_text(GtkWindow *parent, const PmonTextQuestion *question);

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
