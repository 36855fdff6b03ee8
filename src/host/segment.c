#include "host/segment.h"

#include <errno.h>
#include <unistd.h>

#define MAX_SIZE PMON_SEGMENT_SIZE(PMON_SEGMENT_BLOCKS)

PmonSegmentState pmon_segment_parse(PmonSegmentCopy *copy, void *buffer, gsize size)
{
    const PmonSegmentHeader *header = buffer;
    if (size < sizeof *header ||
        memcmp(header->magic, PMON_SEGMENT_MAGIC, sizeof header->magic) != 0)
        return PMON_SEGMENT_DAMAGED;
    if (header->version != PMON_SEGMENT_VERSION)
        return PMON_SEGMENT_OTHER_VERSION;
    if (size < PMON_SEGMENT_SIZE(1) || size > MAX_SIZE ||
        (size - sizeof(PmonSegment)) % sizeof(PmonSegmentBlock))
        return PMON_SEGMENT_DAMAGED;
    copy->bytes = buffer;
    copy->n_blocks = (size - sizeof(PmonSegment)) / sizeof(PmonSegmentBlock);
    return PMON_SEGMENT_READ;
}

const char *pmon_segment_name(const PmonSegmentCopy *copy, guint index)
{
    const PmonSegmentDeclaration *declaration = &copy->bytes->declarations[index];
    gboolean has_kind =
        declaration->kind == PMON_SEGMENT_COUNTER || declaration->kind == PMON_SEGMENT_GAUGE;
    return declaration->serial && has_kind && pmon_segment_is_name(declaration->name, TRUE)
               ? declaration->name
               : NULL;
}

/* Returns whether a running process has declared it. */
static gboolean add_cells(const PmonSegmentCopy *copy, guint index, PmonSegmentSum *sum)
{
    gboolean is_running = FALSE;
    for (guint block = 0; block < copy->n_blocks; block++) {
        const PmonSegmentCell *cell = &copy->bytes->blocks[block].cells[index];
        gboolean is_live = copy->is_live[block] && cell->is_declared;
        if (copy->bytes->declarations[index].kind == PMON_SEGMENT_COUNTER)
            sum->total += cell->value;
        else if (is_live)
            sum->level += cell->value;
        is_running |= is_live;
    }
    return is_running;
}

PmonSegmentSum pmon_segment_sum(const PmonSegmentCopy *copy, const char *name)
{
    PmonSegmentSum sum = {0};
    /* Two versions of a program may declare one name in two ways. */
    for (guint i = 0; i < PMON_SEGMENT_COUNTERS; i++) {
        const PmonSegmentDeclaration *declaration = &copy->bytes->declarations[i];
        if (strncmp(declaration->name, name, sizeof declaration->name) != 0 ||
            !pmon_segment_name(copy, i))
            continue;
        gboolean is_running = add_cells(copy, i, &sum);
        if (!sum.declaration || is_running > sum.is_running ||
            (is_running == sum.is_running && declaration->serial > sum.declaration->serial))
            sum.declaration = declaration;
        sum.is_running |= is_running;
    }
    return sum;
}

static PmonSegmentState read_open_file(PmonSegmentFile *file, int fd)
{
    struct stat status;
    if (fstat(fd, &status) || !pmon_segment_is_private(&status, file->user))
        return PMON_SEGMENT_NOT_PRIVATE;
    /* Locks first: a process that is found gone has left its last counts in what is read next. */
    gboolean has_process = FALSE;
    memset(file->copy.is_live, 0, sizeof file->copy.is_live);
    for (guint block = 0;
         block < PMON_SEGMENT_BLOCKS && pmon_segment_is_locked(fd, PMON_LOCK_LIVE(block), 0);
         block++)
        has_process |= file->copy.is_live[block] =
            pmon_segment_is_locked(fd, PMON_LOCK_LIVE(block), 1);
    gssize size = pread(fd, file->buffer, MAX_SIZE + 1, 0);
    file->copy.inode = status.st_ino;
    PmonSegmentState state = pmon_segment_parse(&file->copy, file->buffer, MAX(size, 0));
    /* Without a process, it is half made, or the next publisher will replace it. */
    return state == PMON_SEGMENT_READ || has_process ? state : PMON_SEGMENT_ABSENT;
}

void pmon_segment_file_read(PmonSegmentFile *file)
{
    int fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
    if (fd < 0) {
        file->state = errno == ENOENT                     ? PMON_SEGMENT_ABSENT
                      : errno == EMFILE                   ? PMON_SEGMENT_FILE_LIMIT
                      : errno == EACCES || errno == ELOOP ? PMON_SEGMENT_NOT_PRIVATE
                                                          : PMON_SEGMENT_UNREADABLE;
        return;
    }
    file->state = read_open_file(file, fd);
    close(fd);
}

PmonSegmentFile *pmon_segment_file_new(const PmonHost *host, uid_t user, const char *program)
{
    g_autofree char *folder = pmon_host_path(host, PMON_SEGMENT_FOLDER);
    g_autofree char *name = g_strdup_printf(PMON_SEGMENT_NAME, user, program);
    PmonSegmentFile *file = g_new(PmonSegmentFile, 1);
    *file = (PmonSegmentFile){
        .path = g_build_filename(folder, name, NULL),
        .user = user,
        .watch_fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC),
        .buffer = g_malloc(MAX_SIZE + 1),
    };
    if (file->watch_fd >= 0)
        pmon_segment_lock(file->watch_fd, F_OFD_SETLK, F_RDLCK, pmon_segment_watch_byte(name), 1);
    pmon_segment_file_read(file);
    return file;
}

void pmon_segment_file_free(PmonSegmentFile *file)
{
    if (file->watch_fd >= 0)
        close(file->watch_fd);
    g_free(file->buffer);
    g_free(file->path);
    g_free(file);
}
