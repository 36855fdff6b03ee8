#include "profile/runtime.h"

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

static void open_map(PmonRuntime *runtime)
{
    if (runtime->fd < 0)
        runtime->fd = pmon_open_jit_map(runtime->pid, runtime->owner, runtime->started_us);
    runtime->tried_us = g_get_monotonic_time();
    runtime->has_map |= runtime->fd >= 0;
    runtime->advice =
        pmon_runtime_advise(runtime->kind, runtime->pid, runtime->flags, runtime->has_map);
}

static void recognise(const PmonMapping *mapping, gpointer data)
{
    PmonRuntime *runtime = data;
    /* Java may be a library of Python's, and then its code is the one that is generated. */
    PmonRuntimeKind kind = pmon_runtime_kind_of(mapping->path);
    if (!kind || kind == runtime->kind || (runtime->kind && kind != PMON_RUNTIME_JAVA))
        return;
    g_auto(GStrv) arguments = pmon_process_arguments(runtime->pid);
    g_auto(GStrv) environment = pmon_process_environment(runtime->pid);
    runtime->kind = kind;
    runtime->flags = pmon_runtime_flags_read(kind, runtime->pid, arguments, environment);
    runtime->lacks_frame_pointers = kind == PMON_RUNTIME_JAVA && !runtime->flags.has_frame_pointers;
    open_map(runtime);
}

void pmon_runtime_note_mapping(PmonRuntime *runtime, const PmonMapping *mapping)
{
    recognise(mapping, runtime);
    /* No sample need have fallen in the runtime itself before one falls in its code. */
    if (!runtime->has_searched && pmon_mapping_is_generated(mapping)) {
        runtime->has_searched = TRUE;
        pmon_process_mappings(runtime->pid, recognise, runtime);
    }
}

PmonOutboxLocation *pmon_runtime_locate(PmonRuntime *runtime, guint64 address, gint64 time_ns)
{
    if (!runtime->module) {
        runtime->module = pmon_modules_jit(runtime->modules, runtime->run);
        runtime->tried_us = 0;
    }
    if (!runtime->module)
        return NULL;
    /* Opened early, since the map may be deleted or go with its namespace. */
    if (runtime->fd < 0 && g_get_monotonic_time() - runtime->tried_us > RETRY_US)
        open_map(runtime);
    return pmon_generated_locate(pmon_module_generated(runtime->module), runtime->fd, address,
                                 time_ns);
}

void pmon_runtime_refresh(PmonRuntime *runtime)
{
    if (runtime->module || runtime->advice)
        open_map(runtime);
    if (runtime->module && runtime->fd >= 0)
        pmon_generated_read_map(pmon_module_generated(runtime->module), runtime->fd);
}

void pmon_runtime_end(PmonRuntime *runtime)
{
    g_clear_pointer(&runtime->module, pmon_module_unref);
    if (runtime->fd >= 0)
        close(runtime->fd);
    runtime->fd = -1;
}
