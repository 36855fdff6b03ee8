#include "feed/file.h"

#include <fcntl.h>
#include <gio/gio.h>
#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <sys/stat.h>

#include "feed/provider.h"
#include "host/resources.h"
#include "model/error.h"
#include "recording/reader.h"
#include "recording/sample_reader.h"

/* A writer that adds nothing for this long, on top of two intervals, is taken to have finished. */
#define QUIET_MS 2000
#define CHANGE_NOTICE_MS 50
#define LOOK_MS 500 /* without inotify */
#define TAIL_SIZE 128

typedef struct {
    PmonFeed feed;
    char *path;
    PmonReader *reader; /* NULL while stopped */
    int fd;
    gboolean is_pipe, has_grown;
    guint reading, quiet_timer, look_timer;
    guint64 n_rows; /* as of the last delivery */

    /* Of a regular file. */
    char *real_path;
    GFileMonitor *monitor;
    PmonSampleReader *samples; /* NULL if it has no name */
    GBytes *tail; /* the last bytes that were read, by which one knows that it has only grown */
} File;

static gboolean say_more(File *file, PmonMore more, GError **error)
{
    return pmon_reader_add(file->reader, "", 0, more, error);
}

static void read_samples(File *file, PmonMore more)
{
    if (file->samples)
        pmon_sample_reader_read(file->samples, more);
}

static void let_go(File *file)
{
    if (!file->reader)
        return;
    g_clear_handle_id(&file->reading, g_source_remove);
    g_clear_handle_id(&file->quiet_timer, g_source_remove);
    g_clear_handle_id(&file->look_timer, g_source_remove);
    if (file->monitor) {
        g_signal_handlers_disconnect_by_data(file->monitor, file);
        g_file_monitor_cancel(file->monitor);
    }
    g_clear_object(&file->monitor);
    if (file->samples)
        pmon_feed_remove_sink(&file->feed, pmon_sample_reader_rows(file->samples));
    g_clear_pointer(&file->samples, pmon_sample_reader_free);
    g_clear_pointer(&file->real_path, g_free);
    g_clear_pointer(&file->tail, g_bytes_unref);
    g_clear_pointer(&file->reader, pmon_reader_free);
    if (file->fd >= 0)
        close(file->fd);
    file->feed.is_flowing = FALSE;
}

/* The listener may stop the feed, so this comes last. @failure is NULL if there was none. */
static void report(File *file, gboolean is_over, const GError *failure)
{
    g_autofree char *warnings = pmon_reader_take_warnings(file->reader);
    g_autofree char *sample_warnings =
        file->samples ? pmon_sample_reader_take_warnings(file->samples) : NULL;
    file->n_rows = pmon_reader_n_rows(file->reader);
    file->feed.is_exhausted = is_over || failure;
    if (file->feed.is_exhausted)
        let_go(file);
    if (warnings)
        pmon_feed_tell(&file->feed, warnings, FALSE);
    if (sample_warnings)
        pmon_feed_tell(&file->feed, sample_warnings, FALSE);
    if (failure)
        pmon_feed_tell(&file->feed, failure->message, TRUE);
    pmon_feed_end_delivery(&file->feed);
}

static guint quiet_ms(const File *file)
{
    return QUIET_MS + 2 * (file->feed.schema ? file->feed.schema->interval_ms : 0);
}

static gboolean has_unread_bytes(const File *file)
{
    struct stat status;
    if (file->is_pipe)
        return g_poll(&(GPollFD){.fd = file->fd, .events = G_IO_IN}, 1, 0) > 0;
    return fstat(file->fd, &status) == 0 && status.st_size > lseek(file->fd, 0, SEEK_CUR);
}

static void start_reading(File *file);

