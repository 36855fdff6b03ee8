#include "host/process.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <pwd.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "host/host.h"
#include "host/proc_ids.h"
#include "model/printable.h"

#define MAX_COMMAND_BYTES 300

/* Fields of a stat file, counted from the one after the name. */
enum {
    STAT_STATE,
    STAT_PARENT,
    STAT_FAULTS = 7,
    STAT_USER_TIME = 11,
    STAT_SYSTEM_TIME,
    STAT_START_TIME = 19,
    STAT_CPU = 36,
};

/* @length may be NULL. */
static char *read_entry(pid_t folder, const char *name, gsize *length)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", folder, name);
    char *text;
    return g_file_get_contents(path, &text, length, NULL) ? text : NULL;
}

static gint64 wall_time_of_boot(void)
{
    PmonKernel *kernel = pmon_kernel_real();
    return g_get_real_time() - pmon_kernel_frame_time_ns(kernel) / 1000;
}

gboolean pmon_thread_facts(PmonThread thread, PmonProcessFacts *facts)
{
    /* The process's own stat file would add up all of its threads. */
    g_autofree char *name = g_strdup_printf("task/%d/stat", thread.folder);
    g_autofree char *text = read_entry(thread.folder, name, NULL);
    char *open = text ? strchr(text, '(') : NULL, *close = open ? strrchr(open, ')') : NULL;
    if (!close || !close[1])
        return FALSE;
    *close = '\0';
    g_auto(GStrv) fields = g_strsplit(close + 2, " ", STAT_CPU + 2);
    if (g_strv_length(fields) <= STAT_CPU)
        return FALSE;
    guint64 started = g_ascii_strtoull(fields[STAT_START_TIME], NULL, 10);
    *facts = (PmonProcessFacts){
        .parent = pmon_proc_thread_id(g_ascii_strtoll(fields[STAT_PARENT], NULL, 10)),
        .started = started,
        .started_us = wall_time_of_boot() + started * (G_USEC_PER_SEC / sysconf(_SC_CLK_TCK)),
        .cpu = g_ascii_strtoll(fields[STAT_CPU], NULL, 10),
        .is_running = *fields[STAT_STATE] == 'R',
        .has_ended = strchr("ZX", *fields[STAT_STATE]) != NULL,
        .is_at_rest = !strchr("RD", *fields[STAT_STATE]),
        .has_run = *fields[STAT_STATE] != 'R' || *fields[STAT_FAULTS] != '0' ||
                   *fields[STAT_USER_TIME] != '0' || *fields[STAT_SYSTEM_TIME] != '0',
    };
    g_strlcpy(facts->name, open + 1, sizeof facts->name);
    return TRUE;
}

gboolean pmon_process_facts(pid_t pid, PmonProcessFacts *facts)
{
    return pmon_thread_facts((PmonThread){.id = pid, .folder = pmon_proc_folder_of(pid)}, facts);
}

guint64 pmon_thread_run_ns(PmonThread thread)
{
    g_autofree char *text = read_entry(thread.folder, "schedstat", NULL);
    return text ? g_ascii_strtoull(text, NULL, 10) : 0;
}

gboolean pmon_process_has_ended(pid_t pid)
{
    int pidfd = syscall(SYS_pidfd_open, pid, 0);
    if (pidfd < 0)
        return errno == ESRCH || errno == EINVAL || errno == ENOENT;
    gboolean has_ended = poll(&(struct pollfd){.fd = pidfd, .events = POLLIN}, 1, 0) > 0;
    close(pidfd);
    return has_ended;
}

GArray *pmon_process_ids(void)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(pid_t));
    g_auto(GStrv) names = pmon_list_folder("/proc");
    for (GStrv name = names; *name; name++) {
        pid_t id =
            g_ascii_isdigit(**name) ? pmon_proc_process_id(g_ascii_strtoll(*name, NULL, 10)) : 0;
        if (id)
            g_array_append_val(ids, id);
    }
    return ids;
}

