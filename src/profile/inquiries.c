#include "profile/inquiries.h"

#include "profile/demangle.h"

void pmon_inquiry_clear(PmonInquiry *inquiry)
{
    g_clear_pointer(&inquiry->unasked, pmon_naming_free);
    g_clear_pointer(&inquiry->debug_file, pmon_debug_file_unref);
}

gboolean pmon_inquiry_name(PmonInquiry *inquiry, PmonKnownLocation *location, const char *symbol)
{
    gboolean is_mangled = symbol && pmon_is_mangled(symbol) && !inquiry->is_hopeless;
    if (!is_mangled)
        pmon_locations_name(inquiry->locations, location, symbol, NULL, 0);
    if (!is_mangled && !inquiry->debug_file)
        return FALSE;
    gboolean is_first = !inquiry->unasked;
    if (is_first)
        inquiry->unasked = pmon_naming_new();
    pmon_naming_add(inquiry->unasked, location, location->offset, is_mangled ? symbol : NULL);
    location->is_awaited = TRUE;
    return is_first;
}

gboolean pmon_inquiry_send(PmonInquiry *inquiry, PmonNamer *namer)
{
    if (inquiry->asked_number || !inquiry->unasked)
        return FALSE;
    inquiry->asked_number = inquiry->unasked_number;
    inquiry->unasked_number = 0;
    if (inquiry->debug_file)
        inquiry->unasked->file = pmon_debug_file_ref(inquiry->debug_file);
    pmon_namer_request(namer, g_steal_pointer(&inquiry->unasked));
    return TRUE;
}

static void tell(PmonInquiry *inquiry, PmonReasonCode code, PmonVerdict cause, PmonOutbox *outbox)
{
    if (!cause.reason || cause.reason == inquiry->told)
        return;
    inquiry->told = cause.reason;
    const PmonReason *reason = pmon_verdict_within(code, inquiry->module, cause).reason;
    pmon_outbox_add_loss(outbox, (PmonSampleLoss){.to_ns = G_MAXINT64, .reason = reason});
}

void pmon_inquiry_apply(PmonInquiry *inquiry, PmonNaming *naming, PmonOutbox *outbox)
{
    for (guint i = 0; i < naming->items->len; i++) {
        const PmonNamingItem *item = &g_array_index(naming->items, PmonNamingItem, i);
        PmonKnownLocation *location = item->subject;
        const char *function = item->function ? item->function
                               : item->symbol ? item->symbol
                                              : location->named.value.function;
        const PmonSourceLine *lines =
            item->n_lines ? &g_array_index(naming->lines, PmonSourceLine, item->first_line) : NULL;
        pmon_locations_name(inquiry->locations, location, function, lines, item->n_lines);
        location->is_awaited = FALSE;
    }
    if (naming->no_lines.reason)
        g_clear_pointer(&inquiry->debug_file, pmon_debug_file_unref);
    tell(inquiry, PMON_REASON_MODULE_LACKS_LINES, naming->no_lines, outbox);
    tell(inquiry, PMON_REASON_MODULE_LACKS_NAMES, naming->no_names, outbox);
    inquiry->is_hopeless |= naming->names_are_hopeless;
    inquiry->asked_number = 0;
    pmon_naming_free(naming);
}