static gboolean on_quiet(gpointer data)
{
    File *file = data;
    file->quiet_timer = 0;
    /* The main loop was held up, or the file system tells of no changes. */
    if (has_unread_bytes(file)) {
        start_reading(file);
        return G_SOURCE_REMOVE;
    }
    g_autoptr(GError) error = NULL;
    /* A writer that was seen at work may only be holding the rest of a line in its buffer. */
    if (file->is_pipe || file->has_grown)
        pmon_reader_send_held(file->reader);
    else
        say_more(file, PMON_MORE_NEVER, &error);
    read_samples(file, file->has_grown ? PMON_MORE_PERHAPS : PMON_MORE_NEVER);
    file->feed.is_flowing = FALSE;
    report(file, FALSE, error);
    return G_SOURCE_REMOVE;
}

static void await_quiet(File *file)
{
    g_clear_handle_id(&file->quiet_timer, g_source_remove);
    file->quiet_timer = g_timeout_add(quiet_ms(file), on_quiet, file);
}

static GBytes *read_tail(const File *file)
{
    char bytes[TAIL_SIZE];
    off_t end = lseek(file->fd, 0, SEEK_CUR), start = MAX(end - TAIL_SIZE, 0);
    gssize length = pread(file->fd, bytes, end - start, start);
    return g_bytes_new(bytes, MAX(length, 0));
}

static void keep_tail(File *file)
{
    g_clear_pointer(&file->tail, g_bytes_unref);
    file->tail = read_tail(file);
}

static gboolean check_only_grown(const File *file, GError **error)
{
    const char *name = pmon_reader_name(file->reader);
    struct stat opened, named;
    if (file->real_path && fstat(file->fd, &opened) == 0 && stat(file->real_path, &named) == 0 &&
        (opened.st_ino != named.st_ino || opened.st_dev != named.st_dev))
        return pmon_fail(error, _("%s was replaced. Open it again to see what it holds now."),
                         name);
    g_autoptr(GBytes) tail = read_tail(file);
    return g_bytes_equal(tail, file->tail) ||
           pmon_fail(error,
                     _("%s was truncated or overwritten. Open it again to see what it holds now."),
                     name);
}

/* One read at a time, so that a fast writer does not hold up the main loop. */
static gboolean on_readable(int fd, GIOCondition condition, gpointer data)
{
    File *file = data;
    g_autoptr(GError) error = NULL;
    gssize length = -1;
    if (file->is_pipe || check_only_grown(file, &error))
        length = pmon_reader_add_from(file->reader, fd, &error);
    else
        pmon_reader_send_held(file->reader);
    file->has_grown |= length > 0;
    gboolean is_over = file->is_pipe && length == 0;
    gboolean must_wait = length == 0 || (length > 0 && !has_unread_bytes(file));
    if (must_wait)
        say_more(file, is_over ? PMON_MORE_NEVER : PMON_MORE_LATER, &error);
    if (must_wait || error)
        read_samples(file, error ? PMON_MORE_PERHAPS : PMON_MORE_LATER);
    if (!file->is_pipe)
        keep_tail(file);
    if (!file->is_pipe && must_wait)
        g_clear_handle_id(&file->reading, g_source_remove);
    file->feed.is_flowing |= pmon_reader_n_rows(file->reader) > file->n_rows;
    await_quiet(file);
    report(file, is_over, error);
    return G_SOURCE_CONTINUE;
}

static void start_reading(File *file)
{
    /* Below the priority of drawing. */
    if (!file->reading)
        file->reading =
            g_unix_fd_add_full(G_PRIORITY_DEFAULT_IDLE, file->fd, G_IO_IN, on_readable, file, NULL);
}

static gboolean on_look(gpointer data)
{
    File *file = data;
    struct stat status;
    if (fstat(file->fd, &status) == 0 && status.st_size != lseek(file->fd, 0, SEEK_CUR))
        start_reading(file);
    return G_SOURCE_CONTINUE;
}

