#include "profile/modules.h"

#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "host/code_files.h"
#include "profile/inquiries.h"

struct PmonModule {
    PmonModules *modules;
    PmonCodeKind kind;
    char *key, *name;
    PmonSymbols *symbols;    /* NULL while there are none */
    guint64 symbols_request; /* its number while they are awaited, else 0 */
    PmonLocations *locations;
    PmonInquiry inquiry;
    PmonGenerated *generated;
    PmonUnwindTable *unwind_table;
};

struct PmonModules {
    PmonLoader *loader;
    PmonNamer *namer;
    PmonLocationPool pool;
    GHashTable *by_key; /* holds no references */
    GHashTable *cached; /* holds one, since a program that has ended may well run again */
    /* These hold one too: in the order of the loader's requests, of the namer's, and in any. */
    GQueue awaiting, asked, unasked;
    guint64 n_requests;
    PmonModule *kernel;
    guint kernel_layout, n_debug_files;
    gboolean reads_unwind_tables;
    gsize symbol_bytes, map_bytes, unwind_bytes;
};

/* Takes what is in @loaded. */
static void keep_loaded(PmonModule *module, PmonLoaded loaded)
{
    PmonModules *modules = module->modules;
    if (loaded.symbols &&
        modules->symbol_bytes + pmon_symbols_bytes(loaded.symbols) > PMON_MAX_SYMBOL_BYTES)
        g_clear_pointer(&loaded.symbols, pmon_symbols_free);
    if (modules->n_debug_files >= PMON_MAX_DEBUG_FILES)
        g_clear_pointer(&loaded.debug_file, pmon_debug_file_unref);
    module->symbols = loaded.symbols;
    module->inquiry.debug_file = loaded.debug_file;
    modules->symbol_bytes += loaded.symbols ? pmon_symbols_bytes(loaded.symbols) : 0;
    modules->n_debug_files += loaded.debug_file != NULL;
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

PmonGenerated *pmon_module_generated(const PmonModule *module)
{
    return module->generated;
}

void pmon_modules_read_unwind_tables(PmonModules *modules)
{
    modules->reads_unwind_tables = TRUE;
}

static void module_clear(gpointer data)
{
    PmonModule *module = data;
    PmonModules *modules = module->modules;
    g_hash_table_remove(modules->by_key, module->key);
    if (module->symbols)
        modules->symbol_bytes -= pmon_symbols_bytes(module->symbols);
    modules->n_debug_files -= module->inquiry.debug_file != NULL;
    g_clear_pointer(&module->symbols, pmon_symbols_free);
    g_clear_pointer(&module->generated, pmon_generated_free);
    set_unwind_table(module, NULL);
    pmon_inquiry_clear(&module->inquiry);
    pmon_locations_free(module->locations);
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
        .namer = pmon_loader_new_namer(loader),
        .pool.outbox = outbox,
        .by_key = g_hash_table_new(g_str_hash, g_str_equal),
        .cached = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)pmon_module_unref, NULL),
    };
    return modules;
}

void pmon_modules_free(PmonModules *modules)
{
    pmon_namer_free(modules->namer);
    g_clear_pointer(&modules->kernel, pmon_module_unref);
    g_queue_clear_full(&modules->awaiting, (GDestroyNotify)pmon_module_unref);
    g_queue_clear_full(&modules->asked, (GDestroyNotify)pmon_module_unref);
    g_queue_clear_full(&modules->unasked, (GDestroyNotify)pmon_module_unref);
    g_hash_table_unref(modules->cached);
    g_hash_table_unref(modules->by_key);
    g_free(modules);
}

