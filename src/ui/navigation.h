/* The pointer and the keyboard on the plots: click, drag, wheel, hover and arrows. */
#pragma once

#include "ui/plot.h"

typedef enum { PMON_MENU_EVENTS, PMON_MENU_SETTINGS } PmonMenuKind;

typedef struct {
    /* @x and @y lie in @plot, which has the focus. */
    void (*pop_up)(PmonMenuKind kind, PmonPlot *plot, double x, double y, gpointer data);
    gpointer data;
} PmonMenuOpener;

/* Borrows @opener. */
void pmon_navigation_add_to_plot(PmonPlot *plot, const PmonMenuOpener *opener);
/* The keys of the time axis, for wherever the focus is within @widget. */
void pmon_navigation_add_keys(GtkWidget *widget, PmonScene *scene);
/* Escape, End, + and -, for a view that has its own use for the other keys. */
void pmon_navigation_add_keys_to_view(GtkWidget *view, PmonScene *scene);
/* Opens a menu as the keyboard does: at the plot's title. */
void pmon_navigation_pop_up(PmonPlot *plot, PmonMenuKind kind, const PmonMenuOpener *opener);
