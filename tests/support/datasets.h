/* Datasets with made-up rows. */
#pragma once

#include "dataset/dataset.h"
#include "model/request.h"

#define MS PMON_NS_PER_MS

/* Columns that count events, one for each word of @specs. With a list of @cpus, it is split. */
static inline PmonSchema *make_schema(const char *cpus, const char *specs)
{
    g_auto(GStrv) names = g_strsplit(specs, " ", -1);
    g_autoptr(PmonCpus) split = pmon_cpus_parse(cpus);
    PmonSchema *schema = pmon_schema_new(split ? split->len : 1, g_strv_length(names));
    for (guint i = 0; names[i]; i++) {
        char unit[] = "1/s";
        pmon_column_copy(&schema->columns[i], &(PmonColumn){.spec = names[i],
                                                            .name = names[i],
                                                            .title = names[i],
                                                            .unit = unit,
                                                            .is_count = TRUE});
    }
    for (guint i = 0; i < schema->n_entities; i++)
        schema->entities[i] = (PmonEntity){.kind = split ? PMON_ENTITY_CPU : PMON_ENTITY_WHOLE,
                                           .id = split ? pmon_cpus_at(split, i) : 0,
                                           .core = PMON_NO_CORE};
    return schema;
}

static inline void describe(PmonDataset *dataset, const char *cpus, const char *specs)
{
    g_autoptr(PmonSchema) schema = make_schema(cpus, specs);
    pmon_sink_schema(pmon_dataset_sink(dataset), schema);
}

/* After the last one. An array has a value for each cell; NAN is one of an offline CPU. */
#define add_row(dataset, length_ns, ...)                                                           \
    add_cells(dataset, length_ns, (__VA_ARGS__), G_N_ELEMENTS((__VA_ARGS__)))

static inline void add_cells(PmonDataset *dataset, gint64 length_ns, const double *values,
                             guint count)
{
    const PmonSchema *schema = pmon_dataset_schema(dataset);
    g_assert_cmpuint(count, ==, schema->n_entities * schema->n_columns);
    g_autofree PmonCell *cells = g_new(PmonCell, count);
    for (guint i = 0; i < count; i++)
        cells[i] = isnan(values[i]) ? pmon_cell_gap(PMON_REASON_CPU_WENT_OFFLINE)
                                    : (PmonCell){.value = values[i], .counted = 1};
    gint64 start_ns = pmon_history_last_ns(pmon_dataset_history(dataset));
    PmonFrame frame = {start_ns,           start_ns + length_ns, (start_ns + length_ns) / 1000,
                       schema->n_entities, schema->n_columns,    cells};
    pmon_sink_frame(pmon_dataset_sink(dataset), &frame);
}