GArray *pmon_process_threads(pid_t pid)
{
    GArray *threads = g_array_new(FALSE, FALSE, sizeof(PmonThread));
    g_autofree char *path = g_strdup_printf("/proc/%d/task", pmon_proc_folder_of(pid));
    g_auto(GStrv) names = pmon_list_folder(path);
    for (GStrv name = names; *name; name++) {
        PmonThread thread = {.folder = g_ascii_strtoll(*name, NULL, 10)};
        thread.id = pmon_proc_thread_id(thread.folder);
        if (thread.id)
            g_array_append_val(threads, thread);
    }
    return threads;
}

PmonThread pmon_process_thread(pid_t pid, pid_t tid)
{
    if (pmon_proc_thread_id(tid) == tid)
        return (PmonThread){.id = tid, .folder = tid};
    g_autoptr(GArray) threads = pmon_process_threads(pid);
    for (guint i = 0; i < threads->len; i++) {
        if (g_array_index(threads, PmonThread, i).id == tid)
            return g_array_index(threads, PmonThread, i);
    }
    return (PmonThread){.id = tid};
}

gboolean pmon_process_has_thread(pid_t pid, pid_t tid)
{
    return tgkill(pid, tid, 0) == 0 || errno == EPERM;
}

pid_t pmon_process_of_thread(pid_t tid)
{
    g_autoptr(GArray) pids = pmon_process_ids();
    for (guint i = 0; i < pids->len; i++) {
        if (pmon_process_has_thread(g_array_index(pids, pid_t, i), tid))
            return g_array_index(pids, pid_t, i);
    }
    return 0;
}

static gboolean has_memory(pid_t folder)
{
    g_autofree char *sizes = read_entry(folder, "statm", NULL);
    return sizes && *sizes != '0';
}

pid_t pmon_process_live_folder(pid_t pid)
{
    pid_t first = pmon_proc_folder_of(pid);
    g_autoptr(GArray) threads = has_memory(first) ? NULL : pmon_process_threads(pid);
    for (guint i = 0; threads && i < threads->len; i++) {
        if (has_memory(g_array_index(threads, PmonThread, i).folder))
            return g_array_index(threads, PmonThread, i).folder;
    }
    return first;
}

PmonAccess pmon_process_access(pid_t pid, uid_t *owner)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/exe", pmon_process_live_folder(pid));
    char target;
    struct stat status;
    if (readlink(path, &target, 1) < 0 || lstat(path, &status))
        return errno == EACCES || errno == EPERM ? PMON_ACCESS_DENIED : PMON_ACCESS_GONE;
    *owner = status.st_uid;
    return PMON_ACCESS_ALLOWED;
}

/* Reads a number, and steps over the one character that ends it. */
static guint64 take_number(char **text, guint base)
{
    guint64 number = g_ascii_strtoull(*text, text, base);
    if (**text)
        ++*text;
    return number;
}

char *pmon_mapping_path(const char *text, gsize max_length)
{
    static const char mark[] = " (deleted)";
    char *path = g_strndup(text, strnlen(text, max_length));
    if (g_str_has_suffix(path, mark))
        path[strlen(path) - strlen(mark)] = '\0';
    return path;
}

void pmon_process_mappings(pid_t pid, PmonMappingFunc func, gpointer data)
{
    g_autofree char *text = read_entry(pmon_process_live_folder(pid), "maps", NULL);
    gint64 wall_us = g_get_real_time();
    /* "START-END rwxp OFFSET MAJOR:MINOR INODE PATH" */
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        PmonMapping mapping = {.wall_us = wall_us};
        mapping.start = take_number(&line, 16);
        mapping.end = take_number(&line, 16);
        if (strnlen(line, 5) < 5 || line[2] != 'x')
            continue;
        line += 5;
        mapping.offset = take_number(&line, 16);
        guint major = take_number(&line, 16), minor = take_number(&line, 16);
        mapping.device = makedev(major, minor);
        mapping.inode = take_number(&line, 10);
        g_autofree char *path = pmon_mapping_path(g_strchug(line), PATH_MAX);
        mapping.path = path;
        func(&mapping, data);
    }
}

