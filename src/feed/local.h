/* The feed of this machine's counters. */
#pragma once

#include "feed/context.h"
#include "feed/feed.h"

/* @context must outlive it. */
PmonFeed *pmon_local_feed_new(PmonContext *context);
