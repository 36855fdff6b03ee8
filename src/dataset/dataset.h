/* A schema, a history for each of its entities and columns, and samples. Every view shows one. */
#pragma once

#include "dataset/history.h"
#include "dataset/samples.h"

typedef struct PmonDataset PmonDataset;

typedef enum {
    PMON_FLOW_STILL, /* no rows are coming, and nobody knows whether any will */
    PMON_FLOW_RUNNING,
    PMON_FLOW_PAUSED,
    PMON_FLOW_ENDED, /* with the program that was watched */
} PmonFlow;

/* A @bounded one keeps within PMON_HISTORY_BYTES and PMON_HISTORY_ROWS. */
PmonDataset *pmon_dataset_new(gboolean bounded);
void pmon_dataset_free(PmonDataset *dataset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonDataset, pmon_dataset_free)

/* A column that a new schema changes starts empty; so does an entity that it adds. */
PmonSink *pmon_dataset_sink(PmonDataset *dataset);

/* Gives later rows a budget of at least @bytes. Past it, old rows are merged and then dropped. */
void pmon_dataset_limit_growth(PmonDataset *dataset, gsize bytes);
/* Lets go of the rows and samples that ended before @time_ns, but for a few rows. */
void pmon_dataset_forget_before(PmonDataset *dataset, gint64 time_ns);
/* Whoever feeds it says so, since only a running one's newest value is of now. */
void pmon_dataset_set_flow(PmonDataset *dataset, PmonFlow flow);
PmonFlow pmon_dataset_flow(const PmonDataset *dataset);

/* NULL until the first has come. */
const PmonSchema *pmon_dataset_schema(const PmonDataset *dataset);
/* The same one for the dataset's life. */
const PmonHistory *pmon_dataset_history(const PmonDataset *dataset);
/* The same ones for the dataset's life. */
PmonSamples *pmon_dataset_samples(const PmonDataset *dataset);
/* The schema's; or else the usual length of the first rows, and 0 without any. */
guint pmon_dataset_interval_ms(const PmonDataset *dataset);
/* The history's index for one of the schema's cells. */
guint pmon_dataset_series(const PmonDataset *dataset, guint entity, guint column);
/* The newest value; or why there is no counter, or none yet. */
PmonCell pmon_dataset_latest(const PmonDataset *dataset, guint entity, guint column);

/* Sends the schema, the rows of a period and those rows' samples to @sink, and flushes it as it
 * goes. The schema that it gets has "share" if any of these values is an estimate. */
gboolean pmon_dataset_replay(const PmonDataset *dataset, gint64 from_ns, gint64 to_ns,
                             PmonSink *sink, GError **error);