static void name_after(PmonKnownLocation *location, const char *symbol, gpointer data)
{
    PmonModule *module = data;
    /* The kernel's addresses are secret from those who may not read its symbols. */
    if (module->kind == PMON_CODE_KERNEL) {
        location->named.value.offset = 0;
        symbol = symbol ? symbol : module->name;
    }
    if (!pmon_inquiry_name(&module->inquiry, location, symbol))
        return;
    /* Whoever waits for a module's symbols also waits for the lines that they lead to. */
    module->inquiry.unasked_number =
        module->symbols_request ? module->symbols_request : ++module->modules->n_requests;
    g_queue_push_tail(&module->modules->unasked, g_rc_box_acquire(module));
}

static PmonModule *module_new(PmonModules *modules, const char *key, PmonCodeKind kind,
                              const char *name)
{
    PmonModule *module = g_rc_box_new(PmonModule);
    *module = (PmonModule){
        .modules = modules,
        .kind = kind,
        .key = g_strdup(key),
        .name = pmon_name_for_samples(name),
    };
    module->locations = pmon_locations_new(&modules->pool, module->name);
    module->inquiry = (PmonInquiry){module->name, module->locations};
    if (kind == PMON_CODE_JIT)
        module->generated =
            pmon_generated_new(module->locations, &modules->map_bytes, name_after, module);
    g_hash_table_insert(modules->by_key, module->key, module);
    return module;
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
    *module = known ? g_rc_box_acquire(known) : module_new(modules, key, kind, name);
    if (kind != PMON_CODE_JIT && !g_hash_table_contains(modules->cached, *module))
        g_hash_table_add(modules->cached, g_rc_box_acquire(*module));
    return !known;
}

static void request(PmonModule *module, PmonSymbolSource source)
{
    source.kind = module->kind;
    module->symbols_request = ++module->modules->n_requests;
    g_queue_push_tail(&module->modules->awaiting, g_rc_box_acquire(module));
    pmon_loader_request(module->modules->loader, source);
}

