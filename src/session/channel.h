/* One feed, with the dataset that it fills and the recording that is made of it. */
#pragma once

#include "dataset/dataset.h"
#include "dataset/ranking.h"
#include "feed/feed.h"
#include "sink/trigger.h"

#define PMON_SAMPLE_CPU_TIME (-1)

typedef struct PmonChannel PmonChannel;

typedef struct {
    char *text;
    char *recording; /* the path of one that the notice is about, or NULL */
    gboolean is_error;
    gboolean is_catch; /* then the recording is of this spike */
    PmonSpike spike;
} PmonNotice;

/* For the session, which owns the channel. */
typedef struct {
    /* With @only_rows, nothing is new but rows. */
    void (*changed)(PmonChannel *channel, gboolean only_rows, gpointer data);
    void (*told)(const PmonNotice *notice, gpointer data);
    gpointer data;
} PmonChannelListener;

/* Takes @feed. @label goes into the names of recordings. @description, which may be NULL, says what
 * the feed covers. */
PmonChannel *pmon_channel_new(PmonFeed *feed, const char *label, const char *description,
                              const PmonChannelListener *listener);
/* Ends a recording. */
void pmon_channel_free(PmonChannel *channel);

const PmonDataset *pmon_channel_dataset(const PmonChannel *channel);
const char *pmon_channel_description(const PmonChannel *channel);
gboolean pmon_channel_can(const PmonChannel *channel, PmonFeedAbility ability);
/* Borrowed until permission changes. NULL if the feed takes no requests, or has none yet. */
PmonOffer *pmon_channel_offer(PmonChannel *channel);
void pmon_channel_forget_offer(PmonChannel *channel);

/* Copies what the next start will ask for. */
void pmon_channel_set_request(PmonChannel *channel, const PmonRequest *request);
gboolean pmon_channel_start(PmonChannel *channel, GError **error);
void pmon_channel_stop(PmonChannel *channel);
gboolean pmon_channel_is_started(const PmonChannel *channel);
/* The watched program has ended: keeps the last short row, and never counts or catches again. */
void pmon_channel_end(PmonChannel *channel);

/* The user is told where it went, or why it did not. It also stops when the columns change. */
void pmon_channel_set_recording(PmonChannel *channel, const char *folder, gboolean recording);
gboolean pmon_channel_is_recording(const PmonChannel *channel);
/* As pmon_recording_save(), once the latest samples have their names. */
gboolean pmon_channel_save(PmonChannel *channel, const char *path, gint64 from_ns, gint64 to_ns,
                           GError **error);

/* Likewise, a dataset of its own. */
PmonDataset *pmon_channel_copy(PmonChannel *channel, gint64 from_ns, gint64 to_ns);

/* The same one for the channel's life. The user is told of each catch. */
PmonTrigger *pmon_channel_trigger(const PmonChannel *channel);

/* A column's index, or PMON_SAMPLE_CPU_TIME. It counts from the next pmon_channel_sample(). */
void pmon_channel_set_sampled(PmonChannel *channel, int sampled);
int pmon_channel_sampled(const PmonChannel *channel);
void pmon_channel_sample(PmonChannel *channel, gboolean sampling);
PmonSampling pmon_channel_sampling(const PmonChannel *channel);
/* Of a recording that is played: one lies beside it, whether or not it can be read. */
void pmon_channel_note_samples_file(PmonChannel *channel);
gboolean pmon_channel_has_samples_file(const PmonChannel *channel);
/* Whether its samples lack kernel mode, stacks or waits for want of permission. */
gboolean pmon_channel_samples_in_part(const PmonChannel *channel);
/* Waits for the latest samples and their names. Finish with pmon_samples_rank_finish(). The channel
 * may be freed meanwhile. */
void pmon_channel_query_async(PmonChannel *channel, const PmonSampleQuery *query,
                              GCancellable *cancellable, GAsyncReadyCallback callback,
                              gpointer data);
