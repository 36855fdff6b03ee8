/* What a feed's frames hold: columns, entities, and where they were measured.
 *
 * Counted by references, and never changed once a sink has it: a feed that learns more sends a
 * new schema. */
#pragma once

#include "model/column.h"
#include "model/cpus.h"

typedef enum {
    PMON_ENTITY_WHOLE,
    PMON_ENTITY_CPU,
    PMON_ENTITY_CORE,
    PMON_ENTITY_THREAD,
} PmonEntityKind;

#define PMON_NO_CORE (-1)
#define PMON_THREAD_NAME_ROOM 48 /* for the kernel's 15 bytes, once they are printable */

/* What a value is about. Kind and ID name it for as long as its feed runs. */
typedef struct {
    PmonEntityKind kind;
    int id;         /* a logical CPU's or a thread's number, or a core's index; else 0 */
    int core;       /* the index of the core that holds it, or PMON_NO_CORE */
    PmonCpus *cpus; /* NULL for a program, and where a file does not tell */
    char name[PMON_THREAD_NAME_ROOM]; /* a thread's latest */
} PmonEntity;

void pmon_entity_set_name(PmonEntity *entity, const char *name);

typedef struct {
    PmonColumn *columns;
    guint n_columns;
    PmonEntity *entities; /* a later schema of the same feed may have others */
    guint n_entities;
    PmonVerdict *verdicts; /* entity by entity: why a cell has no counter */

    char *processor;   /* or NULL */
    PmonCpus *cpus;    /* those watched; NULL for a program, and where a file does not tell */
    char *command;     /* the watched program's name, or NULL */
    char *cgroup;      /* the watched one's path, or NULL */
    char *host;        /* as the user named it; NULL for this machine */
    guint interval_ms; /* 0 where it is not known */
    gboolean share;    /* values may be estimates from turns on the counters */

    gint64 origin_ns;       /* when counting began, on the frames' clock */
    gboolean has_wall_time; /* if not, a frame's wall time is only its time since the origin */
} PmonSchema;

/* All zero, for its maker to fill in. The schema owns what its fields point at. */
PmonSchema *pmon_schema_new(guint n_entities, guint n_columns);
/* A schema of its own, for the caller to change before it hands it on. */
PmonSchema *pmon_schema_copy(const PmonSchema *schema);
PmonSchema *pmon_schema_ref(const PmonSchema *schema);
void pmon_schema_unref(PmonSchema *schema);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonSchema, pmon_schema_unref)
/* Makes @slot, which may hold NULL, refer to @schema. */
void pmon_schema_set(PmonSchema **slot, const PmonSchema *schema);

/* Whether the frames of both belong in one recording. */
gboolean pmon_schema_continues(const PmonSchema *schema, const PmonSchema *earlier);
/* Whether any column's mean goes by its cells' weights. */
gboolean pmon_schema_has_weights(const PmonSchema *schema);

static inline gboolean pmon_entity_equal(const PmonEntity *left, const PmonEntity *right)
{
    return left->kind == right->kind && left->id == right->id;
}

static inline gboolean pmon_schema_is_split(const PmonSchema *schema)
{
    return schema->n_entities && schema->entities[0].kind != PMON_ENTITY_WHOLE;
}

static inline gboolean pmon_schema_has_threads(const PmonSchema *schema)
{
    return schema->n_entities && schema->entities[0].kind == PMON_ENTITY_THREAD;
}

static inline PmonVerdict pmon_schema_verdict(const PmonSchema *schema, guint entity, guint column)
{
    return schema->verdicts[entity * schema->n_columns + column];
}
