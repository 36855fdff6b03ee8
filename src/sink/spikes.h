/* Finds in frames the periods that a condition calls for: one for each spike, however long it is
 * and however it flickers. */
#pragma once

#include "model/frame.h"
#include "sink/condition.h"

/* A spike is followed for this long, and then for the time that is kept after it. */
#define PMON_MAX_SPIKE_NS (30 * PMON_NS_PER_S)

typedef struct {
    gint64 from_ns, to_ns; /* the rows that met the condition, and those between them */
    gint64 wall_us;        /* at its start */
    double peak;           /* the furthest beyond the threshold; NAN if it was only fired by hand */
    guint entity;          /* that had the peak */
    gboolean is_too_long;
} PmonSpike;

typedef struct PmonSpikes PmonSpikes;

typedef struct {
    void (*began)(gpointer data);
    /* The condition has rested for long enough, or the spike is too long to follow. */
    void (*ended)(const PmonSpike *spike, gpointer data);
    gpointer data;
} PmonSpikeListener;

PmonSpikes *pmon_spikes_new(const PmonCondition *condition, gint64 after_ns,
                            const PmonSpikeListener *listener);
void pmon_spikes_free(PmonSpikes *spikes);

/* @schema is the frame's. */
void pmon_spikes_judge(PmonSpikes *spikes, const PmonSchema *schema, const PmonFrame *frame);
/* As if the last frame, or else the first, had met the condition. */
void pmon_spikes_fire(PmonSpikes *spikes);
/* Ends the one in progress. If the condition goes on holding, that is no new spike. */
void pmon_spikes_cut(PmonSpikes *spikes);
void pmon_spikes_set_threshold(PmonSpikes *spikes, double threshold);
/* The one in progress, or NULL. */
const PmonSpike *pmon_spikes_current(const PmonSpikes *spikes);