static GStrv read_words(pid_t pid, const char *name)
{
    gsize length;
    g_autofree char *text = read_entry(pmon_process_live_folder(pid), name, &length);
    if (!text)
        return NULL;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (const char *word = text; word < text + length; word += strlen(word) + 1)
        g_strv_builder_add(words, word);
    return g_strv_builder_end(words);
}

GStrv pmon_process_arguments(pid_t pid)
{
    g_auto(GStrv) words = read_words(pid, "cmdline");
    return words && *words ? g_steal_pointer(&words) : NULL;
}

GStrv pmon_process_environment(pid_t pid)
{
    return read_words(pid, "environ");
}

/* NULL for a kernel thread, and for a process that has ended. */
static char *read_command(pid_t pid)
{
    gsize length;
    g_autofree char *words = read_entry(pmon_process_live_folder(pid), "cmdline", &length);
    if (!words || !length)
        return NULL;
    length = MIN(length, MAX_COMMAND_BYTES);
    for (gsize i = 0; i < length; i++)
        words[i] = words[i] ? words[i] : ' ';
    return g_strchomp(pmon_printable_field(words, length));
}

static void listed_process_clear(gpointer data)
{
    PmonListedProcess *process = data;
    g_free(process->name);
    g_free(process->command);
    g_free(process->user);
}

GArray *pmon_listed_processes_new(void)
{
    GArray *processes = g_array_new(FALSE, TRUE, sizeof(PmonListedProcess));
    g_array_set_clear_func(processes, listed_process_clear);
    return processes;
}

char *pmon_user_name(uid_t user)
{
    struct passwd entry, *found = NULL;
    char strings[4096];
    getpwuid_r(user, &entry, strings, sizeof strings, &found);
    return found ? pmon_printable(found->pw_name) : g_strdup_printf("%u", user);
}

static double cpu_seconds(pid_t pid)
{
    clockid_t clock;
    struct timespec used;
    return clock_getcpuclockid(pid, &clock) || clock_gettime(clock, &used)
               ? NAN
               : (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

/* A name may take a directory server to find, so each is asked for once. */
static char *name_user(pid_t pid, GHashTable *names)
{
    g_autofree char *status = read_entry(pmon_proc_folder_of(pid), "status", NULL);
    const char *line = status ? strstr(status, "\nUid:") : NULL;
    if (!line)
        return g_strdup("?");
    uid_t user = g_ascii_strtoull(line + strlen("\nUid:"), NULL, 10);
    if (!g_hash_table_contains(names, GUINT_TO_POINTER(user)))
        g_hash_table_insert(names, GUINT_TO_POINTER(user), pmon_user_name(user));
    return g_strdup(g_hash_table_lookup(names, GUINT_TO_POINTER(user)));
}

GArray *pmon_list_processes(void)
{
    g_autoptr(GHashTable) users = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    GArray *processes = pmon_listed_processes_new();
    g_autoptr(GArray) pids = pmon_process_ids();
    for (guint i = pids->len; i-- > 0;) {
        pid_t pid = g_array_index(pids, pid_t, i);
        /* Whom we may not signal, we may not count either. */
        g_autofree char *name = pid != getpid() && kill(pid, 0) == 0
                                    ? read_entry(pmon_proc_folder_of(pid), "comm", NULL)
                                    : NULL;
        char *command = name ? read_command(pid) : NULL;
        if (!command)
            continue;
        PmonListedProcess process = {.pid = pid,
                                     .name = pmon_printable(g_strstrip(name)),
                                     .command = command,
                                     .user = name_user(pid, users),
                                     .cpu_s = cpu_seconds(pid)};
        g_array_append_val(processes, process);
    }
    return processes;
}
