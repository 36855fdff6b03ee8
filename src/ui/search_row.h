/* One row of a search list. It lays out its text only when it is drawn: a list view keeps some
 * two hundred rows, and shows a dozen. */
#pragma once

#include <gtk/gtk.h>

typedef struct {
    char *name, *aside, *detail;
    gboolean is_dim;
} PmonRowText;

GtkWidget *pmon_search_row_new(void);
/* Takes the strings. */
void pmon_search_row_set(GtkWidget *row, PmonRowText text);
