/* The feed of another machine's counters. While the link is down, its rows are gaps. */
#pragma once

#include "feed/feed.h"
#include "remote/link.h"

/* The feeds of one link. */
typedef struct {
    PmonLink *link;
    const char *host;
    GPtrArray *all;
    guint last_number;
} PmonRemoteFeeds;

PmonFeed *pmon_remote_feed_new(PmonRemoteFeeds *feeds);

/* For the link's listener. */
void pmon_remote_feeds_receive(PmonRemoteFeeds *feeds, guint kind, guint subject,
                               PmonCoder *fields);
void pmon_remote_feeds_end_delivery(PmonRemoteFeeds *feeds);
void pmon_remote_feeds_lose(PmonRemoteFeeds *feeds);
/* Asks a new agent for all that was being counted and sampled. */
void pmon_remote_feeds_resume(PmonRemoteFeeds *feeds);
