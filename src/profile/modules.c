#include "profile/modules.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <unistd.h>

#include "host/placement.h"

typedef enum { MODULE_FILE, MODULE_VDSO, MODULE_KERNEL, MODULE_JIT } ModuleKind;

struct PmonModule {
    int users; /* the table owns it, and only a sweep frees it */
    ModuleKind kind;
    char *name;
    PmonSymbols *symbols; /* under the lock; NULL when there are none */
};

typedef struct {
    PmonModule *module;
    int fd, root; /* or -1 */
    char *path;
    struct stat status;
} Job;

struct PmonModules {
    const PmonMachine *machine;
    const PmonCpus *watched;
    GHashTable *by_key;
    PmonModule *kernel;
    guint kernel_layout;
    GThread *reader;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    GQueue jobs;
    guint64 n_queued, n_done;
    gsize symbol_bytes;
    gboolean stopping;
};

PmonModule *pmon_module_ref(PmonModule *module)
{
    if (module)
        g_atomic_int_inc(&module->users);
    return module;
}

void pmon_module_unref(PmonModule *module)
{
    if (module)
        g_atomic_int_add(&module->users, -1);
}

const char *pmon_module_name(const PmonModule *module)
{
    return module->name;
}

static void module_free(gpointer data)
{
    PmonModule *module = data;
    g_clear_pointer(&module->symbols, pmon_symbols_free);
    g_free(module->name);
    g_free(module);
}

static void job_free(gpointer data)
{
    Job *job = data;
    if (job->fd >= 0)
        close(job->fd);
    if (job->root >= 0)
        close(job->root);
    pmon_module_unref(job->module);
    g_free(job->path);
    g_free(job);
}

static PmonSymbols *read_file(const Job *job)
{
    g_autofree char *root = job->root < 0 ? NULL : g_strdup_printf("/proc/self/fd/%d", job->root);
    g_autoptr(PmonSymbols) symbols = pmon_symbols_read_elf(job->fd, job->path, root);
    struct stat after;
    gboolean rewritten = fstat(job->fd, &after) || after.st_size != job->status.st_size ||
                         after.st_mtim.tv_sec != job->status.st_mtim.tv_sec ||
                         after.st_mtim.tv_nsec != job->status.st_mtim.tv_nsec;
    return rewritten ? NULL : g_steal_pointer(&symbols);
}

static PmonSymbols *read_symbols(const Job *job)
{
    switch (job->module->kind) {
    case MODULE_VDSO:
        return pmon_symbols_read_vdso();
    case MODULE_KERNEL:
        return pmon_symbols_read_kallsyms(job->fd);
    case MODULE_JIT:
        return pmon_symbols_read_jit(job->fd);
    default:
        return read_file(job);
    }
}

/* Takes @symbols. The caller holds the lock. */
static void set_symbols(PmonModules *modules, PmonModule *module, PmonSymbols *symbols)
{
    if (module->symbols)
        modules->symbol_bytes -= pmon_symbols_bytes(module->symbols);
    g_clear_pointer(&module->symbols, pmon_symbols_free);
    if (!symbols)
        return;
    if (modules->symbol_bytes + pmon_symbols_bytes(symbols) > PMON_MAX_SYMBOL_BYTES) {
        pmon_symbols_free(symbols);
        return;
    }
    modules->symbol_bytes += pmon_symbols_bytes(symbols);
    module->symbols = symbols;
}

static gpointer run_reader(gpointer data)
{
    PmonModules *modules = data;
    pmon_placement_avoid(modules->machine, modules->watched, -1);
    pthread_mutex_lock(&modules->lock);
    while (!modules->stopping) {
        Job *job = g_queue_pop_head(&modules->jobs);
        if (!job) {
            pthread_cond_wait(&modules->changed, &modules->lock);
            continue;
        }
        pthread_mutex_unlock(&modules->lock);
        PmonSymbols *symbols = read_symbols(job);
        pthread_mutex_lock(&modules->lock);
        set_symbols(modules, job->module, symbols);
        job_free(job);
        modules->n_done++;
        pthread_cond_broadcast(&modules->changed);
    }
    pthread_mutex_unlock(&modules->lock);
    return NULL;
}

static void queue(PmonModules *modules, Job job)
{
    pmon_module_ref(job.module);
    pthread_mutex_lock(&modules->lock);
    g_queue_push_tail(&modules->jobs, g_memdup2(&job, sizeof job));
    modules->n_queued++;
    pthread_cond_broadcast(&modules->changed);
    pthread_mutex_unlock(&modules->lock);
}

PmonModules *pmon_modules_new(const PmonMachine *machine, const PmonCpus *watched)
{
    PmonModules *modules = g_new(PmonModules, 1);
    *modules = (PmonModules){
        .machine = machine,
        .watched = watched,
        .by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, module_free),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
    };
    modules->reader = g_thread_new("pmon-symbols", run_reader, modules);
    return modules;
}

