#include "publish/membership.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define OPEN_FLAGS (O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)
#define MAPPED_SIZE PMON_SEGMENT_SIZE(PMON_SEGMENT_BLOCKS)
#define MAX_TRIES 100
#define GATE_PATIENCE_MS 2000

static const PmonSegmentHeader new_header = {PMON_SEGMENT_MAGIC, PMON_SEGMENT_VERSION};

static bool has_sound_declarations(int fd)
{
    for (int i = 0; i < PMON_SEGMENT_COUNTERS; i++) {
        PmonSegmentDeclaration found;
        if (pread(fd, &found, sizeof found, sizeof(PmonSegmentHeader) + i * sizeof found) !=
            sizeof found)
            return false;
        if (!found.key)
            break;
        found.name[sizeof found.name - 1] = found.unit[sizeof found.unit - 1] = '\0';
        if (found.serial && found.key != pmon_segment_key(&found))
            return false;
    }
    return true;
}

static bool is_usable(int fd, off_t size)
{
    PmonSegmentHeader header;
    return size >= (off_t)PMON_SEGMENT_SIZE(1) &&
           (size - sizeof(PmonSegment)) % sizeof(PmonSegmentBlock) == 0 &&
           pread(fd, &header, sizeof header, 0) == sizeof header &&
           !memcmp(header.magic, new_header.magic, sizeof header.magic) &&
           header.version == new_header.version && has_sound_declarations(fd);
}

/* Beyond the limit, the kernel would end the caller's program with SIGXFSZ. */
static bool is_allowed_size(rlim_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) || size <= limit.rlim_cur;
}

/* Gives ESTALE for a file that is gone, so that the caller starts over. */
static int prepare(int fd, const char *path)
{
    struct stat status;
    if (fstat(fd, &status))
        return errno;
    if (!status.st_nlink)
        return ESTALE;
    if (!is_allowed_size(PMON_SEGMENT_SIZE(1)))
        return EFBIG;
    if (!status.st_size)
        return pwrite(fd, &new_header, sizeof new_header, 0) < 0 ? errno : 0;
    if (is_usable(fd, status.st_size))
        return 0;
    if (pmon_segment_is_locked(fd, PMON_LOCK_OWNED(0), 0))
        return EPROTO;
    return unlink(path) ? errno : ESTALE;
}

static int take_block(PmonMembership *membership, int fd)
{
    int block = 0;
    while (!pmon_segment_lock(fd, F_OFD_SETLK, F_WRLCK, PMON_LOCK_OWNED(block), 1)) {
        if (++block == PMON_SEGMENT_BLOCKS)
            return EUSERS;
    }
    if (!is_allowed_size(PMON_SEGMENT_SIZE(block + 1)))
        return EFBIG;
    /* With the memory set aside now, a full file system cannot fault an update. */
    while (fallocate(fd, 0, 0, PMON_SEGMENT_SIZE(block + 1))) {
        if (errno != EINTR)
            return errno;
    }
    PmonSegment *segment = mmap(NULL, MAPPED_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (segment == MAP_FAILED)
        return errno;
    for (int i = 0; i < PMON_SEGMENT_COUNTERS; i++) {
        PmonSegmentCell *cell = &segment->blocks[block].cells[i];
        if (cell->is_declared && segment->declarations[i].kind == PMON_SEGMENT_GAUGE)
            cell->value = 0;
        cell->is_declared = false;
    }
    if (!pmon_segment_lock(fd, F_OFD_SETLK, F_WRLCK, PMON_LOCK_LIVE(block), 1)) {
        munmap(segment, MAPPED_SIZE);
        return ENOLCK;
    }
    *membership = (PmonMembership){segment, &segment->blocks[block]};
    return 0;
}

/* Whoever holds it may have been stopped, and must not stop the caller too. */
static int pass_gate(int fd)
{
    for (int waited_ms = 0; waited_ms < GATE_PATIENCE_MS; waited_ms++) {
        if (pmon_segment_lock(fd, F_OFD_SETLK, F_WRLCK, PMON_LOCK_GATE, 1))
            return 0;
        if (errno != EAGAIN && errno != EACCES)
            return errno;
        struct timespec pause = {.tv_nsec = 1000000};
        while (nanosleep(&pause, &pause))
            continue;
    }
    return ETIMEDOUT;
}

static int join(PmonMembership *membership, int fd, const char *path)
{
    struct stat status;
    if (fstat(fd, &status) || !pmon_segment_is_private(&status, geteuid()))
        return EACCES;
    int error = pass_gate(fd);
    if (error)
        return error;
    error = prepare(fd, path);
    if (!error)
        error = take_block(membership, fd);
    pmon_segment_lock(fd, F_OFD_SETLK, F_UNLCK, PMON_LOCK_GATE, 1);
    return error;
}

int pmon_membership_join(PmonMembership *membership, const char *path)
{
    int error = ESTALE;
    for (int tries = 0; error == ESTALE && tries < MAX_TRIES; tries++) {
        int fd = open(path, OPEN_FLAGS | O_CREAT, 0600);
        if (fd < 0)
            return errno;
        error = join(membership, fd, path);
        close(fd);
    }
    return error;
}

void pmon_membership_leave(const PmonMembership *membership)
{
    munmap(membership->segment, MAPPED_SIZE);
}

static void remove_if_idle(int folder, const char *name)
{
    int fd = openat(folder, name, OPEN_FLAGS);
    if (fd < 0)
        return;
    /* The gate comes first: behind it, nobody joins, and nobody else removes the file. */
    struct stat status;
    if (pmon_segment_lock(fd, F_OFD_SETLK, F_WRLCK, PMON_LOCK_GATE, 1) &&
        !pmon_segment_is_locked(fd, PMON_LOCK_OWNED(0), 0) && !fstat(fd, &status) &&
        status.st_nlink && pmon_segment_is_private(&status, geteuid()) &&
        !pmon_segment_is_locked(folder, pmon_segment_watch_byte(name), 1))
        unlinkat(folder, name, 0);
    pmon_segment_lock(fd, F_OFD_SETLK, F_UNLCK, PMON_LOCK_GATE, 1);
    close(fd);
}

void pmon_segments_sweep(void)
{
    char prefix[32];
    int length = snprintf(prefix, sizeof prefix, PMON_SEGMENT_NAME, geteuid(), "");
    DIR *folder = opendir(PMON_SEGMENT_FOLDER);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (!strncmp(entry->d_name, prefix, length))
            remove_if_idle(dirfd(folder), entry->d_name);
    }
    closedir(folder);
}
