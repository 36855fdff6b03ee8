#include "recording/header.h"

#include <glib/gi18n-lib.h>

#include "model/printable.h"
#include "model/request.h"
#include "model/text.h"

void pmon_header_set_unit(PmonColumn *column, const char *unit)
{
    g_free(column->unit);
    column->unit = g_strdup(unit);
    column->is_count = pmon_text_ends(unit, "/s");
}

PmonColumn *pmon_header_add_column(PmonSchema *header, const char *name, const char *unit,
                                   const PmonLines *lines, GError **error)
{
    if (header->n_columns == PMON_MAX_COLUMNS) {
        pmon_lines_fail(lines, error, _("A recording can have at most %d events."),
                        PMON_MAX_COLUMNS);
        return NULL;
    }
    header->columns = g_renew(PmonColumn, header->columns, header->n_columns + 1);
    PmonColumn *column = &header->columns[header->n_columns++];
    *column = (PmonColumn){
        .spec = g_strdup(name),
        .name = g_strdup(name),
        .title = g_strdup(name),
        .explanation = g_strdup(""),
    };
    pmon_header_set_unit(column, unit);
    column->averaging = column->is_count ? PMON_AVERAGE_OVER_TIME : PMON_AVERAGE_OF_ROWS;
    g_autofree char *lower = g_ascii_strdown(name, -1);
    if (g_str_equal(unit, "%"))
        column->axis = strstr(lower, "success") ? PMON_AXIS_SUCCESS : PMON_AXIS_SHARE;
    return column;
}

gboolean pmon_header_check_text(const PmonLines *lines, GError **error)
{
    return g_utf8_validate(lines->text, -1, NULL) ||
           pmon_lines_fail(lines, error,
                           _("The header is not UTF-8 text. Save the file as UTF-8."));
}

static PmonEntity describe_entity(const PmonSchema *header, PmonEntity entity, guint likely)
{
    PmonCpus *cpus = entity.kind == PMON_ENTITY_WHOLE ? header->cpus : NULL;
    entity.core = entity.kind == PMON_ENTITY_CORE ? entity.id : PMON_NO_CORE;
    for (guint i = 0; entity.kind != PMON_ENTITY_THREAD && i < header->n_entities; i++) {
        const PmonEntity *listed = &header->entities[(likely + i) % header->n_entities];
        if (pmon_entity_equal(listed, &entity)) {
            entity.core = listed->core;
            cpus = listed->cpus;
            break;
        }
    }
    if (entity.kind == PMON_ENTITY_CPU) {
        entity.cpus = pmon_cpus_new();
        pmon_cpus_add(entity.cpus, entity.id);
    } else {
        entity.cpus = cpus ? g_array_ref(cpus) : NULL;
    }
    return entity;
}

static PmonCpus *watched_cpus(const PmonSchema *header, const PmonSchema *schema)
{
    if (schema->entities[0].kind != PMON_ENTITY_CPU)
        return header->cpus ? g_array_ref(header->cpus) : NULL;
    PmonCpus *cpus = pmon_cpus_new();
    for (guint i = 0; i < schema->n_entities; i++)
        pmon_cpus_add(cpus, schema->entities[i].id);
    return cpus;
}

PmonSchema *pmon_header_make_schema(const PmonSchema *header, const PmonEntity *entities,
                                    guint n_entities)
{
    static const PmonEntity whole = {.kind = PMON_ENTITY_WHOLE};
    if (!n_entities) {
        entities = header->n_entities ? header->entities : &whole;
        n_entities = MAX(header->n_entities, 1);
    }
    PmonSchema *schema = pmon_schema_new(n_entities, header->n_columns);
    for (guint i = 0; i < header->n_columns; i++)
        pmon_column_copy(&schema->columns[i], &header->columns[i]);
    for (guint i = 0; i < n_entities; i++)
        schema->entities[i] = describe_entity(header, entities[i], i);
    for (guint cell = 0; cell < n_entities * header->n_columns; cell++)
        schema->verdicts[cell] = header->columns[cell % header->n_columns].verdict;
    schema->processor = pmon_printable(header->processor);
    schema->cpus = watched_cpus(header, schema);
    schema->command = pmon_printable(header->command);
    schema->cgroup = pmon_printable(header->cgroup);
    schema->host = pmon_printable(header->host);
    schema->interval_ms = header->interval_ms;
    schema->share = header->share;
    schema->has_wall_time = header->has_wall_time;
    return schema;
}

/* A reader keeps every thread that a file ever had. */
char *pmon_header_warn_of_size(GHashTable *seen, const PmonSchema *schema)
{
    guint most = PMON_MAX_FILE_CELLS / schema->n_columns;
    if (g_hash_table_size(seen) > most)
        return NULL;
    for (guint i = 0; i < schema->n_entities; i++)
        g_hash_table_add(seen, GINT_TO_POINTER(schema->entities[i].id));
    if (g_hash_table_size(seen) <= most)
        return NULL;
    return g_strdup_printf(
        pmon_schema_has_threads(schema)
            ? _("Events times threads are more than %d, so only other programs will "
                "open this recording.")
            : _("Events times CPUs are more than %d, so only other programs will open "
                "this recording."),
        PMON_MAX_FILE_CELLS);
}