void pmon_modules_free(PmonModules *modules)
{
    pthread_mutex_lock(&modules->lock);
    modules->stopping = TRUE;
    pthread_cond_broadcast(&modules->changed);
    pthread_mutex_unlock(&modules->lock);
    g_thread_join(modules->reader);
    g_queue_clear_full(&modules->jobs, job_free);
    g_hash_table_unref(modules->by_key);
    g_free(modules);
}

/* TRUE if the module had to be made. */
static gboolean obtain(PmonModules *modules, const char *key, ModuleKind kind, const char *name,
                       PmonModule **module)
{
    *module = g_hash_table_lookup(modules->by_key, key);
    if (*module || g_hash_table_size(modules->by_key) >= PMON_MAX_MODULES)
        return FALSE;
    *module = g_new(PmonModule, 1);
    **module = (PmonModule){.kind = kind, .name = pmon_printable(name)};
    g_hash_table_insert(modules->by_key, g_strdup(key), *module);
    return TRUE;
}

/* A hash of the names and addresses of the loaded kernel modules. */
static guint read_kernel_layout(void)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/proc/modules", &text, NULL, NULL))
        return 0;
    guint hash = 0;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (GStrv line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, " ", -1);
        if (g_strv_length(fields) >= 6)
            hash = hash * 31 + g_str_hash(fields[0]) + g_str_hash(fields[5]);
    }
    return hash;
}

PmonModule *pmon_modules_kernel(PmonModules *modules)
{
    if (!modules->kernel) {
        modules->kernel_layout = read_kernel_layout();
        g_autofree char *key = g_strdup_printf("kernel %u", modules->kernel_layout);
        if (obtain(modules, key, MODULE_KERNEL, "[kernel]", &modules->kernel))
            queue(modules, (Job){modules->kernel, pmon_open_regular("/proc/kallsyms"), -1});
        pmon_module_ref(modules->kernel);
    }
    return modules->kernel;
}

PmonModule *pmon_modules_for_mapping(PmonModules *modules, pid_t pid, const PmonMapping *mapping)
{
    PmonModule *module;
    /* A 32-bit process has another vDSO than a 64-bit one. */
    if (g_str_equal(mapping->path, "[vdso]") &&
        (mapping->start > G_MAXUINT32) == (sizeof(void *) == 8)) {
        if (obtain(modules, "vdso", MODULE_VDSO, mapping->path, &module))
            queue(modules, (Job){module, -1, -1});
        return module;
    }
    g_autofree char *name = g_path_get_basename(mapping->path);
    struct stat status;
    int fd = mapping->inode ? pmon_open_mapped(pid, mapping, &status) : -1;
    if (fd < 0) {
        g_autofree char *key = g_strconcat("missing ", name, NULL);
        obtain(modules, key, MODULE_FILE, name, &module);
        return module;
    }
    g_autofree char *key = g_strdup_printf(
        "file %ju %ju %jd.%ld %s", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino,
        (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec, name);
    if (obtain(modules, key, MODULE_FILE, name, &module)) {
        g_autofree char *root = g_strdup_printf("/proc/%d/root", pid);
        queue(modules,
              (Job){module, fd, open(root, O_PATH | O_CLOEXEC), g_strdup(mapping->path), status});
    } else {
        close(fd);
    }
    return module;
}

PmonModule *pmon_modules_jit(PmonModules *modules, guint64 serial)
{
    PmonModule *module;
    g_autofree char *key = g_strdup_printf("jit %" G_GUINT64_FORMAT, serial);
    obtain(modules, key, MODULE_JIT, "[jit]", &module);
    return module;
}

void pmon_modules_reload(PmonModules *modules, PmonModule *module, int fd)
{
    queue(modules, (Job){module, fd, -1});
}

static gboolean release_unused(gpointer key, gpointer value, gpointer modules)
{
    PmonModule *module = value;
    if (g_atomic_int_get(&module->users))
        return FALSE;
    set_symbols(modules, module, NULL);
    return TRUE;
}

void pmon_modules_sweep(PmonModules *modules)
{
    if (modules->kernel && read_kernel_layout() != modules->kernel_layout)
        g_clear_pointer(&modules->kernel, pmon_module_unref);
    pthread_mutex_lock(&modules->lock);
    g_hash_table_foreach_remove(modules->by_key, release_unused, modules);
    pthread_mutex_unlock(&modules->lock);
}

void pmon_modules_wait(PmonModules *modules)
{
    pthread_mutex_lock(&modules->lock);
    for (guint64 last = modules->n_queued; modules->n_done < last;)
        pthread_cond_wait(&modules->changed, &modules->lock);
    pthread_mutex_unlock(&modules->lock);
}

char *pmon_modules_describe(PmonModules *modules, const PmonModule *module, guint64 offset)
{
    pthread_mutex_lock(&modules->lock);
    char *name = module->symbols ? pmon_symbols_name(module->symbols, offset) : NULL;
    pthread_mutex_unlock(&modules->lock);
    if (name)
        return name;
    /* The kernel's addresses are secret from those who may not read its symbols. */
    if (module->kind == MODULE_KERNEL)
        return g_strdup(module->name);
    return g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", module->name, offset);
}
