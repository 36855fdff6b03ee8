/* A sink that saves a recording, with its samples, for each spike. The past is in a dataset that
 * gets everything just after it does. */
#pragma once

#include "feed/feed.h"
#include "sink/catch.h"

typedef struct PmonTrigger PmonTrigger;

typedef struct {
    PmonCondition condition;
    gint64 before_ns, after_ns;
    guint count; /* after so many catches it disarms itself */
    PmonFormat format;
} PmonTriggerSettings;

#define PMON_DEFAULT_CATCHES 100
#define PMON_TRIGGER_DEFAULTS                                                                      \
    ((PmonTriggerSettings){.before_ns = 10 * PMON_NS_PER_S,                                        \
                           .after_ns = 5 * PMON_NS_PER_S,                                          \
                           .count = PMON_DEFAULT_CATCHES})

/* None of these may call the trigger, other than to look at it. */
typedef struct {
    /* It has fired, or has been armed or disarmed. May be NULL. */
    void (*changed)(gpointer data);
    /* @summary is as of pmon_catch_describe(). */
    void (*saved)(const PmonSpike *spike, const char *path, const char *summary, gpointer data);
    /* It has disarmed itself; with @is_error, since a catch could not be saved. */
    void (*stopped)(const char *why, gboolean is_error, gpointer data);
    gpointer data;
} PmonTriggerListener;

/* Borrows both. @feed is only asked to settle its samples. */
PmonTrigger *pmon_trigger_new(const PmonDataset *dataset, PmonFeed *feed,
                              const PmonTriggerListener *listener);
/* Disarms it first. */
void pmon_trigger_free(PmonTrigger *trigger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonTrigger, pmon_trigger_free)

/* A flush saves the catches that are whole, once the feed has settled, and never fails. An urgent
 * one also ends the catch in progress. */
PmonSink *pmon_trigger_sink(PmonTrigger *trigger);

/* Fails, and leaves all as it was, if the column is not counted, if one catch would take too much
 * memory, or if @folder cannot be written in. */
gboolean pmon_trigger_arm(PmonTrigger *trigger, const PmonTriggerSettings *settings,
                          const char *folder, GError **error);
/* Saves what is in progress, and blocks for its last samples and their names. */
void pmon_trigger_disarm(PmonTrigger *trigger);
/* NULL unless it is armed. */
const PmonTriggerSettings *pmon_trigger_settings(const PmonTrigger *trigger);
void pmon_trigger_set_threshold(PmonTrigger *trigger, double threshold);
/* By hand, at the last frame. */
void pmon_trigger_fire(PmonTrigger *trigger);

/* Whether a catch is in progress, or waits for its samples. */
gboolean pmon_trigger_is_busy(const PmonTrigger *trigger);
/* No catch will need what ended before this. */
gint64 pmon_trigger_needs_from(const PmonTrigger *trigger);

/* All that it has caught, oldest first, and the one in progress. NULL past the last. */
const PmonSpike *pmon_trigger_spike(const PmonTrigger *trigger, guint index);
/* For one that a file tells of. */
void pmon_trigger_add_spike(PmonTrigger *trigger, const PmonSpike *spike);
