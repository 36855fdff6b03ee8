#include "host/process_counts.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "host/proc_ids.h"

/* A status file lists each of the user's groups before what is wanted here. */
#define MAX_TEXT 16384

struct PmonProcessFile {
    int fd;
    DIR *threads;         /* NULL unless it is of waits; has the descriptor */
    GHashTable *waits_ns; /* each thread's, as last read */
    guint64 total_ns;
};

static GHashTable *new_waits(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static PmonProcessFile *open_waits(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "task", NULL);
    DIR *threads = opendir(path);
    if (!threads)
        return NULL;
    PmonProcessFile file = {dirfd(threads), threads, new_waits()};
    return g_memdup2(&file, sizeof file);
}

PmonProcessFile *pmon_process_file_open(pid_t pid, const char *name)
{
    g_autofree char *folder =
        g_strdup_printf("/proc/%d", pmon_proc_folder_of(pid ? pid : getpid()));
    g_autofree char *path = g_build_filename(folder, name, NULL);
    /* On a kernel without that file, each thread would seem to have ended. */
    if (g_str_equal(name, PMON_PROCESS_WAITS))
        return access(path, F_OK) ? NULL : open_waits(folder);
    PmonProcessFile file = {.fd = open(path, O_RDONLY | O_CLOEXEC)};
    return file.fd < 0 ? NULL : g_memdup2(&file, sizeof file);
}

void pmon_process_file_free(PmonProcessFile *file)
{
    if (file->threads) {
        closedir(file->threads);
        g_hash_table_unref(file->waits_ns);
    } else {
        close(file->fd);
    }
    g_free(file);
}

static int read_thread(int folder, const char *thread, guint64 *wait_ns)
{
    char text[128];
    g_autofree char *path = g_build_filename(thread, PMON_PROCESS_WAITS, NULL);
    int fd = openat(folder, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno;
    gssize length = read(fd, text, sizeof text - 1);
    close(fd);
    text[MAX(length, 0)] = '\0';
    *wait_ns = g_ascii_strtoull(strchrnul(text, ' '), NULL, 10);
    return length > 0 ? 0 : ESRCH;
}

static int read_waits(PmonProcessFile *file, guint64 *value)
{
    g_autoptr(GHashTable) latest = new_waits();
    guint64 total_ns = file->total_ns;
    rewinddir(file->threads);
    for (const struct dirent *entry; (entry = readdir(file->threads));) {
        guint64 wait_ns = 0;
        int error = *entry->d_name == '.' ? ESRCH : read_thread(file->fd, entry->d_name, &wait_ns);
        if (error == ESRCH || error == ENOENT)
            continue;
        if (error)
            return error;
        const guint64 *before_ns = g_hash_table_lookup(file->waits_ns, entry->d_name);
        total_ns += wait_ns - (before_ns && *before_ns <= wait_ns ? *before_ns : 0);
        g_hash_table_insert(latest, g_strdup(entry->d_name), g_memdup2(&wait_ns, sizeof wait_ns));
    }
    g_hash_table_unref(file->waits_ns);
    file->waits_ns = g_hash_table_ref(latest);
    *value = file->total_ns = total_ns;
    return g_hash_table_size(latest) ? 0 : ESRCH;
}

int pmon_process_file_read(PmonProcessFile *file, const char *key, guint64 *value)
{
    if (file->threads)
        return read_waits(file, value);
    char text[MAX_TEXT], wanted[64];
    gssize length = pread(file->fd, text + 1, sizeof text - 2, 0);
    if (length < 0)
        return errno;
    text[0] = '\n';
    text[length + 1] = '\0';
    g_snprintf(wanted, sizeof wanted, "\n%s:", key);
    const char *line = strstr(text, wanted);
    if (strstr(text, "\nState:\tZ") && (!line || strstr(text, "\nThreads:\t1\n")))
        return ESRCH;
    /* On its way out it has lost its memory, and is no zombie yet. */
    if (!line)
        return strstr(text, "\nState:") && !strstr(text, "\nVmSize:") ? ESRCH : ENODATA;
    *value = g_ascii_strtoull(line + strlen(wanted), NULL, 10);
    return 0;
}
