/* Host, machine and catalog: what counting needs, and reading a file does not. */
#pragma once

#include "catalog/catalog.h"

typedef struct {
    PmonHost *host;
    PmonMachine *machine;
    PmonCatalog *catalog;
} PmonContext;

typedef struct {
    const char *sysroot;      /* NULL for this machine */
    char *const *event_lists; /* paths of vendors' lists; may be NULL */
    PmonKernel *kernel;       /* NULL for the real one */
    gboolean is_guest; /* in a library's caller, whose limits and affinity stay as they are */
} PmonContextOptions;

PmonContext *pmon_context_new(const PmonContextOptions *options, GError **error);
void pmon_context_free(PmonContext *context);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonContext, pmon_context_free)
