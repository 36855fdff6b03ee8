/* Asks the namer about locations, module by module, and gives them its answers. Not thread-safe. */
#pragma once

#include "profile/locations.h"
#include "profile/namer.h"

/* One module's. It starts as zero but for the first two, which are borrowed. */
typedef struct {
    const char *module;
    PmonLocations *locations;
    PmonDebugFile *debug_file; /* or NULL; dropped if it turns out to give no lines */
    /* Questions gather while the namer has earlier ones. */
    PmonNaming *unasked;
    guint64 unasked_number, asked_number; /* of their requests; 0 for none */
    gboolean is_hopeless;
    const PmonReason *told;
} PmonInquiry;

void pmon_inquiry_clear(PmonInquiry *inquiry);

/* Names @location after @symbol, which is untrusted or NULL, as far as that can be done at once.
 * TRUE if the rest begins a new request, whose number the caller must then set. */
gboolean pmon_inquiry_name(PmonInquiry *inquiry, PmonKnownLocation *location, const char *symbol);
/* Sends what has gathered, unless an answer is still due. TRUE if it did. */
gboolean pmon_inquiry_send(PmonInquiry *inquiry, PmonNamer *namer);
/* Takes the answered @naming. Why something is missing goes to @outbox. */
void pmon_inquiry_apply(PmonInquiry *inquiry, PmonNaming *naming, PmonOutbox *outbox);
