/* The kernel's tools/perf/pmu-events: a folder of JSON files for each processor, and above them a
 * map file that says which. */
#pragma once

#include "host/machine.h"

#define PMON_MAP_FILE "mapfile.csv"
#define PMON_KERNEL_FOLDER_KEY "KernelFolder"
#define PMON_KERNEL_MAP_KEY "KernelMap"

/* The processor's folder that @path is, or is a file of; or NULL. */
char *pmon_kernel_folder_of(const char *path);
/* The folders for @machine's cores, if @path is the map file or a folder above the processors'.
 * Else NULL. */
GStrv pmon_kernel_folders_below(const char *path, const PmonMachine *machine);

/* One JSON text that stands alone: the folder's name, the map, and its events and metrics, with
 * what they take from the architecture's standard ones. */
char *pmon_kernel_folder_gather(const char *folder, GError **error);

/* The last part of the folder that the text of a map file gives to @type, or NULL. */
char *pmon_kernel_map_choose(const char *map, const PmonCoreType *type);
/* As perf's strcmp_cpuid_str(): an x86 pattern, or an Arm MIDR with the least revision. */
gboolean pmon_kernel_id_matches(const char *id, const PmonMachine *machine,
                                const PmonCoreType *type);
