#include "profile/runtime.h"

#include <fcntl.h>
#include <unistd.h>

#include "host/code_files.h"

#define RETRY_US 100000

gboolean pmon_mapping_is_generated(const PmonMapping *mapping)
{
    const char *path = mapping->path;
    return !*path || g_str_equal(path, "//anon") || g_str_equal(path, "/dev/zero") ||
           g_str_equal(path, "/anon_hugepage") || g_str_equal(path, "[heap]") ||
           g_str_has_prefix(path, "[anon") || g_str_has_prefix(path, "/memfd:");
}

void pmon_runtime_note_mapping(PmonRuntime *runtime, const PmonMapping *mapping)
{
}

static void open_map(PmonRuntime *runtime)
{
    if (runtime->fd < 0)
        runtime->fd = pmon_open_jit_map(runtime->pid, runtime->owner, runtime->started_us);
    runtime->tried_us = g_get_monotonic_time();
}

PmonModule *pmon_runtime_module(PmonRuntime *runtime)
{
    if (!runtime->module)
        runtime->module = pmon_modules_jit(runtime->modules, runtime->run);
    /* Opened early, since the map may be deleted or go with its namespace. */
    if (runtime->fd < 0 && g_get_monotonic_time() - runtime->tried_us > RETRY_US)
        open_map(runtime);
    return runtime->module;
}

void pmon_runtime_refresh(PmonRuntime *runtime)
{
    if (!runtime->module)
        return;
    open_map(runtime);
    struct stat status;
    if (runtime->fd < 0 || fstat(runtime->fd, &status) || status.st_size == runtime->size_read)
        return;
    runtime->size_read = status.st_size;
    pmon_module_reload(runtime->module, fcntl(runtime->fd, F_DUPFD_CLOEXEC, 0));
}

void pmon_runtime_end(PmonRuntime *runtime)
{
    g_clear_pointer(&runtime->module, pmon_module_unref);
    if (runtime->fd >= 0)
        close(runtime->fd);
    runtime->fd = -1;
    runtime->size_read = 0;
}
