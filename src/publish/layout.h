/* A segment: the file that all of one user's processes of one program share with their monitors.
 *
 * Each process owns a block of cells. A block outlives its process and the next owner counts on
 * from there, so a counter's sum over the blocks never falls, whoever comes and goes.
 *
 * Open-file-description locks tell who is there; the kernel drops them after a crash too. */
#pragma once

#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

#define PMON_SEGMENT_FOLDER "/dev/shm"
#define PMON_SEGMENT_PREFIX "perfmonitor."
#define PMON_SEGMENT_NAME PMON_SEGMENT_PREFIX "%u.%s" /* the user's ID, the program */
#define PMON_SEGMENT_MAGIC "PerfMon"
#define PMON_SEGMENT_VERSION 1
#define PMON_SEGMENT_COUNTERS 128
#define PMON_SEGMENT_BLOCKS 256
#define PMON_SEGMENT_NAME_SIZE 64

/* Bytes of the file that are locked. These and the file's name hold for every version. */
#define PMON_LOCK_GATE 0                         /* while a process joins, or removes the file */
#define PMON_LOCK_OWNED(block) (1 + 2 * (block)) /* the block is taken */
#define PMON_LOCK_LIVE(block) (2 + 2 * (block))  /* and the last owner's gauges are gone from it */

enum { PMON_SEGMENT_COUNTER = 1, PMON_SEGMENT_GAUGE };

typedef struct {
    char magic[8];
    uint32_t version, unused;
    uint64_t n_declared; /* by all processes together */
    uint64_t reserved[5];
} PmonSegmentHeader;

typedef struct {
    uint64_t serial; /* n_declared when it was last declared; 0 until the rest is written */
    uint64_t key;    /* a hash of kind, name and unit, which claims the place */
    uint64_t kind;
    uint64_t reserved[2];
    char name[PMON_SEGMENT_NAME_SIZE];
    char unit[24];
    char description[256];
} PmonSegmentDeclaration;

/* A cache line, so that threads that update different counters do not slow each other. */
typedef struct {
    uint64_t value;
    uint64_t is_declared; /* by the block's present owner */
    uint64_t reserved[6];
} PmonSegmentCell;

typedef struct {
    PmonSegmentCell cells[PMON_SEGMENT_COUNTERS];
} PmonSegmentBlock;

/* The file ends after the last block that was ever owned. */
typedef struct {
    PmonSegmentHeader header;
    PmonSegmentDeclaration declarations[PMON_SEGMENT_COUNTERS];
    PmonSegmentBlock blocks[];
} PmonSegment;

#define PMON_SEGMENT_SIZE(n_blocks) (sizeof(PmonSegment) + (n_blocks) * sizeof(PmonSegmentBlock))

_Static_assert(PMON_SEGMENT_SIZE(1) == 57408, "32-bit and 64-bit programs share this layout");

/* Reads at most PMON_SEGMENT_NAME_SIZE bytes. */
static inline bool pmon_segment_is_name(const char *name, bool allows_dots)
{
    size_t length = strnlen(name, PMON_SEGMENT_NAME_SIZE);
    return length && length < PMON_SEGMENT_NAME_SIZE && (allows_dots || !strchr(name, '.')) &&
           strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.") ==
               length;
}

/* Anyone can make a file of any name in the folder. */
static inline bool pmon_segment_is_private(const struct stat *status, uid_t user)
{
    return S_ISREG(status->st_mode) && status->st_uid == user && !(status->st_mode & 077) &&
           status->st_nlink <= 1;
}

/* FNV-1a. */
static inline uint64_t pmon_segment_hash(uint64_t seed, const char *text)
{
    uint64_t hash = seed ^ UINT64_C(0xcbf29ce484222325);
    do
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    while (*text++);
    return hash;
}

/* Never 0, which marks a free place. */
static inline uint64_t pmon_segment_key(const PmonSegmentDeclaration *declaration)
{
    uint64_t named = pmon_segment_hash(declaration->kind, declaration->name);
    return pmon_segment_hash(named, declaration->unit) | 1;
}

/* A monitor holds a read lock on this byte of the folder, from before the segment exists. That
 * keeps the segment, and so the last counts, after the program has ended. */
static inline off_t pmon_segment_watch_byte(const char *file_name)
{
    return (off_t)(pmon_segment_hash(0, file_name) >> 34);
}

/* A @length of 0 reaches to the end. */
static inline bool pmon_segment_lock(int fd, int command, short type, off_t start, off_t length)
{
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
    return fcntl(fd, command, &lock) == 0;
}

static inline bool pmon_segment_is_locked(int fd, off_t start, off_t length)
{
    struct flock lock = {
        .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
    return fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}
