/* The recording that is made of a feed while it runs, from one F5 to the next. */
#pragma once

#include "dataset/dataset.h"
#include "feed/feed.h"

typedef struct PmonLiveRecording PmonLiveRecording;

/* A sentence for the user, when a recording has stopped, could not start, or has grown too wide
 * to be opened. @path may be NULL. */
typedef void (*PmonRecordingNewsFunc)(const char *text, gboolean is_error, const char *path,
                                      gpointer data);

/* Borrows @feed, and the @dataset that it fills. */
PmonLiveRecording *pmon_live_recording_new(PmonFeed *feed, const PmonDataset *dataset,
                                           PmonRecordingNewsFunc told, gpointer data);
/* After pmon_live_recording_finish(). */
void pmon_live_recording_free(PmonLiveRecording *recording);
/* For all that the feed gives, whether it is on or not. */
PmonSink *pmon_live_recording_sink(PmonLiveRecording *recording);

/* As pmon_recorder_start(). */
void pmon_live_recording_start(PmonLiveRecording *recording, const char *folder, const char *label);
void pmon_live_recording_stop(PmonLiveRecording *recording);
/* The same, and waits for the names of its samples. */
void pmon_live_recording_finish(PmonLiveRecording *recording);
/* Writes what is due. Stops if that fails, if the columns have changed or if the feed has ended. */
void pmon_live_recording_tend(PmonLiveRecording *recording, gboolean is_urgent);
gboolean pmon_live_recording_is_on(const PmonLiveRecording *recording);
/* Also for a moment after it has stopped. */
gboolean pmon_live_recording_takes_samples(const PmonLiveRecording *recording);
