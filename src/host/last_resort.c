#include "host/last_resort.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "host/own_threads.h"
#include "host/resources.h"
#include "model/printable.h"

#define LEAST_MEMORY (1 << 20)

static char no_memory_message[512];

G_GNUC_NORETURN static void exit_without_memory(void)
{
    G_GNUC_UNUSED gssize written =
        write(STDERR_FILENO, no_memory_message, strlen(no_memory_message));
    _exit(EXIT_FAILURE);
}

/* GLib tells what it lacks only in words, which it does not translate. */
static void on_fatal_message(const char *domain, GLogLevelFlags level, const char *message,
                             gpointer unused)
{
    if (strstr(message, "failed to allocate"))
        exit_without_memory();
    if (g_str_has_prefix(message, "creating thread")) {
        pmon_say("%s", pmon_reason_text(pmon_threads_explain().reason));
        _exit(EXIT_FAILURE);
    }
    if (g_str_has_prefix(message, "Creating pipes")) {
        int cause = strstr(message, g_strerror(ENFILE)) ? ENFILE : EMFILE;
        pmon_say("%s", pmon_reason_text(pmon_resources_explain(cause).reason));
        _exit(EXIT_FAILURE);
    }
    g_log_default_handler(domain, level, message, NULL);
}

/* With no memory at all, GLib cannot even put its message together. */
static void on_crash(int number)
{
    if (!pmon_resources_has_memory(LEAST_MEMORY))
        exit_without_memory();
    raise(number);
}

static gboolean is_limited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

void pmon_last_resort_install(void)
{
    g_snprintf(no_memory_message, sizeof no_memory_message, "%s: %s\n",
               program_invocation_short_name,
               pmon_reason_text(pmon_verdict(PMON_REASON_NO_MEMORY).reason));
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_fatal_message, NULL);
    if (!is_limited(RLIMIT_AS) && !is_limited(RLIMIT_DATA))
        return;
    /* Each thread's own arena would take 64 MiB of the address space. */
    mallopt(M_ARENA_MAX, 1);
    const struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_RESETHAND};
    sigaction(SIGABRT, &action, NULL);
    sigaction(SIGTRAP, &action, NULL);
    sigaction(SIGSEGV, &action, NULL);
}
