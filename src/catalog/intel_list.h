/* One of Intel's JSON event lists. */
#pragma once

#include "model/reason.h"

#define PMON_INTEL_LIST_LIMIT (32 << 20)
/* The config of an uncore box's fixed counter. */
#define PMON_INTEL_UNCORE_FIXED 0xff

typedef struct {
    const char *name, *description;
    const char *box;     /* the kind that counts an uncore event, such as "iMC"; else NULL */
    PmonVerdict refusal; /* why it cannot be encoded, else OK */
    guint64 config, config1;
    /* Their places differ by box, so sysfs has to give them. */
    guint64 wide_umask, port_mask, fc_mask;
} PmonIntelEvent;

typedef struct {
    char *path, *file_name;
    gboolean is_experimental;
    GArray *events;      /* of PmonIntelEvent */
    GHashTable *by_name; /* lower-case name to PmonIntelEvent */
    GStringChunk *strings;
} PmonIntelList;

PmonIntelList *pmon_intel_list_parse(const char *path, const char *text, GError **error);
PmonIntelList *pmon_intel_list_load(const char *path, GError **error);
void pmon_intel_list_free(PmonIntelList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonIntelList, pmon_intel_list_free)
