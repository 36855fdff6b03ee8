#include "profile/modules.h"

#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "host/code_files.h"

/* What malloc and a hash table add to a location and its name. */
#define OVERHEAD_BYTES 48

typedef struct {
    guint64 offset; /* first, so that the location is its own key */
    PmonOutboxLocation named;
} Location;

struct PmonModule {
    PmonModules *modules;
    PmonCodeKind kind;
    char *key, *name;
    PmonSymbols *symbols; /* NULL while there are none */
    guint n_awaited;
    PmonUnwindTable *unwind_table;
    GHashTable *locations;
    gsize location_bytes;
};

struct PmonModules {
    PmonLoader *loader;
    PmonOutbox *outbox;
    GHashTable *by_key; /* holds no references */
    GHashTable *cached; /* holds one, since a program that has ended may well run again */
    GQueue awaiting;    /* holds one for each request, in their order */
    guint64 n_answered;
    PmonModule *kernel;
    guint kernel_layout;
    guint32 last_location;
    gboolean reads_unwind_tables;
    gsize unwind_bytes;
    gsize symbol_bytes, location_bytes;
};

static void location_free(gpointer data)
{
    Location *location = data;
    g_free((char *)location->named.value.function);
    g_free(location);
}

static void forget_locations(PmonModule *module)
{
    g_hash_table_remove_all(module->locations);
    module->modules->location_bytes -= module->location_bytes;
    module->location_bytes = 0;
}

/* Takes @symbols, which may be NULL. */
static void set_symbols(PmonModule *module, PmonSymbols *symbols)
{
    PmonModules *modules = module->modules;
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

/* Takes @table, which may be NULL. */
static void set_unwind_table(PmonModule *module, PmonUnwindTable *table)
{
    gsize *bytes = &module->modules->unwind_bytes;
    *bytes -= module->unwind_table ? pmon_unwind_table_bytes(module->unwind_table) : 0;
    g_clear_pointer(&module->unwind_table, pmon_unwind_table_free);
    if (table && *bytes + pmon_unwind_table_bytes(table) > PMON_MAX_UNWIND_BYTES)
        g_clear_pointer(&table, pmon_unwind_table_free);
    *bytes += table ? pmon_unwind_table_bytes(table) : 0;
    module->unwind_table = table;
}

PmonUnwindTable *pmon_module_unwind_table(const PmonModule *module)
{
    return module ? module->unwind_table : NULL;
}

void pmon_modules_read_unwind_tables(PmonModules *modules)
{
    modules->reads_unwind_tables = TRUE;
}

static void module_clear(gpointer data)
{
    PmonModule *module = data;
    g_hash_table_remove(module->modules->by_key, module->key);
    set_symbols(module, NULL);
    set_unwind_table(module, NULL);
    forget_locations(module);
    g_hash_table_unref(module->locations);
    g_free(module->key);
    g_free(module->name);
}

void pmon_module_unref(PmonModule *module)
{
    g_rc_box_release_full(module, module_clear);
}

PmonModules *pmon_modules_new(PmonLoader *loader, PmonOutbox *outbox)
{
    PmonModules *modules = g_new(PmonModules, 1);
    *modules = (PmonModules){
        .loader = loader,
        .outbox = outbox,
        .by_key = g_hash_table_new(g_str_hash, g_str_equal),
        .cached = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)pmon_module_unref, NULL),
    };
    return modules;
}

void pmon_modules_free(PmonModules *modules)
{
    g_clear_pointer(&modules->kernel, pmon_module_unref);
    g_queue_clear_full(&modules->awaiting, (GDestroyNotify)pmon_module_unref);
    g_hash_table_unref(modules->cached);
    g_hash_table_unref(modules->by_key);
    g_free(modules);
}

