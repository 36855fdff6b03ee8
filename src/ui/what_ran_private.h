/* The panel's parts, for its actions. */
#pragma once

#include "ui/flame_view.h"
#include "ui/function_view.h"
#include "ui/inquiry.h"

typedef struct _PmonWhatRan PmonWhatRan;
struct _PmonWhatRan {
    GtkBox parent;
    GtkToggleButton *flame_button, *functions_button, *threads_button;
    GtkToggleButton *running_button, *waiting_button, *inverted_button;
    GtkWidget *field, *close_button, *flame_page, *empty_page;
    GtkMenuButton *menu_button;
    GtkStack *pages;
    GtkLabel *empty_label;
    GtkButton *empty_button;
    PmonFlameView *flame;
    PmonFunctionView *functions;
    PmonTable *threads;
    GtkWidget *context_menu;       /* or NULL */
    GtkEventController *shortcuts; /* on the window */

    PmonInquiry *inquiry;
    /* Threads are searched apart from functions. This is the search that is not in the field. */
    char *other_search;
    gboolean searches_threads;
};
