/* For those who write a kind of feed. Its own struct begins with a PmonFeed. */
#pragma once

#include "feed/feed.h"

typedef struct {
    PmonFeedAbility abilities;
    gboolean (*start)(PmonFeed *feed, const PmonRequest *request, GError **error);
    /* Also called on a feed that is not started. */
    void (*stop)(PmonFeed *feed);
    /* NULL where there is never a row in progress. */
    void (*catch_up)(PmonFeed *feed);
    /* After stop: frees what the kind's own fields hold. May be NULL. */
    void (*clear)(PmonFeed *feed);
    /* With PMON_FEED_TAKES_REQUESTS. */
    PmonOffer *(*new_offer)(PmonFeed *feed, const PmonTarget *target);
    /* With PMON_FEED_SAMPLES. */
    void (*sample)(PmonFeed *feed, const PmonSampleRequest *request);
    void (*settle)(PmonFeed *feed, GSourceOnceFunc done, gpointer data);
    /* NULL where no samples ever come. */
    void (*settle_now)(PmonFeed *feed);
} PmonFeedOps;

struct PmonFeed {
    PmonSink outlet; /* what is put in here goes to every sink */
    const PmonFeedOps *ops;
    gboolean is_flowing, is_exhausted;
    guint merged_readings;

    GPtrArray *sinks;
    PmonSchema *schema;
    PmonFeedListener listener;
};

/* A struct of @size that is zero but for its PmonFeed. */
gpointer pmon_feed_alloc(gsize size, const PmonFeedOps *ops);
void pmon_feed_end_delivery(PmonFeed *feed);
void pmon_feed_tell(PmonFeed *feed, const char *text, gboolean is_error);
