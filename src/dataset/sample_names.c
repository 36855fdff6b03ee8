#include "dataset/sample_names.h"

#include <string.h>

/* What malloc and a hash table add to each entry. */
#define OVERHEAD_BYTES 32

/* Many locations share a module and a function. */
typedef struct {
    guint uses;
    char characters[];
} Text;

typedef struct {
    union {
        guint32 id; /* first, so that the entry is its own key */
        PmonSampledThread thread;
        PmonLocation location;
    };
    guint uses;
} Entry;

struct PmonSampleNames {
    GHashTable *threads, *locations; /* of Entry */
    GHashTable *texts;               /* of each Text's characters */
    gsize text_bytes, line_bytes;
};

static Text *text_of(const char *characters)
{
    return (Text *)(characters - offsetof(Text, characters));
}

static void text_free(gpointer characters)
{
    g_free(text_of(characters));
}

static gsize text_size(const char *characters)
{
    return sizeof(Text) + strlen(characters) + 1;
}

static const char *hold_text(PmonSampleNames *names, const char *characters)
{
    if (!characters)
        return NULL;
    char *kept = g_hash_table_lookup(names->texts, characters);
    if (!kept) {
        Text *text = g_malloc0(text_size(characters));
        kept = memcpy(text->characters, characters, strlen(characters) + 1);
        g_hash_table_add(names->texts, kept);
        names->text_bytes += text_size(kept) + OVERHEAD_BYTES;
    }
    text_of(kept)->uses++;
    return kept;
}

static void release_text(PmonSampleNames *names, const char *kept)
{
    if (!kept || --text_of(kept)->uses)
        return;
    names->text_bytes -= text_size(kept) + OVERHEAD_BYTES;
    g_hash_table_remove(names->texts, kept);
}

static void set_text(PmonSampleNames *names, const char **kept, const char *characters)
{
    if (!g_strcmp0(*kept, characters))
        return;
    release_text(names, *kept);
    *kept = hold_text(names, characters);
}

static gsize lines_size(guint n_lines)
{
    return n_lines ? n_lines * sizeof(PmonSourceLine) + OVERHEAD_BYTES / 2 : 0;
}

static void set_lines(PmonSampleNames *names, PmonLocation *kept, const PmonSourceLine *lines,
                      guint n_lines)
{
    if (kept->n_lines != n_lines) {
        for (guint i = 0; i < kept->n_lines; i++) {
            release_text(names, kept->lines[i].function);
            release_text(names, kept->lines[i].file);
        }
        names->line_bytes += lines_size(n_lines) - lines_size(kept->n_lines);
        g_free((PmonSourceLine *)kept->lines);
        kept->lines = g_new0(PmonSourceLine, n_lines);
        kept->n_lines = n_lines;
    }
    for (guint i = 0; i < n_lines; i++) {
        PmonSourceLine *line = (PmonSourceLine *)&kept->lines[i];
        set_text(names, &line->function, lines[i].function);
        set_text(names, &line->file, lines[i].file);
        line->number = lines[i].number;
    }
}

static void location_free(gpointer data)
{
    Entry *entry = data;
    g_free((PmonSourceLine *)entry->location.lines);
    g_free(entry);
}

PmonSampleNames *pmon_sample_names_new(void)
{
    PmonSampleNames *names = g_new(PmonSampleNames, 1);
    *names = (PmonSampleNames){
        .threads = g_hash_table_new_full(g_int_hash, g_int_equal, g_free, NULL),
        .locations = g_hash_table_new_full(g_int_hash, g_int_equal, location_free, NULL),
        .texts = g_hash_table_new_full(g_str_hash, g_str_equal, text_free, NULL),
    };
    return names;
}

void pmon_sample_names_free(PmonSampleNames *names)
{
    g_hash_table_unref(names->threads);
    g_hash_table_unref(names->locations);
    g_hash_table_unref(names->texts);
    g_free(names);
}

gsize pmon_sample_names_bytes(const PmonSampleNames *names)
{
    gsize n_entries = g_hash_table_size(names->threads) + g_hash_table_size(names->locations);
    return n_entries * (sizeof(Entry) + OVERHEAD_BYTES) + names->text_bytes + names->line_bytes;
}

