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
    PmonSampledThread thread;
    guint uses;
} Thread;

typedef struct {
    PmonLocation location;
    guint32 uses;
    guint32 next_free;
} Slot;

struct PmonSampleNames {
    GHashTable *threads; /* of Thread, by ID */
    GHashTable *slot_of; /* a location's ID */
    GArray *slots;
    guint32 first_free;
    GHashTable *texts; /* of each Text's characters */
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

static Slot *slot_at(const PmonSampleNames *names, guint32 slot)
{
    return &g_array_index(names->slots, Slot, slot);
}

PmonSampleNames *pmon_sample_names_new(void)
{
    PmonSampleNames *names = g_new(PmonSampleNames, 1);
    *names = (PmonSampleNames){
        .threads = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .slot_of = g_hash_table_new(NULL, NULL),
        .slots = g_array_new(FALSE, TRUE, sizeof(Slot)),
        .texts = g_hash_table_new_full(g_str_hash, g_str_equal, text_free, NULL),
    };
    const char *unknown = hold_text(names, PMON_UNKNOWN_NAME);
    Slot nowhere = {.location = {.module = unknown, .function = unknown}, .uses = 1};
    g_array_append_val(names->slots, nowhere);
    return names;
}

void pmon_sample_names_free(PmonSampleNames *names)
{
    for (guint32 slot = 0; slot < names->slots->len; slot++)
        g_free((PmonSourceLine *)slot_at(names, slot)->location.lines);
    g_array_unref(names->slots);
    g_hash_table_unref(names->threads);
    g_hash_table_unref(names->slot_of);
    g_hash_table_unref(names->texts);
    g_free(names);
}

gsize pmon_sample_names_bytes(const PmonSampleNames *names)
{
    return g_hash_table_size(names->threads) * (sizeof(Thread) + OVERHEAD_BYTES) +
           g_hash_table_size(names->slot_of) * (sizeof(Slot) + OVERHEAD_BYTES) + names->text_bytes +
           names->line_bytes;
}

static Thread *find_thread(const PmonSampleNames *names, guint32 id)
{
    return g_hash_table_lookup(names->threads, GUINT_TO_POINTER(id));
}

gboolean pmon_sample_names_hold_thread(PmonSampleNames *names, guint32 id)
{
    Thread *kept = find_thread(names, id);
    if (kept)
        kept->uses++;
    return kept != NULL;
}

void pmon_sample_names_release_thread(PmonSampleNames *names, guint32 id)
{
    Thread *kept = find_thread(names, id);
    if (--kept->uses)
        return;
    release_text(names, kept->thread.program);
    release_text(names, kept->thread.name);
    g_hash_table_remove(names->threads, GUINT_TO_POINTER(id));
}

const PmonSampledThread *pmon_sample_names_thread(const PmonSampleNames *names, guint32 id)
{
    const Thread *kept = find_thread(names, id);
    return kept ? &kept->thread : NULL;
}

gboolean pmon_sample_names_find_slot(const PmonSampleNames *names, guint32 id, guint32 *slot)
{
    *slot = GPOINTER_TO_UINT(g_hash_table_lookup(names->slot_of, GUINT_TO_POINTER(id)));
    return *slot || id == PMON_NO_LOCATION;
}

guint32 pmon_sample_names_n_slots(const PmonSampleNames *names)
{
    return names->slots->len;
}

void pmon_sample_names_hold_slot(PmonSampleNames *names, guint32 slot)
{
    slot_at(names, slot)->uses++;
}

void pmon_sample_names_release_slot(PmonSampleNames *names, guint32 slot)
{
    Slot *kept = slot_at(names, slot);
    if (--kept->uses)
        return;
    release_text(names, kept->location.module);
    release_text(names, kept->location.function);
    set_lines(names, &kept->location, NULL, 0);
    g_hash_table_remove(names->slot_of, GUINT_TO_POINTER(kept->location.id));
    *kept = (Slot){.next_free = names->first_free};
    names->first_free = slot;
}

const PmonLocation *pmon_sample_names_location(const PmonSampleNames *names, guint32 slot)
{
    return &slot_at(names, slot)->location;
}

static void open_thread(PmonSampleNames *names, const PmonSampledThread *given)
{
    Thread *kept = find_thread(names, given->id);
    if (!kept) {
        kept = g_new0(Thread, 1);
        g_hash_table_insert(names->threads, GUINT_TO_POINTER(given->id), kept);
    }
    kept->uses++;
    PmonSampledThread thread = *given;
    thread.program = kept->thread.program;
    thread.name = kept->thread.name;
    set_text(names, &thread.program, given->program ? given->program : PMON_UNKNOWN_NAME);
    set_text(names, &thread.name, given->name ? given->name : thread.program);
    kept->thread = thread;
}

static void open_location(PmonSampleNames *names, const PmonLocation *given)
{
    guint32 slot;
    if (!pmon_sample_names_find_slot(names, given->id, &slot)) {
        slot = names->first_free ? names->first_free
                                 : g_array_set_size(names->slots, names->slots->len + 1)->len - 1;
        names->first_free = slot_at(names, slot)->next_free;
        g_hash_table_insert(names->slot_of, GUINT_TO_POINTER(given->id), GUINT_TO_POINTER(slot));
    }
    pmon_sample_names_hold_slot(names, slot);
    if (given->id == PMON_NO_LOCATION)
        return;
    PmonLocation *kept = &slot_at(names, slot)->location;
    kept->id = given->id;
    kept->offset = given->offset;
    set_text(names, &kept->module, given->module ? given->module : PMON_UNKNOWN_NAME);
    set_text(names, &kept->function, given->function);
    set_lines(names, kept, given->lines, MIN(given->n_lines, PMON_MAX_LINES));
}

void pmon_sample_names_open(PmonSampleNames *names, const PmonSampleBatch *batch)
{
    for (guint i = 0; i < batch->threads->len; i++)
        open_thread(names, &g_array_index(batch->threads, PmonSampledThread, i));
    for (guint i = 0; i < batch->locations->len; i++)
        open_location(names, &g_array_index(batch->locations, PmonLocation, i));
}

void pmon_sample_names_close(PmonSampleNames *names, const PmonSampleBatch *batch)
{
    for (guint i = 0; i < batch->threads->len; i++)
        pmon_sample_names_release_thread(names,
                                         g_array_index(batch->threads, PmonSampledThread, i).id);
    for (guint i = 0; i < batch->locations->len; i++) {
        guint32 slot;
        pmon_sample_names_find_slot(names, g_array_index(batch->locations, PmonLocation, i).id,
                                    &slot);
        pmon_sample_names_release_slot(names, slot);
    }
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