/* Returns a warning, or NULL. A file that has no name, as standard input may be, needs none. */
static char *follow(File *file)
{
    /* A monitor watches a name in its folder, so it would not see through a link. */
    file->real_path = realpath(g_str_equal(file->path, "-") ? "/dev/stdin" : file->path, NULL);
    if (!file->real_path)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(file->real_path);
    if (!pmon_resources_can_watch(folder)) {
        file->look_timer = g_timeout_add(LOOK_MS, on_look, file);
        return NULL;
    }
    g_autoptr(GFile) location = g_file_new_for_path(file->real_path);
    g_autoptr(GError) error = NULL;
    file->monitor = g_file_monitor_file(location, G_FILE_MONITOR_NONE, NULL, &error);
    if (!file->monitor)
        return g_strdup_printf(_("Rows that are added later will not be shown: %s"),
                               error->message);
    g_file_monitor_set_rate_limit(file->monitor, CHANGE_NOTICE_MS);
    g_signal_connect_swapped(file->monitor, "changed", G_CALLBACK(start_reading), file);
    return NULL;
}

static gboolean was_written_lately(const File *file)
{
    struct stat status;
    if (fstat(file->fd, &status))
        return FALSE;
    double written_s = (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9;
    return (double)g_get_real_time() / 1e6 - written_s < quiet_ms(file) / 1e3;
}

static gboolean read_what_is_there(File *file, GError **error)
{
    gssize length;
    do
        length = pmon_reader_add_from(file->reader, file->fd, error);
    while (length > 0);
    if (length < 0 || !say_more(file, PMON_MORE_PERHAPS, error))
        return FALSE;
    keep_tail(file);
    gboolean may_grow = pmon_reader_has_header(file->reader) && was_written_lately(file);
    if (may_grow)
        await_quiet(file);
    else if (!say_more(file, PMON_MORE_NEVER, error))
        return FALSE;
    read_samples(file, may_grow ? PMON_MORE_LATER : PMON_MORE_NEVER);
    return TRUE;
}

static void look_for_samples(File *file)
{
    const char *recording = g_str_equal(file->path, "-") ? file->real_path : file->path;
    if (!recording)
        return;
    file->samples = pmon_sample_reader_new(recording, NULL, &file->feed.outlet);
    pmon_feed_add_sink(&file->feed, pmon_sample_reader_rows(file->samples));
}

static gboolean start(PmonFeed *feed, const PmonRequest *request, GError **error)
{
    File *file = (File *)feed;
    file->reader = pmon_reader_new(file->path, &feed->outlet);
    file->n_rows = 0;
    file->has_grown = feed->is_exhausted = FALSE;
    /* Opening a named pipe would wait for its writer. */
    file->fd = pmon_reader_open(file->reader, O_NONBLOCK, error);
    if (file->fd < 0) {
        let_go(file);
        return FALSE;
    }
    struct stat status;
    file->is_pipe =
        fstat(file->fd, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
    if (file->is_pipe) {
        start_reading(file);
        return TRUE;
    }
    g_autofree char *hindrance = follow(file);
    look_for_samples(file);
    if (!read_what_is_there(file, error)) {
        let_go(file);
        return FALSE;
    }
    report(file, FALSE, NULL);
    if (hindrance)
        pmon_feed_tell(feed, hindrance, FALSE);
    return TRUE;
}

static void stop(PmonFeed *feed)
{
    File *file = (File *)feed;
    if (file->reader && say_more(file, PMON_MORE_LATER, NULL))
        pmon_reader_send_held(file->reader);
    let_go(file);
}

/* Names may be written long after the last row. */
static void settle_now(PmonFeed *feed)
{
    read_samples((File *)feed, feed->is_flowing ? PMON_MORE_LATER : PMON_MORE_PERHAPS);
}

static void clear(PmonFeed *feed)
{
    g_free(((File *)feed)->path);
}

PmonFeed *pmon_file_feed_new(const char *path)
{
    static const PmonFeedOps ops = {
        .start = start, .stop = stop, .clear = clear, .settle_now = settle_now};
    File *file = pmon_feed_alloc(sizeof(File), &ops);
    file->path = g_strdup(path);
    return &file->feed;
}
