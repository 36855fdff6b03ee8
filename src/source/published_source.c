#include "source/published_source.h"

#include <errno.h>
#include <pthread.h>

#include "catalog/published_events.h"
#include "host/resources.h"
#include "host/segment.h"

#define N_STATES (PMON_SEGMENT_OTHER_VERSION + 1)

/* A slot's epoch word. Any two readings tell whether the program ran between them. */
typedef union {
    guint64 word;
    struct {
        guint32 losses;       /* changes when counts were lost */
        guint32 changes : 27; /* changes when the program ran unseen, or the value is no total */
        guint32 state : 3;    /* a PmonSegmentState */
        guint32 is_running : 1, is_gauge : 1;
    };
} Epoch;

typedef struct {
    const PmonSegmentFile *file;
    char *name;
    PmonVerdict absences[N_STATES];
    Epoch epoch;
    guint64 count; /* since the slot was made, over every segment that there has been */
    struct {
        guint64 inode, serial, total;
    } last;
    PmonSegmentDeclaration declaration; /* the newest that ran while it was watched */
} Slot;

typedef struct {
    PmonSource base;
    const PmonHost *host;
    GPtrArray *files;
    GArray *slots;
    pthread_mutex_t mutex; /* guards the slots' declarations */
} PublishedSource;

static Slot *slot_at(const PmonSource *source, guint index)
{
    return &g_array_index(((const PublishedSource *)source)->slots, Slot, index);
}

/* Whether all that the segment has gained was counted since the last reading. */
static gboolean is_continuous(const Slot *slot)
{
    if (slot->file->copy.inode == slot->last.inode)
        return slot->epoch.state == PMON_SEGMENT_READ;
    return !slot->epoch.is_running && slot->epoch.state <= PMON_SEGMENT_ABSENT;
}

static PmonPolledSlot read_slot(Slot *slot)
{
    const PmonSegmentFile *file = slot->file;
    Epoch *epoch = &slot->epoch;
    if (file->state != PMON_SEGMENT_READ) {
        epoch->losses += epoch->is_running;
        epoch->is_running = FALSE;
        epoch->state = file->state;
        return (PmonPolledSlot){slot->count, epoch->word};
    }
    PmonSegmentSum sum = pmon_segment_sum(&file->copy, slot->name);
    if (file->copy.inode != slot->last.inode)
        slot->last.serial = slot->last.total = 0;
    guint64 gain = sum.total - slot->last.total;
    if (is_continuous(slot) && gain <= G_MAXINT64)
        slot->count += gain;
    else
        epoch->losses++;
    guint64 serial = sum.declaration ? sum.declaration->serial : 0;
    if (sum.declaration && (sum.is_running || gain || serial != slot->last.serial)) {
        slot->declaration = *sum.declaration;
        epoch->is_gauge = sum.declaration->kind == PMON_SEGMENT_GAUGE;
        epoch->changes += epoch->is_gauge || !sum.is_running;
    }
    epoch->is_running = sum.is_running;
    epoch->state = PMON_SEGMENT_READ;
    slot->last.inode = file->copy.inode;
    slot->last.serial = serial;
    slot->last.total = sum.total;
    return (PmonPolledSlot){epoch->is_gauge && sum.is_running ? sum.level : slot->count,
                            epoch->word};
}

static void published_read(PmonSource *base, PmonReading *reading)
{
    PublishedSource *source = (PublishedSource *)base;
    for (guint i = 0; i < source->files->len; i++)
        pmon_segment_file_read(source->files->pdata[i]);
    *reading = (PmonReading){0};
    pthread_mutex_lock(&source->mutex);
    for (guint i = 0; i < base->n_slots; i++)
        *pmon_polled_slot(reading, i) = read_slot(slot_at(base, i));
    pthread_mutex_unlock(&source->mutex);
}

static PmonCell published_between(const PmonSource *source, guint slot,
                                  const PmonPolledSlot *before, const PmonPolledSlot *after,
                                  double seconds)
{
    Epoch from = {before->epoch}, to = {after->epoch};
    gboolean is_lost = from.losses != to.losses || (from.is_gauge && from.is_running);
    gboolean has_run = from.is_running || from.changes != to.changes;
    if (!to.is_running && (to.is_gauge || is_lost || !has_run))
        return pmon_cell_absent(slot_at(source, slot)->absences[to.state]);
    if (to.is_gauge)
        return pmon_polled_level(after);
    if (from.state == PMON_SEGMENT_FILE_LIMIT)
        return pmon_cell_absent(slot_at(source, slot)->absences[from.state]);
    if (is_lost)
        return pmon_cell_gap(PMON_REASON_COUNTER_RESET);
    return (PmonCell){.value = (after->value - before->value) / seconds, .counted = 1};
}

