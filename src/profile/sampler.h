/* Decides what is sampled, and remembers what was sampled when. Any thread may call. */
#pragma once

#include "profile/profiler.h"
#include "profile/records.h"

typedef struct PmonSampler PmonSampler;

/* How a period was sampled. */
typedef struct {
    gint64 to_ns;         /* the end of the period, at the latest now */
    gboolean by_cpu_time; /* for most of it */
    gboolean user_only;
    gboolean mixed;   /* some of it was sampled the other way */
    gboolean partial; /* some of it was not sampled */
} PmonCoverage;

/* As pmon_profiler_new(), but @target is borrowed. */
PmonSampler *pmon_sampler_new(const PmonMachine *machine, const PmonTarget *target,
                              const PmonCode *const *codes, PmonVerdict *refusal);
void pmon_sampler_free(PmonSampler *sampler);

PmonSampling pmon_sampler_state(PmonSampler *sampler);
void pmon_sampler_set_paused(PmonSampler *sampler, gboolean paused);
/* Appends the new records. Each sample gets its kind and period; period 0 means to ignore it. */
void pmon_sampler_drain(PmonSampler *sampler, GArray *records);
/* Becomes readable when a drain is urgent. */
int pmon_sampler_fd(const PmonSampler *sampler);
PmonCoverage pmon_sampler_coverage(PmonSampler *sampler, gint64 from_ns, gint64 to_ns);
