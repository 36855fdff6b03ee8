/* What a PmonSamples holds, for the code in this folder that reads it. */
#pragma once

#include "dataset/sample_query.h"
#include "dataset/sample_store.h"

typedef struct {
    PmonSampling sampling;
    gint64 from_ns;
    GArray *spans, *losses;
    PmonSampleStore *store;
} PmonSampleContents;

PmonSampleContents pmon_sample_contents_new(gint64 from_ns);
void pmon_sample_contents_clear(PmonSampleContents *contents);
void pmon_sample_contents_add(PmonSampleContents *contents, const PmonSampleBatch *batch,
                              PmonSampleLimits limits);
void pmon_sample_contents_forget_before(PmonSampleContents *contents, gint64 time_ns);

/* How a period was sampled. */
typedef struct {
    gint64 from_ns, to_ns; /* the period, as far as sampling has got */
    gboolean by_cpu_time;  /* for most of it; only that part is added up */
    gboolean user_only;
    gboolean mixed;     /* some of it was sampled the other way */
    gboolean partial;   /* some of it was not sampled */
    gboolean forgotten; /* some of its samples are no longer stored */
    guint64 lost;
    GPtrArray *loss_reasons; /* of PmonReason, each once */
} PmonCoverage;

void pmon_coverage_clear(PmonCoverage *coverage);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmonCoverage, pmon_coverage_clear)

/* Calls @func for each sample that counts for @query, whose filter is left to the caller. */
PmonCoverage pmon_sample_contents_scan(const PmonSampleContents *contents,
                                       const PmonSampleQuery *query, PmonStoredSampleFunc func,
                                       gpointer data);

static inline gboolean pmon_sample_loss_overlaps(const PmonSampleLoss *loss, gint64 from_ns,
                                                 gint64 to_ns)
{
    return loss->from_ns < to_ns && loss->to_ns >= from_ns;
}
