#include "profile/address_space.h"

/* Shared between a process and the children that it forks. */
typedef struct {
    PmonMapping mapping;
    pid_t mapper;
    gboolean is_generated;
    guint32 met_by;      /* the last run whose runtime was told of it */
    PmonModule *module;  /* found at the first sample */
    gboolean is_certain; /* found through the mapper, and not a child that may have been gone */
} Region;

static void region_clear(gpointer data)
{
    Region *region = data;
    g_free(region->mapping.path);
    g_clear_pointer(&region->module, pmon_module_unref);
}

static void region_unref(gpointer region)
{
    g_rc_box_release_full(region, region_clear);
}

PmonAddressSpace pmon_address_space_new(PmonRuntime *runtime, guint *n_regions)
{
    return (PmonAddressSpace){
        .regions = g_ptr_array_new_with_free_func(region_unref),
        .n_regions = n_regions,
        .runtime = runtime,
    };
}

static void drop_regions(PmonAddressSpace *space, guint first, guint count)
{
    g_ptr_array_remove_range(space->regions, first, count);
    *space->n_regions -= count;
}

void pmon_address_space_clear(PmonAddressSpace *space)
{
    drop_regions(space, 0, space->regions->len);
}

void pmon_address_space_destroy(PmonAddressSpace *space)
{
    pmon_address_space_clear(space);
    g_ptr_array_unref(space->regions);
}

/* Takes @region. Room is made from the oldest on, since those hide nothing. */
static void keep_region(PmonAddressSpace *space, Region *region)
{
    g_ptr_array_add(space->regions, region);
    if (++*space->n_regions > PMON_MAX_MAPPINGS ||
        space->regions->len > PMON_MAX_MAPPINGS_PER_PROCESS)
        drop_regions(space, 0, 1);
}

void pmon_address_space_inherit(PmonAddressSpace *space, const PmonAddressSpace *parent)
{
    for (guint i = 0; i < parent->regions->len; i++)
        keep_region(space, g_rc_box_acquire(parent->regions->pdata[i]));
}

void pmon_address_space_map(PmonAddressSpace *space, const PmonMapping *mapping)
{
    for (guint i = space->regions->len; i-- > 0;) {
        const Region *old = space->regions->pdata[i];
        if (old->mapping.start >= mapping->start && old->mapping.end <= mapping->end)
            drop_regions(space, i, 1);
    }
    Region *region = g_rc_box_new(Region);
    *region = (Region){
        .mapping = *mapping,
        .mapper = space->runtime->pid,
        .is_generated = pmon_mapping_is_generated(mapping),
    };
    region->mapping.path = g_strdup(mapping->path);
    keep_region(space, region);
}

static PmonModule *module_of(Region *region, const PmonRuntime *runtime)
{
    if (!region->module || (!region->is_certain && runtime->pid == region->mapper)) {
        PmonModule *module =
            pmon_modules_for_mapping(runtime->modules, runtime->pid, &region->mapping);
        g_clear_pointer(&region->module, pmon_module_unref);
        region->module = module;
        region->is_certain = runtime->pid == region->mapper;
    }
    return region->module;
}

gboolean pmon_address_space_find(PmonAddressSpace *space, guint64 address, PmonMappedCode *code)
{
    PmonRuntime *runtime = space->runtime;
    for (guint i = space->regions->len; i-- > 0;) {
        Region *region = space->regions->pdata[i];
        const PmonMapping *mapping = &region->mapping;
        if (address < mapping->start || address >= mapping->end)
            continue;
        if (region->met_by != runtime->run)
            pmon_runtime_note_mapping(runtime, mapping);
        region->met_by = runtime->run;
        *code = (PmonMappedCode){
            .module = region->is_generated ? NULL : module_of(region, runtime),
            .offset = region->is_generated ? address : address - mapping->start + mapping->offset,
            .is_generated = region->is_generated,
        };
        return TRUE;
    }
    return FALSE;
}
