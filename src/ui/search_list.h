/* A search field over a long list of two-line rows. Only the rows on show have widgets. */
#pragma once

#include <gtk/gtk.h>

#define PMON_TYPE_SEARCH_LIST (pmon_search_list_get_type())
G_DECLARE_FINAL_TYPE(PmonSearchList, pmon_search_list, PMON, SEARCH_LIST, GtkBox)

/* The list takes the strings. */
typedef struct {
    char *name, *aside, *detail;
    gboolean is_dim;
} PmonRowText;

typedef struct {
    /* The item's name, whose matches come first; and all its words, in lower case. */
    const char *(*name)(guint item, gpointer data);
    char *(*haystack)(guint item, gpointer data);
    PmonRowText (*describe)(guint item, gpointer data);
    /* Optional: before each search, and when another item is marked (-1 for none). */
    void (*searching)(const char *text, gpointer data);
    void (*marked)(int item, gpointer data);
    void (*activated)(int item, gpointer data);
    /* Optional: each second while it is shown. Items must keep their places unless @may_move. */
    void (*renew)(gboolean may_move, gpointer data);
} PmonSearchSource;

/* For a row's aside. @load is in per cent of a CPU, or NAN. */
char *pmon_describe_load(double load);

/* Borrows @source. */
PmonSearchList *pmon_search_list_new(const char *placeholder, const PmonSearchSource *source,
                                     gpointer data);
void pmon_search_list_add_beside_field(PmonSearchList *self, GtkWidget *widget);
/* Below the list. It is off while no row is marked. */
void pmon_search_list_add_button(PmonSearchList *self, GtkWidget *button);
/* Below the list; NULL for none. */
void pmon_search_list_set_remark(PmonSearchList *self, const char *text);
/* The items are new, and there are @count of them. */
void pmon_search_list_reset(PmonSearchList *self, guint count);
/* The same items have something new to say. */
void pmon_search_list_redraw(PmonSearchList *self);
/* As ↑ and ↓ do. */
void pmon_search_list_step(PmonSearchList *self, int rows);
/* As Enter does. */
void pmon_search_list_activate(PmonSearchList *self);
GtkEditable *pmon_search_list_field(PmonSearchList *self);
