#include "ui/table_model.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "catalog/entry.h"
#include "chart/flame_words.h"
#include "recording/table_titles.h"

struct _PmonTableModel {
    PmonIndexList parent;
    const PmonTableColumn *columns;
    guint n_columns;
    GPtrArray *titles;
    GArray *values; /* of PmonTableValue, row by row */
    GPtrArray *keys;
    GStringChunk *text;
    GArray *listed; /* the parent's indexes */
    guint sorted_column;
    gboolean is_reversed;
};

G_DEFINE_FINAL_TYPE(PmonTableModel, pmon_table_model, PMON_TYPE_INDEX_LIST)

void pmon_table_model_set_title(PmonTableModel *self, guint column, const char *title)
{
    g_free(self->titles->pdata[column]);
    self->titles->pdata[column] = g_strdup(title);
}

const char *pmon_table_model_title(PmonTableModel *self, guint column)
{
    return self->titles->pdata[column];
}

void pmon_table_model_clear(PmonTableModel *self)
{
    g_array_set_size(self->values, 0);
    g_ptr_array_set_size(self->keys, 0);
    g_string_chunk_clear(self->text);
}

void pmon_table_model_add(PmonTableModel *self, const char *key, const PmonTableValue *values)
{
    g_ptr_array_add(self->keys, g_string_chunk_insert(self->text, key));
    for (guint i = 0; i < self->n_columns; i++) {
        PmonTableValue value = values[i];
        value.text = value.text ? g_string_chunk_insert(self->text, value.text) : "";
        g_array_append_val(self->values, value);
    }
}

static const PmonTableValue *value_at(const PmonTableModel *self, guint index, guint column)
{
    return &g_array_index(self->values, PmonTableValue, index * self->n_columns + column);
}

static char *format(const PmonTableValue *value, PmonTableKind kind)
{
    if (kind < PMON_TABLE_PLACE || kind == PMON_TABLE_FIGURE || isnan(value->number))
        return g_strdup(value->text);
    if (kind == PMON_TABLE_PLACE)
        return g_strdup_printf("%s:%.0f", value->text, value->number);
    return kind == PMON_TABLE_SHARE ? pmon_format_share(value->number)
                                    : g_strdup_printf("%.0f", value->number);
}

gboolean pmon_table_kind_falls(PmonTableKind kind)
{
    return kind == PMON_TABLE_SHARE || kind == PMON_TABLE_COUNT || kind == PMON_TABLE_FIGURE;
}

static gboolean matches(const PmonTableModel *self, guint index, char *const *words)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = 0; i < self->n_columns; i++) {
        if (pmon_table_kind_falls(self->columns[i].kind))
            continue;
        g_autofree char *text = format(value_at(self, index, i), self->columns[i].kind);
        g_string_append_c(g_string_append(line, text), ' ');
    }
    g_autofree char *haystack = g_utf8_strdown(line->str, -1);
    return pmon_search_matches(words, haystack);
}

/* The sort is stable, so rows that tie stay as they were added. */
static int compare(gconstpointer left, gconstpointer right, gpointer data)
{
    const PmonTableModel *self = data;
    PmonTableKind kind = self->columns[self->sorted_column].kind;
    const PmonTableValue *a = value_at(self, *(const guint *)left, self->sorted_column),
                         *b = value_at(self, *(const guint *)right, self->sorted_column);
    if (a->is_last != b->is_last)
        return a->is_last ? 1 : -1;
    int order = kind <= PMON_TABLE_PLACE ? g_ascii_strcasecmp(a->text, b->text) : 0;
    if (!order && kind >= PMON_TABLE_PLACE) {
        double first = fmax(a->number, -1), second = fmax(b->number, -1);
        order = (first > second) - (first < second);
    }
    return pmon_table_kind_falls(kind) != self->is_reversed ? -order : order;
}

void pmon_table_model_list(PmonTableModel *self, const char *search, guint column,
                           gboolean is_reversed)
{
    g_auto(GStrv) words = pmon_search_words(search);
    guint before = self->listed->len;
    g_array_set_size(self->listed, 0);
    for (guint index = 0; index < self->keys->len; index++) {
        if (!*words || matches(self, index, words))
            g_array_append_val(self->listed, index);
    }
    self->sorted_column = column;
    self->is_reversed = is_reversed;
    g_array_sort_with_data(self->listed, compare, self);
    pmon_index_list_changed(PMON_INDEX_LIST(self), before);
}

guint pmon_table_model_index(PmonTableModel *self, guint position)
{
    return g_array_index(self->listed, guint, position);
}

const char *pmon_table_model_key(PmonTableModel *self, guint position)
{
    return self->keys->pdata[pmon_table_model_index(self, position)];
}

double pmon_table_model_number(PmonTableModel *self, guint position, guint column)
{
    return value_at(self, pmon_table_model_index(self, position), column)->number;
}

char *pmon_table_model_text(PmonTableModel *self, guint position, guint column)
{
    return format(value_at(self, pmon_table_model_index(self, position), column),
                  self->columns[column].kind);
}

/* Each cell came after a tab. */
static void end_line(GString *text, GString *line)
{
    g_string_append_c(g_string_append(text, line->str + 1), '\n');
}

void pmon_table_model_append_titles(PmonTableModel *self, GString *text)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = 0; i < self->n_columns; i++) {
        if (!self->titles->pdata[i])
            continue;
        g_autofree char *title = g_strconcat(
            self->titles->pdata[i], self->columns[i].kind == PMON_TABLE_SHARE ? " [%]" : "", NULL);
        pmon_table_text_append(line, '\t', title);
    }
    end_line(text, line);
}

void pmon_table_model_append_row(PmonTableModel *self, guint position, GString *text)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = 0; i < self->n_columns; i++) {
        double number = pmon_table_model_number(self, position, i);
        g_autofree char *cell = self->columns[i].kind == PMON_TABLE_SHARE && !isnan(number)
                                    ? g_strdup_printf("%.2f", number)
                                    : pmon_table_model_text(self, position, i);
        if (self->titles->pdata[i])
            pmon_table_text_append(line, '\t', cell);
    }
    end_line(text, line);
}

static void pmon_table_model_finalize(GObject *object)
{
    PmonTableModel *self = PMON_TABLE_MODEL(object);
    g_ptr_array_unref(self->titles);
    g_array_unref(self->values);
    g_ptr_array_unref(self->keys);
    g_string_chunk_free(self->text);
    G_OBJECT_CLASS(pmon_table_model_parent_class)->finalize(object);
}

static void pmon_table_model_class_init(PmonTableModelClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = pmon_table_model_finalize;
}

static void pmon_table_model_init(PmonTableModel *self)
{
    self->values = g_array_new(FALSE, FALSE, sizeof(PmonTableValue));
    self->titles = g_ptr_array_new_with_free_func(g_free);
    self->keys = g_ptr_array_new();
    self->text = g_string_chunk_new(4096);
    self->listed = pmon_index_list_indexes(PMON_INDEX_LIST(self));
}

PmonTableModel *pmon_table_model_new(const PmonTableColumn *columns)
{
    PmonTableModel *self = g_object_new(PMON_TYPE_TABLE_MODEL, NULL);
    self->columns = columns;
    for (; columns[self->n_columns].title; self->n_columns++)
        g_ptr_array_add(self->titles, g_strdup(_(columns[self->n_columns].title)));
    return self;
}
