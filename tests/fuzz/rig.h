/* What the fuzz targets share. */
#pragma once

#include <stdint.h>

#include "catalog/catalog.h"

/* Deep enough that the search for a map file, two levels up, stays inside the folder. */
#define FUZZ_CONFIG "home/user/config/"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A folder that lasts as long as the process. */
const char *fuzz_folder(void);
/* Writes @name under that folder, and returns its path. */
char *fuzz_write(const char *name, const void *data, gssize size);
/* An input holds several files, each after a line "== NAME". Writes those that are in @names,
 * where NAME may leave out leading folders, and removes the rest of @names. */
void fuzz_write_files(const char *const *names, const uint8_t *data, size_t size);

/* One of tests/machines: its folder, and what is read from that once. */
const char *fuzz_machine_root(const char *name);
const PmonMachine *fuzz_machine(const char *name);
/* With FUZZ_CONFIG under the folder as the user's config folder. */
PmonCatalog *fuzz_catalog(const PmonMachine *machine);
/* Resolves @spec for core 0, and checks what the monitor relies on in a measure. */
void fuzz_resolve(PmonCatalog *catalog, const char *spec);
/* Checks that every problem reported is valid text. */
void fuzz_take_problems(PmonCatalog *catalog);