/* Sets @module to a new reference or NULL. TRUE if the module had to be made. */
static gboolean obtain(PmonModules *modules, const char *key, PmonCodeKind kind, const char *name,
                       PmonModule **module)
{
    PmonModule *known = g_hash_table_lookup(modules->by_key, key);
    if (!known && g_hash_table_size(modules->by_key) >= PMON_MAX_MODULES) {
        *module = NULL;
        return FALSE;
    }
    *module = known ? g_rc_box_acquire(known) : g_rc_box_new(PmonModule);
    if (!known) {
        **module = (PmonModule){
            .modules = modules,
            .kind = kind,
            .key = g_strdup(key),
            .name = pmon_name_for_samples(name),
            .locations = g_hash_table_new_full(g_int64_hash, g_int64_equal, location_free, NULL),
        };
        g_hash_table_insert(modules->by_key, (*module)->key, *module);
    }
    if (kind != PMON_CODE_JIT && !g_hash_table_contains(modules->cached, *module))
        g_hash_table_add(modules->cached, g_rc_box_acquire(*module));
    return !known;
}

static void request(PmonModule *module, PmonSymbolSource source)
{
    source.kind = module->kind;
    module->n_awaited++;
    g_queue_push_tail(&module->modules->awaiting, g_rc_box_acquire(module));
    pmon_loader_request(module->modules->loader, source);
}

void pmon_module_reload(PmonModule *module, int fd)
{
    request(module, (PmonSymbolSource){.fd = fd, .root = -1});
}

PmonModule *pmon_modules_kernel(PmonModules *modules)
{
    if (!modules->kernel) {
        modules->kernel_layout = pmon_kernel_layout();
        g_autofree char *key = g_strdup_printf("kernel %u", modules->kernel_layout);
        if (obtain(modules, key, PMON_CODE_KERNEL, "[kernel]", &modules->kernel))
            pmon_module_reload(modules->kernel, pmon_open_kernel_symbols());
    }
    return modules->kernel;
}

