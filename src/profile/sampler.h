/* Decides what is sampled, and remembers what was sampled when. Any thread may call. */
#pragma once

#include "host/attachment.h"
#include "model/sample.h"
#include "profile/records.h"
#include "profile/sampled_event.h"

typedef struct PmonSampler PmonSampler;

/* As pmon_profiler_new_at(), but @target is borrowed. */
PmonSampler *pmon_sampler_new(const PmonMachine *machine, const PmonTarget *target,
                              const PmonSampledEvent *event, PmonSampleDetail detail, guint hertz,
                              PmonVerdict *refusal);
void pmon_sampler_free(PmonSampler *sampler);

/* How well it reached a running process. Other targets are exact, with a NULL list. */
const PmonAttachment *pmon_sampler_attachment(const PmonSampler *sampler);
PmonSampling pmon_sampler_state(PmonSampler *sampler);
void pmon_sampler_set_paused(PmonSampler *sampler, gboolean paused);
/* Looks now whether a program's event got a counter: a short one may end between two looks. */
void pmon_sampler_check(PmonSampler *sampler);
/* From now on, only one sample in @stride is kept, with the weight of all. */
void pmon_sampler_thin(PmonSampler *sampler, guint stride);
/* Appends the new records. Each sample gets its kind; period 0 means to ignore it. */
void pmon_sampler_drain(PmonSampler *sampler, GArray *records);
/* Becomes readable when a drain is urgent. */
int pmon_sampler_fd(const PmonSampler *sampler);
/* Gives @batch the state, and the spans up to @until_ns that no earlier batch had whole. */
void pmon_sampler_report(PmonSampler *sampler, PmonSampleBatch *batch, gint64 until_ns);
