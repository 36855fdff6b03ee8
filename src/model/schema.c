#include "model/schema.h"

#include "model/printable.h"
#include "model/text.h"

void pmon_entity_set_name(PmonEntity *entity, const char *name)
{
    g_autofree char *printable = pmon_printable(name);
    g_strlcpy(entity->name, printable,
              pmon_text_length_within(printable, sizeof entity->name - 1) + 1);
}

PmonSchema *pmon_schema_new(guint n_entities, guint n_columns)
{
    PmonSchema *schema = g_atomic_rc_box_new0(PmonSchema);
    schema->n_columns = n_columns;
    schema->columns = g_new0(PmonColumn, n_columns);
    schema->n_entities = n_entities;
    schema->entities = g_new0(PmonEntity, n_entities);
    schema->verdicts = g_new0(PmonVerdict, (gsize)n_entities * n_columns);
    return schema;
}

static PmonCpus *share_cpus(PmonCpus *cpus)
{
    return cpus ? g_array_ref(cpus) : NULL;
}

PmonSchema *pmon_schema_copy(const PmonSchema *schema)
{
    PmonSchema *copy = g_atomic_rc_box_new(PmonSchema);
    *copy = *schema;
    copy->columns = g_new(PmonColumn, schema->n_columns);
    for (guint i = 0; i < schema->n_columns; i++)
        pmon_column_copy(&copy->columns[i], &schema->columns[i]);
    copy->entities = g_memdup2(schema->entities, schema->n_entities * sizeof(PmonEntity));
    for (guint i = 0; i < schema->n_entities; i++)
        share_cpus(schema->entities[i].cpus);
    copy->verdicts =
        g_memdup2(schema->verdicts, sizeof(PmonVerdict) * schema->n_entities * schema->n_columns);
    copy->processor = g_strdup(schema->processor);
    copy->cpus = share_cpus(schema->cpus);
    copy->command = g_strdup(schema->command);
    copy->cgroup = g_strdup(schema->cgroup);
    copy->host = g_strdup(schema->host);
    return copy;
}

PmonSchema *pmon_schema_ref(const PmonSchema *schema)
{
    return g_atomic_rc_box_acquire((PmonSchema *)schema);
}

static void clear(gpointer data)
{
    PmonSchema *schema = data;
    for (guint i = 0; i < schema->n_columns; i++)
        pmon_column_clear(&schema->columns[i]);
    for (guint i = 0; i < schema->n_entities; i++)
        g_clear_pointer(&schema->entities[i].cpus, g_array_unref);
    g_clear_pointer(&schema->cpus, g_array_unref);
    g_free(schema->columns);
    g_free(schema->entities);
    g_free(schema->verdicts);
    g_free(schema->processor);
    g_free(schema->command);
    g_free(schema->cgroup);
    g_free(schema->host);
}

void pmon_schema_unref(PmonSchema *schema)
{
    g_atomic_rc_box_release_full(schema, clear);
}

void pmon_schema_set(PmonSchema **slot, const PmonSchema *schema)
{
    g_autoptr(PmonSchema) before = *slot;
    *slot = pmon_schema_ref(schema);
}

gboolean pmon_schema_continues(const PmonSchema *schema, const PmonSchema *earlier)
{
    /* Threads come and go within one recording. */
    gboolean has_threads = pmon_schema_has_threads(schema) && pmon_schema_has_threads(earlier);
    gboolean is_alike = schema->n_columns == earlier->n_columns &&
                        (has_threads || schema->n_entities == earlier->n_entities) &&
                        schema->share == earlier->share;
    for (guint i = 0; is_alike && i < schema->n_columns; i++)
        is_alike = pmon_column_continues(&schema->columns[i], &earlier->columns[i]);
    for (guint i = 0; is_alike && !has_threads && i < schema->n_entities; i++)
        is_alike = pmon_entity_equal(&schema->entities[i], &earlier->entities[i]);
    return is_alike;
}

gboolean pmon_schema_has_weights(const PmonSchema *schema)
{
    for (guint i = 0; i < schema->n_columns; i++) {
        if (schema->columns[i].averaging == PMON_AVERAGE_BY_WEIGHT)
            return TRUE;
    }
    return FALSE;
}