PmonModule *pmon_modules_kernel(PmonModules *modules)
{
    if (!modules->kernel) {
        modules->kernel_layout = pmon_kernel_layout();
        g_autofree char *key = g_strdup_printf("kernel %u", modules->kernel_layout);
        if (obtain(modules, key, PMON_CODE_KERNEL, PMON_KERNEL_MODULE, &modules->kernel))
            request(modules->kernel,
                    (PmonSymbolSource){.fd = pmon_open_kernel_symbols(), .root = -1});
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

/* In stripped code, an unwind table still tells which addresses belong together. */
static char *name_without_symbol(const PmonModule *module, guint64 offset)
{
    PmonUnwindTable *table = module->unwind_table;
    guint64 start;
    if (!table || !pmon_unwind_table_function(table, offset, &start))
        return NULL;
    return pmon_unwind_table_rule(table, offset)->is_signal_frame
               ? g_strdup("[signal]")
               : g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", module->name, start);
}

static void name_location(PmonKnownLocation *location, gpointer data)
{
    PmonModule *module = data;
    const char *symbol =
        module->symbols ? pmon_symbols_name(module->symbols, location->offset) : NULL;
    g_autofree char *made_up = symbol ? NULL : name_without_symbol(module, location->offset);
    name_after(location, symbol ? symbol : made_up, module);
}

PmonOutboxLocation *pmon_module_locate(PmonModule *module, guint64 offset)
{
    if (!module)
        return NULL;
    PmonKnownLocation *location;
    if (pmon_locations_obtain(module->locations, offset, NULL, &location))
        name_location(location, module);
    return &location->named;
}

PmonOutboxLocation *pmon_modules_kernel_function(PmonModules *modules, const char *name)
{
    /* The cache keeps the module. Each of these functions is at a made-up address. */
    PmonModule *module;
    obtain(modules, "kernel by name", PMON_CODE_KERNEL, PMON_KERNEL_MODULE, &module);
    if (!module)
        return NULL;
    PmonKnownLocation *location;
    if (pmon_locations_obtain(module->locations, g_quark_from_string(name), NULL, &location))
        name_after(location, name, module);
    pmon_module_unref(module);
    return &location->named;
}

guint64 pmon_modules_requests(const PmonModules *modules)
{
    return modules->n_requests;
}

static void apply_answers(PmonModules *modules)
{
    for (PmonLoaded loaded; pmon_loader_collect(modules->loader, &loaded);) {
        PmonModule *module = g_queue_pop_head(&modules->awaiting);
        keep_loaded(module, loaded);
        pmon_locations_foreach(module->locations, name_location, module);
        module->symbols_request = 0;
        pmon_module_unref(module);
    }
    for (PmonNaming *naming; (naming = pmon_namer_collect(modules->namer));) {
        PmonModule *module = g_queue_pop_head(&modules->asked);
        modules->n_debug_files -= module->inquiry.debug_file && naming->no_lines.reason;
        pmon_inquiry_apply(&module->inquiry, naming, modules->pool.outbox);
        pmon_module_unref(module);
    }
}

guint64 pmon_modules_apply_symbols(PmonModules *modules)
{
    apply_answers(modules);
    for (guint left = modules->unasked.length; left > 0; left--) {
        PmonModule *module = g_queue_pop_head(&modules->unasked);
        gboolean is_sent = pmon_inquiry_send(&module->inquiry, modules->namer);
        g_queue_push_tail(is_sent ? &modules->asked : &modules->unasked, module);
    }
    /* A module with questions that wait has an earlier request with the namer. */
    const PmonModule *loading = g_queue_peek_head(&modules->awaiting);
    guint64 first_open = loading ? loading->symbols_request : modules->n_requests + 1;
    for (const GList *link = modules->asked.head; link; link = link->next)
        first_open = MIN(first_open, ((const PmonModule *)link->data)->inquiry.asked_number);
    return first_open - 1;
}

gboolean pmon_modules_are_crowded(const PmonModules *modules)
{
    return modules->pool.bytes > PMON_MAX_LOCATION_BYTES;
}

static void forget_if_named(gpointer key, gpointer value, gpointer data)
{
    PmonModule *module = value;
    if (!module->symbols_request)
        pmon_locations_forget(module->locations);
}

void pmon_modules_forget_locations(PmonModules *modules)
{
    g_hash_table_foreach(modules->by_key, forget_if_named, NULL);
}

static gboolean is_unsampled(gpointer module, gpointer value, gpointer data)
{
    return pmon_locations_are_empty(((PmonModule *)module)->locations);
}

static void shed_module(gpointer key, gpointer value, gpointer data)
{
    PmonModule *module = value;
    if (module->unwind_table)
        pmon_unwind_table_forget_rules(module->unwind_table);
    if (module->kind != PMON_CODE_JIT)
        forget_if_named(key, module, data);
}

void pmon_modules_shed(PmonModules *modules)
{
    g_hash_table_foreach_remove(modules->cached, is_unsampled, NULL);
    g_hash_table_foreach(modules->by_key, shed_module, NULL);
}

/* An open file keeps its room on the disk. */
static gboolean holds_deleted_file(gpointer module, gpointer value, gpointer data)
{
    const PmonDebugFile *file = ((PmonModule *)module)->inquiry.debug_file;
    struct stat status;
    return file && !fstat(file->fd, &status) && !status.st_nlink;
}

void pmon_modules_sweep(PmonModules *modules)
{
    if (modules->kernel && pmon_kernel_layout() != modules->kernel_layout)
        g_clear_pointer(&modules->kernel, pmon_module_unref);
    g_hash_table_foreach_remove(modules->cached, holds_deleted_file, NULL);
    if (g_hash_table_size(modules->by_key) > PMON_MAX_MODULES / 2 ||
        modules->n_debug_files > PMON_MAX_DEBUG_FILES / 2 ||
        modules->symbol_bytes > PMON_MAX_SYMBOL_BYTES / 2 ||
        modules->unwind_bytes > PMON_MAX_UNWIND_BYTES / 2)
        g_hash_table_remove_all(modules->cached);
}
