/* Reading what applications publish. Nothing in a segment is trusted. */
#pragma once

#include "host/host.h"
#include "publish/layout.h"

typedef enum {
    PMON_SEGMENT_READ,
    PMON_SEGMENT_ABSENT,
    PMON_SEGMENT_UNREADABLE,
    PMON_SEGMENT_FILE_LIMIT,
    PMON_SEGMENT_NOT_PRIVATE,
    PMON_SEGMENT_DAMAGED,
    PMON_SEGMENT_OTHER_VERSION,
} PmonSegmentState;

/* A segment at one moment. It is a copy, since a mapping would fault when the file is cut short. */
typedef struct {
    PmonSegment *bytes;
    guint n_blocks;
    guint64 inode;
    bool is_live[PMON_SEGMENT_BLOCKS];
} PmonSegmentCopy;

/* One name, over all processes. */
typedef struct {
    const PmonSegmentDeclaration *declaration; /* the newest, running ones first; NULL if none */
    gboolean is_running;
    guint64 total; /* as a counter, with the processes that have ended */
    guint64 level; /* as a gauge, without them; the bits of a gint64 */
} PmonSegmentSum;

/* Checks any @size bytes, aligned as by malloc(), and sets @copy's bytes and blocks to them. */
PmonSegmentState pmon_segment_parse(PmonSegmentCopy *copy, void *buffer, gsize size);
/* The name at @index, or NULL if there is no sound declaration. */
const char *pmon_segment_name(const PmonSegmentCopy *copy, guint index);
PmonSegmentSum pmon_segment_sum(const PmonSegmentCopy *copy, const char *name);

typedef struct {
    char *path;
    uid_t user;
    int watch_fd;
    void *buffer;
    PmonSegmentState state;
    PmonSegmentCopy copy; /* while the state is READ */
} PmonSegmentFile;

/* Reads it once. Until this is freed, the segment outlasts its program. */
PmonSegmentFile *pmon_segment_file_new(const PmonHost *host, uid_t user, const char *program);
void pmon_segment_file_free(PmonSegmentFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonSegmentFile, pmon_segment_file_free)
/* Allocates nothing. */
void pmon_segment_file_read(PmonSegmentFile *file);
