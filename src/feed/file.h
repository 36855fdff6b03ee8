/* The feed of a recording, in a file or on its way through a pipe. */
#pragma once

#include "feed/feed.h"

/* "-" is standard input. Of a regular file, a start delivers all that is there, or fails; later
 * rows are delivered as they are appended. A pipe's schema and rows are delivered as they come.
 * So are the samples of PATH.samples; what is wrong with those is told, and fails nothing.
 *
 * Later schemas tell what only rows can: the time of day, the interval, and a table's CPUs. The
 * frames' clock is the file's elapsed time. */
PmonFeed *pmon_file_feed_new(const char *path);