static gboolean published_describe(PmonSource *base, guint slot, PmonColumn *column)
{
    PublishedSource *source = (PublishedSource *)base;
    pthread_mutex_lock(&source->mutex);
    PmonSegmentDeclaration declaration = slot_at(base, slot)->declaration;
    pthread_mutex_unlock(&source->mutex);
    if (!declaration.serial)
        return FALSE;
    PmonColumn learnt = {0};
    pmon_published_describe(&learnt, &declaration);
    gboolean differs = learnt.is_count != column->is_count ||
                       !g_str_equal(learnt.unit, column->unit) ||
                       !g_str_equal(learnt.explanation, column->explanation);
    pmon_column_clear(&learnt);
    if (differs)
        pmon_published_describe(column, &declaration);
    return differs;
}

static void explain_absences(Slot *slot, const PmonEvent *event)
{
    const char *path = slot->file->path;
    PmonVerdict *absences = slot->absences;
    absences[PMON_SEGMENT_READ] = absences[PMON_SEGMENT_ABSENT] = pmon_verdict(
        event->user == 0 ? PMON_REASON_NOT_PUBLISHED_BY_ROOT : PMON_REASON_NOT_PUBLISHED,
        event->program, event->instance);
    absences[PMON_SEGMENT_UNREADABLE] = pmon_verdict(PMON_REASON_CANNOT_OPEN, path);
    absences[PMON_SEGMENT_FILE_LIMIT] = pmon_resources_explain(EMFILE);
    absences[PMON_SEGMENT_NOT_PRIVATE] = pmon_verdict(PMON_REASON_SEGMENT_NOT_PRIVATE, path);
    absences[PMON_SEGMENT_DAMAGED] =
        pmon_verdict(PMON_REASON_SEGMENT_DAMAGED, path, event->program);
    absences[PMON_SEGMENT_OTHER_VERSION] =
        pmon_verdict(PMON_REASON_SEGMENT_TOO_NEW, event->program);
}

static const PmonSegmentFile *file_for(PublishedSource *source, const PmonEvent *event)
{
    g_autoptr(PmonSegmentFile) file =
        pmon_segment_file_new(source->host, event->user, event->program);
    for (guint i = 0; i < source->files->len; i++) {
        const PmonSegmentFile *known = source->files->pdata[i];
        if (g_str_equal(known->path, file->path))
            return known;
    }
    g_ptr_array_add(source->files, file);
    return g_steal_pointer(&file);
}

/* Never refuses: the program may start at any time, and its first counts must not be missed. */
static int published_add(PmonSource *base, const PmonEvent *event, PmonAttachPoint at,
                         PmonVerdict *refusal)
{
    PublishedSource *source = (PublishedSource *)base;
    Slot slot = {file_for(source, event), g_strdup(event->instance)};
    explain_absences(&slot, event);
    read_slot(&slot);
    if (!slot.epoch.is_running)
        slot.declaration.serial = 0;
    g_array_append_val(source->slots, slot);
    return base->n_slots++;
}

static void published_free(PmonSource *base)
{
    PublishedSource *source = (PublishedSource *)base;
    for (guint i = 0; i < base->n_slots; i++)
        g_free(slot_at(base, i)->name);
    g_array_unref(source->slots);
    g_ptr_array_unref(source->files);
    pthread_mutex_destroy(&source->mutex);
    g_free(source);
}

PmonSource *pmon_published_source_new(const PmonMachine *machine)
{
    static const PmonSourceOps ops = {
        .read = published_read,
        .free = published_free,
        .add = published_add,
        .between = published_between,
        .describe = published_describe,
    };
    PublishedSource *source = g_new(PublishedSource, 1);
    *source = (PublishedSource){
        .base = {&ops},
        .host = machine->host,
        .files = g_ptr_array_new_with_free_func((GDestroyNotify)pmon_segment_file_free),
        .slots = g_array_new(FALSE, FALSE, sizeof(Slot)),
    };
    pthread_mutex_init(&source->mutex, NULL);
    return &source->base;
}
