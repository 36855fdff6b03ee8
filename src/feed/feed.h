/* Where schemas, frames and samples come from. Those who use a feed ask what it can do, and never
 * what it is. A feed works in the default main loop. */
#pragma once

#include "feed/offer.h"
#include "model/sink.h"

typedef struct PmonFeed PmonFeed;

typedef enum {
    PMON_FEED_TAKES_REQUESTS = 1 << 0, /* it counts what it is asked to, and can pause */
    PMON_FEED_SAMPLES = 1 << 1,
} PmonFeedAbility;

/* Either function may be NULL, and may stop the feed or change its sinks, but not free it. */
typedef struct {
    /* The sinks have had what there was, or the feed has begun or ceased to flow. */
    void (*delivered)(PmonFeed *feed, gpointer data);
    /* A sentence for the user. After an error, no more frames come. */
    void (*told)(PmonFeed *feed, const char *text, gboolean is_error, gpointer data);
    gpointer data;
} PmonFeedListener;

void pmon_feed_free(PmonFeed *feed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonFeed, pmon_feed_free)

gboolean pmon_feed_can(const PmonFeed *feed, PmonFeedAbility ability);
void pmon_feed_listen(PmonFeed *feed, const PmonFeedListener *listener);
/* @sink is borrowed, and gets the present schema at once. Flushing it is the caller's job. */
void pmon_feed_add_sink(PmonFeed *feed, PmonSink *sink);
void pmon_feed_remove_sink(PmonFeed *feed, PmonSink *sink);

/* Stops what ran before. A feed that takes no requests ignores @request, which may then be NULL.
 * Unless a feed must wait for its schema, the sinks have it on return. */
gboolean pmon_feed_start(PmonFeed *feed, const PmonRequest *request, GError **error);
/* Gives the sinks all that has been counted, by ending the row in progress early. */
void pmon_feed_catch_up(PmonFeed *feed);
/* Delivers what is left, and lets go of counters and files. */
void pmon_feed_stop(PmonFeed *feed);
/* Whether more frames are to be expected soon. */
gboolean pmon_feed_is_flowing(const PmonFeed *feed);
/* Whether none will ever come again, as from a closed pipe. */
gboolean pmon_feed_is_exhausted(const PmonFeed *feed);
/* Up to the last stop: readings that a slow taker made the feed merge into longer frames. */
guint pmon_feed_merged_readings(const PmonFeed *feed);
/* The last one delivered, or NULL. */
const PmonSchema *pmon_feed_schema(const PmonFeed *feed);

/* NULL from a feed that takes no requests. It may outlive the feed. */
PmonOffer *pmon_feed_new_offer(PmonFeed *feed, const PmonTarget *target);
/* A feed that cannot sample ignores it. Batches tell what became of it, a refusal too. Stopping the
 * feed pauses sampling until this is called again, so that counting gets its counters first. */
void pmon_feed_sample(PmonFeed *feed, const PmonSampleRequest *request);
/* Calls @done once the sinks have all that was sampled so far, with its names; or once that can no
 * longer be, as when the feed is gone. That may be before it returns. */
void pmon_feed_settle(PmonFeed *feed, GSourceOnceFunc done, gpointer data);
/* The same for a caller that cannot go on without them. Blocks while symbols load. */
void pmon_feed_settle_now(PmonFeed *feed);
