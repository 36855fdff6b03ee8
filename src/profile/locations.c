#include "profile/locations.h"

#include <string.h>

#include "profile/symbols.h"

/* What malloc and a hash table add to a location, its lines or a text. */
#define OVERHEAD_BYTES 32

struct PmonLocations {
    PmonLocationPool *pool;
    const char *module;
    GPtrArray *all;
    GHashTable *by_key; /* of those that are not retired */
    GHashTable *texts;
    gsize bytes;
};

static guint hash_location(gconstpointer location)
{
    return g_int64_hash(&((const PmonKnownLocation *)location)->offset);
}

static gboolean is_same_location(gconstpointer left, gconstpointer right)
{
    const PmonKnownLocation *a = left, *b = right;
    return a->offset == b->offset && a->generated == b->generated;
}

static void location_free(gpointer data)
{
    PmonKnownLocation *location = data;
    g_free((gpointer)location->named.value.lines);
    g_free(location);
}

static void account(PmonLocations *locations, gssize bytes)
{
    locations->bytes += bytes;
    locations->pool->bytes += bytes;
}

static void begin(PmonLocations *locations)
{
    locations->all = g_ptr_array_new_with_free_func(location_free);
    locations->by_key = g_hash_table_new(hash_location, is_same_location);
    locations->texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    locations->bytes = 0;
}

static void end(PmonLocations *locations)
{
    account(locations, -locations->bytes);
    g_hash_table_unref(locations->texts);
    g_hash_table_unref(locations->by_key);
    g_ptr_array_unref(locations->all);
}

PmonLocations *pmon_locations_new(PmonLocationPool *pool, const char *module)
{
    PmonLocations *locations = g_new(PmonLocations, 1);
    *locations = (PmonLocations){pool, module};
    begin(locations);
    return locations;
}

void pmon_locations_free(PmonLocations *locations)
{
    end(locations);
    g_free(locations);
}

static void add(PmonLocations *locations, PmonKnownLocation *location)
{
    account(locations, sizeof *location + OVERHEAD_BYTES);
    g_ptr_array_add(locations->all, location);
    if (!location->is_retired)
        g_hash_table_add(locations->by_key, location);
}

gboolean pmon_locations_obtain(PmonLocations *locations, guint64 offset,
                               const PmonJitFunction *generated, PmonKnownLocation **location)
{
    PmonKnownLocation key = {offset, generated};
    if ((*location = g_hash_table_lookup(locations->by_key, &key)))
        return FALSE;
    key.named.value = (PmonLocation){
        .id = ++locations->pool->last_id, .offset = offset, .module = locations->module};
    add(locations, *location = g_memdup2(&key, sizeof key));
    return TRUE;
}

static const char *keep_text(PmonLocations *locations, const char *text)
{
    const char *known = text ? g_hash_table_lookup(locations->texts, text) : NULL;
    if (known || !text)
        return known;
    char *printable = pmon_name_for_samples(text);
    if ((known = g_hash_table_lookup(locations->texts, printable))) {
        g_free(printable);
        return known;
    }
    account(locations, strlen(printable) + OVERHEAD_BYTES);
    g_hash_table_add(locations->texts, printable);
    return printable;
}

static void set_names(PmonLocations *locations, PmonLocation *value, const char *function,
                      const PmonSourceLine *lines, guint n_lines)
{
    PmonSourceLine *kept = g_new(PmonSourceLine, n_lines);
    for (guint i = 0; i < n_lines; i++)
        kept[i] = (PmonSourceLine){keep_text(locations, lines[i].function),
                                   keep_text(locations, lines[i].file), lines[i].number};
    account(locations, n_lines * sizeof *kept);
    g_free((gpointer)value->lines);
    value->function = keep_text(locations, function);
    value->lines = kept;
    value->n_lines = n_lines;
}

void pmon_locations_name(PmonLocations *locations, PmonKnownLocation *location,
                         const char *function, const PmonSourceLine *lines, guint n_lines)
{
    PmonLocation *value = &location->named.value;
    if (!n_lines && !value->n_lines && !g_strcmp0(function, value->function))
        return;
    set_names(locations, value, function, lines, n_lines);
    pmon_outbox_rename(locations->pool->outbox, &location->named);
}

void pmon_locations_retire(PmonLocations *locations, PmonKnownLocation *location,
                           const PmonJitFunction *generated)
{
    if (!location->is_retired)
        g_hash_table_remove(locations->by_key, location);
    location->is_retired = TRUE;
    location->generated = generated;
}

gboolean pmon_locations_are_empty(const PmonLocations *locations)
{
    return !locations->all->len;
}

void pmon_locations_foreach(PmonLocations *locations, PmonLocationFunc func, gpointer data)
{
    for (guint i = 0; i < locations->all->len; i++)
        func(locations->all->pdata[i], data);
}

void pmon_locations_forget(PmonLocations *locations)
{
    PmonLocations old = *locations;
    begin(locations);
    for (guint i = old.all->len; i-- > 0;) {
        PmonKnownLocation *location = old.all->pdata[i];
        if (!location->is_awaited)
            continue;
        PmonLocation *value = &location->named.value;
        add(locations, g_ptr_array_steal_index_fast(old.all, i));
        set_names(locations, value, value->function, value->lines, value->n_lines);
    }
    end(&old);
}
