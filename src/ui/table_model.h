/* What a table holds: rows of plain values, of which those that match a search are listed in some
 * order. */
#pragma once

#include "ui/index_list.h"

typedef enum {
    PMON_TABLE_NAME,  /* takes the room that is left */
    PMON_TABLE_CODE,  /* likewise, in a typewriter's letters */
    PMON_TABLE_ASIDE, /* quieter text */
    /* The rest are sorted by their number. */
    PMON_TABLE_PLACE, /* quieter text, in the order of its text and then its number */
    PMON_TABLE_SHARE, /* per cent, with a bar */
    PMON_TABLE_COUNT,
    PMON_TABLE_ID,
    PMON_TABLE_FIGURE, /* its text is shown */
} PmonTableKind;

typedef struct {
    const char *title; /* not yet translated; NULL ends the columns */
    PmonTableKind kind;
    int needs_width; /* it is left out of a table that is narrower, in pixels */
} PmonTableColumn;

typedef struct {
    const char *text; /* may be NULL */
    double number;    /* NAN where there is none */
    gboolean is_last; /* sorted by this column, it comes after the values that are not */
} PmonTableValue;

#define PMON_TYPE_TABLE_MODEL (pmon_table_model_get_type())
G_DECLARE_FINAL_TYPE(PmonTableModel, pmon_table_model, PMON, TABLE_MODEL, PmonIndexList)

/* Borrows @columns. */
PmonTableModel *pmon_table_model_new(const PmonTableColumn *columns);
/* Copies @title. A column without one is left out. */
void pmon_table_model_set_title(PmonTableModel *self, guint column, const char *title);
const char *pmon_table_model_title(PmonTableModel *self, guint column);
/* After these two, nothing may be read until the rows are listed again. */
void pmon_table_model_clear(PmonTableModel *self);
/* Copies a value for each column. @key names the row from one filling to the next. */
void pmon_table_model_add(PmonTableModel *self, const char *key, const PmonTableValue *values);
/* Shares and counts go from the largest, and all else from the first, unless @is_reversed. */
void pmon_table_model_list(PmonTableModel *self, const char *search, guint column,
                           gboolean is_reversed);
gboolean pmon_table_kind_falls(PmonTableKind kind);

/* A position is among the listed rows, and an index among all, in the order of adding. */
guint pmon_table_model_index(PmonTableModel *self, guint position);
const char *pmon_table_model_key(PmonTableModel *self, guint position);
double pmon_table_model_number(PmonTableModel *self, guint position, guint column);
char *pmon_table_model_text(PmonTableModel *self, guint position, guint column);
/* A line of tab-separated text for a spreadsheet. */
void pmon_table_model_append_titles(PmonTableModel *self, GString *text);
void pmon_table_model_append_row(PmonTableModel *self, guint position, GString *text);
