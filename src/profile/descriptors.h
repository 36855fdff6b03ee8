/* The descriptors and rings behind a profile. Not thread-safe.
 *
 * Each CPU has a ring. An event that counts nothing owns it and reports forks, execs, mappings and
 * switches even while sampling is paused. The stacks of waits, which can come in floods, have a
 * ring of their own. Sampling events are opened once and then switched on and off, since opening
 * them again would lose the children that have inherited them.
 *
 * Trackers are wider than a cgroup or single threads, whose code others may have mapped. */
#pragma once

#include "host/attachment.h"
#include "host/perf.h"
#include "model/reason.h"
#include "model/request.h"
#include "profile/records.h"
#include "profile/sample_plan.h"

#define PMON_MAX_SAMPLING_DESCRIPTORS 65536

/* What a perf event is opened for. */
typedef enum {
    PMON_ROLE_TRACKER,
    PMON_ROLE_SWITCHES, /* where the tracker sees more than is watched, this reports them */
    PMON_ROLE_CPU_TIME,
    PMON_ROLE_EVENT,
    PMON_ROLE_WAIT,
    PMON_ROLE_SPARSE_WAIT, /* opened after that one, and alike but for its period */
    PMON_N_ROLES
} PmonEventRole;

typedef struct PmonDescriptors PmonDescriptors;

/* Opens the trackers. @target is borrowed. */
PmonDescriptors *pmon_descriptors_new(const PmonMachine *machine, const PmonTarget *target,
                                      const PmonSamplePlan *plan, PmonVerdict *refusal);
void pmon_descriptors_free(PmonDescriptors *descriptors);

/* Opens the events of @role, switched off, everywhere or nowhere. Both arrays go by core type, and
 * are copied. */
PmonVerdict pmon_descriptors_open(PmonDescriptors *descriptors, PmonEventRole role,
                                  const PmonCode *codes, const struct perf_event_attr *attrs);
/* The same with one event for all types of core. */
PmonVerdict pmon_descriptors_open_alike(PmonDescriptors *descriptors, PmonEventRole role,
                                        const PmonCode *code, const struct perf_event_attr *attr);
/* So far a running process has the events on one thread. Opens them on all. @attachment gets no
 * descriptors. */
PmonVerdict pmon_descriptors_attach(PmonDescriptors *descriptors, PmonAttachment *attachment);
/* All that the events of @role have counted. */
guint64 pmon_descriptors_count(const PmonDescriptors *descriptors, PmonEventRole role);
void pmon_descriptors_switch(PmonDescriptors *descriptors, PmonEventRole role, gboolean on);

typedef enum { PMON_SERVICE_UNKNOWN, PMON_SERVICE_COUNTED, PMON_SERVICE_STARVED } PmonService;
/* Whether the event had a counter since the last answer. Unknown until the target has run. */
PmonService pmon_descriptors_service(PmonDescriptors *descriptors);
/* Reopens what CPU hotplug, a suspend or a cgroup's restart has killed, and adds a loss to @records
 * for it. */
void pmon_descriptors_revive(PmonDescriptors *descriptors, GArray *records);

/* Nothing tells one role's samples from another's, so drain before CPU time takes the event's
 * place, or the other way round. One in @stride of them is kept. */
void pmon_descriptors_drain(PmonDescriptors *descriptors, guint stride, GArray *records);
/* Becomes readable when a ring is filling up, and stays so until the next drain. */
int pmon_descriptors_fd(const PmonDescriptors *descriptors);
