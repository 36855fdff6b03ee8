/* One event of Intel's lists, or of the kernel's. */
#pragma once

#include <json-glib/json-glib.h>

#include "model/reason.h"

/* The config of an uncore box's fixed counter. */
#define PMON_INTEL_UNCORE_FIXED 0xff

typedef struct {
    const char *name, *description;
    const char *core_pmu; /* on a hybrid, the one that it is for; else NULL */
    /* As Intel's processors take it. */
    const char *box;     /* the kind that counts an uncore event, such as "iMC"; else NULL */
    PmonVerdict refusal; /* why it cannot be encoded, else OK */
    guint64 config, config1;
    /* Their places differ by box, so sysfs has to give them. */
    guint64 wide_umask, port_mask, fc_mask;
    const char *filter; /* the kernel's further terms, "filter_opc=0x182"; or NULL */
    /* As others take it, "amd_l3/event=0x4,umask=0x1/"; NULL unless it is the kernel's. */
    const char *spec;
} PmonListedEvent;

/* FALSE if @object is no event. Its texts go into @strings. */
gboolean pmon_listed_event_read(JsonObject *object, gboolean is_kernels, GStringChunk *strings,
                                PmonListedEvent *event);
/* The type of core that the Unit of one of the kernel's objects names, or NULL. Interned. */
const char *pmon_listed_core_pmu(JsonObject *object);