PmonModule *pmon_modules_for_mapping(PmonModules *modules, pid_t pid, const PmonMapping *mapping)
{
    PmonModule *module;
    /* A 32-bit process has another vDSO than a 64-bit one. */
    if (g_str_equal(mapping->path, "[vdso]") &&
        (mapping->start > G_MAXUINT32) == (sizeof(void *) == 8)) {
        if (!obtain(modules, "vdso", PMON_CODE_VDSO, mapping->path, &module))
            return module;
        if (modules->reads_unwind_tables)
            set_unwind_table(module, pmon_unwind_table_read_vdso());
        request(module, (PmonSymbolSource){.fd = -1, .root = -1});
        return module;
    }
    g_autofree char *name = g_path_get_basename(mapping->path);
    struct stat status;
    int fd = mapping->inode ? pmon_open_mapped(pid, mapping, &status) : -1;
    if (fd < 0) {
        g_autofree char *key = g_strconcat("missing ", name, NULL);
        obtain(modules, key, PMON_CODE_FILE, name, &module);
        return module;
    }
    g_autofree char *key = g_strdup_printf(
        "file %ju %ju %jd.%ld %s", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino,
        (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec, name);
    if (obtain(modules, key, PMON_CODE_FILE, name, &module)) {
        if (modules->reads_unwind_tables)
            set_unwind_table(module, pmon_unwind_table_read(fd));
        request(module, (PmonSymbolSource){.fd = fd,
                                           .root = pmon_open_process_root(pid),
                                           .path = g_strdup(mapping->path),
                                           .status = status});
    } else {
        close(fd);
    }
    return module;
}

PmonModule *pmon_modules_jit(PmonModules *modules, guint32 run)
{
    PmonModule *module;
    g_autofree char *key = g_strdup_printf("jit %u", run);
    obtain(modules, key, PMON_CODE_JIT, "[jit]", &module);
    return module;
}

static void account(PmonModule *module, gssize bytes)
{
    module->location_bytes += bytes;
    module->modules->location_bytes += bytes;
}

/* TRUE if the name has changed. */
static gboolean name_location(PmonModule *module, Location *location)
{
    const char **function = &location->named.value.function;
    g_autofree char *name =
        module->symbols ? pmon_symbols_name(module->symbols, location->offset) : NULL;
    /* The kernel's addresses are secret from those who may not read its symbols. */
    if (!name && module->kind == PMON_CODE_KERNEL)
        name = g_strdup(module->name);
    if (!g_strcmp0(name, *function))
        return FALSE;
    account(module, (name ? strlen(name) : 0) - (*function ? strlen(*function) : 0));
    g_free((char *)*function);
    *function = g_steal_pointer(&name);
    return TRUE;
}

PmonOutboxLocation *pmon_module_locate(PmonModule *module, guint64 offset)
{
    if (!module)
        return NULL;
    Location *location = g_hash_table_lookup(module->locations, &offset);
    if (!location) {
        location = g_new(Location, 1);
        *location = (Location){
            .offset = offset,
            .named.value = {.id = ++module->modules->last_location,
                            .offset = module->kind == PMON_CODE_KERNEL ? 0 : offset,
                            .module = module->name},
        };
        account(module, sizeof *location + OVERHEAD_BYTES);
        name_location(module, location);
        g_hash_table_add(module->locations, location);
    }
    return &location->named;
}

PmonOutboxLocation *pmon_modules_kernel_function(PmonModules *modules, const char *name)
{
    /* The cache keeps the module. Its symbols are these functions, each at a made-up address. */
    PmonModule *module;
    obtain(modules, "kernel by name", PMON_CODE_KERNEL, PMON_KERNEL_MODULE, &module);
    if (!module)
        return NULL;
    guint64 address = g_quark_from_string(name);
    if (!g_hash_table_contains(module->locations, &address)) {
        PmonSymbols *symbols = pmon_symbols_new();
        pmon_symbols_add(symbols, address, 1, name, 0);
        pmon_symbols_seal(symbols, FALSE);
        set_symbols(module, symbols);
    }
    PmonOutboxLocation *location = pmon_module_locate(module, address);
    pmon_module_unref(module);
    return location;
}

guint64 pmon_modules_requests(const PmonModules *modules)
{
    return modules->n_answered + modules->awaiting.length;
}

static void rename_location(gpointer location, gpointer value, gpointer data)
{
    PmonModule *module = data;
    if (name_location(module, location))
        pmon_outbox_rename(module->modules->outbox, &((Location *)location)->named);
}

guint64 pmon_modules_apply_symbols(PmonModules *modules)
{
    for (PmonSymbols *symbols; pmon_loader_collect(modules->loader, &symbols);) {
        PmonModule *module = g_queue_pop_head(&modules->awaiting);
        set_symbols(module, symbols);
        g_hash_table_foreach(module->locations, rename_location, module);
        module->n_awaited--;
        modules->n_answered++;
        pmon_module_unref(module);
    }
    return modules->n_answered;
}

gboolean pmon_modules_are_crowded(const PmonModules *modules)
{
    return modules->location_bytes > PMON_MAX_LOCATION_BYTES;
}

static void forget_if_named(gpointer key, gpointer module, gpointer data)
{
    if (!((PmonModule *)module)->n_awaited)
        forget_locations(module);
}

void pmon_modules_forget_locations(PmonModules *modules)
{
    g_hash_table_foreach(modules->by_key, forget_if_named, NULL);
}

void pmon_modules_sweep(PmonModules *modules)
{
    if (modules->kernel && pmon_kernel_layout() != modules->kernel_layout)
        g_clear_pointer(&modules->kernel, pmon_module_unref);
    if (g_hash_table_size(modules->by_key) > PMON_MAX_MODULES / 2 ||
        modules->symbol_bytes > PMON_MAX_SYMBOL_BYTES / 2 ||
        modules->unwind_bytes > PMON_MAX_UNWIND_BYTES / 2)
        g_hash_table_remove_all(modules->cached);
}
