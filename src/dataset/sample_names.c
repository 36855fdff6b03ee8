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
        PmonSampledThread process;
        PmonLocation location;
    };
    guint uses;
} Entry;

struct PmonSampleNames {
    GHashTable *processes, *locations; /* of Entry */
    GHashTable *texts;                 /* of each Text's characters */
    gsize text_bytes;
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

PmonSampleNames *pmon_sample_names_new(void)
{
    PmonSampleNames *names = g_new(PmonSampleNames, 1);
    *names = (PmonSampleNames){
        .processes = g_hash_table_new_full(g_int_hash, g_int_equal, g_free, NULL),
        .locations = g_hash_table_new_full(g_int_hash, g_int_equal, g_free, NULL),
        .texts = g_hash_table_new_full(g_str_hash, g_str_equal, text_free, NULL),
    };
    return names;
}

void pmon_sample_names_free(PmonSampleNames *names)
{
    g_hash_table_unref(names->processes);
    g_hash_table_unref(names->locations);
    g_hash_table_unref(names->texts);
    g_free(names);
}

gsize pmon_sample_names_bytes(const PmonSampleNames *names)
{
    gsize n_entries = g_hash_table_size(names->processes) + g_hash_table_size(names->locations);
    return n_entries * (sizeof(Entry) + OVERHEAD_BYTES) + names->text_bytes;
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

static void release_process(PmonSampleNames *names, guint32 id)
{
    Entry *entry = find(names->processes, id);
    if (--entry->uses)
        return;
    release_text(names, entry->process.program);
    g_hash_table_remove(names->processes, entry);
}

static void release_location(PmonSampleNames *names, guint32 id)
{
    Entry *entry = id == PMON_NO_LOCATION ? NULL : find(names->locations, id);
    if (!entry || --entry->uses)
        return;
    release_text(names, entry->location.module);
    release_text(names, entry->location.function);
    g_hash_table_remove(names->locations, entry);
}

void pmon_sample_names_open(PmonSampleNames *names, const PmonSampleBatch *batch)
{
    for (guint i = 0; i < batch->threads->len; i++) {
        const PmonSampledThread *given = &g_array_index(batch->threads, PmonSampledThread, i);
        PmonSampledThread *kept = &obtain(names->processes, given->id)->process;
        kept->run = given->run;
        kept->pid = given->pid;
        kept->tid = given->tid;
        set_text(names, &kept->program, given->program);
    }
    for (guint i = 0; i < batch->locations->len; i++) {
        const PmonLocation *given = &g_array_index(batch->locations, PmonLocation, i);
        if (given->id == PMON_NO_LOCATION)
            continue;
        PmonLocation *kept = &obtain(names->locations, given->id)->location;
        kept->offset = given->offset;
        set_text(names, &kept->module, given->module);
        set_text(names, &kept->function, given->function);
    }
}

void pmon_sample_names_close(PmonSampleNames *names, const PmonSampleBatch *batch)
{
    for (guint i = 0; i < batch->threads->len; i++)
        release_process(names, g_array_index(batch->threads, PmonSampledThread, i).id);
    for (guint i = 0; i < batch->locations->len; i++)
        release_location(names, g_array_index(batch->locations, PmonLocation, i).id);
}

gboolean pmon_sample_names_hold(PmonSampleNames *names, const PmonSample *sample)
{
    Entry *process = find(names->processes, sample->thread);
    Entry *location = find(names->locations, sample->location);
    if (!process || (!location && sample->location != PMON_NO_LOCATION))
        return FALSE;
    process->uses++;
    if (location)
        location->uses++;
    return TRUE;
}

void pmon_sample_names_release(PmonSampleNames *names, const PmonSample *sample)
{
    release_process(names, sample->thread);
    release_location(names, sample->location);
}

const PmonSampledThread *pmon_sample_names_process(const PmonSampleNames *names, guint32 id)
{
    const Entry *entry = find(names->processes, id);
    return entry ? &entry->process : NULL;
}

const PmonLocation *pmon_sample_names_location(const PmonSampleNames *names, guint32 id)
{
    const Entry *entry = find(names->locations, id);
    return entry ? &entry->location : NULL;
}