static Entry *find(GHashTable *table, guint32 id)
{
    return g_hash_table_lookup(table, &id);
}

static Entry *obtain(GHashTable *table, guint32 id)
{
    Entry *entry = find(table, id);
    if (!entry) {
        entry = g_new0(Entry, 1);
        entry->id = id;
        g_hash_table_add(table, entry);
    }
    entry->uses++;
    return entry;
}

static gboolean hold(GHashTable *table, guint32 id)
{
    Entry *entry = find(table, id);
    if (entry)
        entry->uses++;
    return entry != NULL;
}

gboolean pmon_sample_names_hold_thread(PmonSampleNames *names, guint32 id)
{
    return hold(names->threads, id);
}

gboolean pmon_sample_names_hold_location(PmonSampleNames *names, guint32 id)
{
    return id == PMON_NO_LOCATION || hold(names->locations, id);
}

void pmon_sample_names_release_thread(PmonSampleNames *names, guint32 id)
{
    Entry *entry = find(names->threads, id);
    if (--entry->uses)
        return;
    release_text(names, entry->thread.program);
    release_text(names, entry->thread.name);
    g_hash_table_remove(names->threads, entry);
}

void pmon_sample_names_release_location(PmonSampleNames *names, guint32 id)
{
    Entry *entry = id == PMON_NO_LOCATION ? NULL : find(names->locations, id);
    if (!entry || --entry->uses)
        return;
    release_text(names, entry->location.module);
    release_text(names, entry->location.function);
    set_lines(names, &entry->location, NULL, 0);
    g_hash_table_remove(names->locations, entry);
}

void pmon_sample_names_open(PmonSampleNames *names, const PmonSampleBatch *batch)
{
    for (guint i = 0; i < batch->threads->len; i++) {
        const PmonSampledThread *given = &g_array_index(batch->threads, PmonSampledThread, i);
        PmonSampledThread *kept = &obtain(names->threads, given->id)->thread;
        kept->run = given->run;
        kept->pid = given->pid;
        kept->tid = given->tid;
        kept->advice = given->advice;
        set_text(names, &kept->program, given->program ? given->program : PMON_UNKNOWN_NAME);
        set_text(names, &kept->name, given->name ? given->name : kept->program);
    }
    for (guint i = 0; i < batch->locations->len; i++) {
        const PmonLocation *given = &g_array_index(batch->locations, PmonLocation, i);
        if (given->id == PMON_NO_LOCATION)
            continue;
        PmonLocation *kept = &obtain(names->locations, given->id)->location;
        kept->offset = given->offset;
        set_text(names, &kept->module, given->module ? given->module : PMON_UNKNOWN_NAME);
        set_text(names, &kept->function, given->function);
        set_lines(names, kept, given->lines, given->n_lines);
    }
}

void pmon_sample_names_close(PmonSampleNames *names, const PmonSampleBatch *batch)
{
    for (guint i = 0; i < batch->threads->len; i++)
        pmon_sample_names_release_thread(names,
                                         g_array_index(batch->threads, PmonSampledThread, i).id);
    for (guint i = 0; i < batch->locations->len; i++)
        pmon_sample_names_release_location(names,
                                           g_array_index(batch->locations, PmonLocation, i).id);
}

const PmonSampledThread *pmon_sample_names_thread(const PmonSampleNames *names, guint32 id)
{
    const Entry *entry = find(names->threads, id);
    return entry ? &entry->thread : NULL;
}

const PmonLocation *pmon_sample_names_location(const PmonSampleNames *names, guint32 id)
{
    const Entry *entry = find(names->locations, id);
    return entry ? &entry->location : NULL;
}

const char *pmon_location_function(const PmonLocation *location, guint index, GString *room)
{
    if (index + 1 < location->n_lines)
        return location->lines[index].function ? location->lines[index].function
                                               : PMON_UNKNOWN_NAME;
    if (location->function)
        return location->function;
    g_string_printf(room, "%s+0x%" G_GINT64_MODIFIER "x", location->module, location->offset);
    return room->str;
}
