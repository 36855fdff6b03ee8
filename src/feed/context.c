#include "feed/context.h"

#include "host/resources.h"

/* Short of these, a file or a library that fails to load would pass for one that is absent. Our own
 * programs also need descriptors for their main loop, signals, command and output. */
static const PmonNeeds guest_needs = {.descriptors = 4, .mebibytes = 8};
static const PmonNeeds own_needs = {.descriptors = 10, .mebibytes = 8};

PmonContext *pmon_context_new(const PmonContextOptions *options, GError **error)
{
    if (!pmon_resources_check(options->is_guest ? guest_needs : own_needs, error))
        return NULL;
    g_autoptr(PmonContext) context = g_new0(PmonContext, 1);
    context->host = pmon_host_new(options->sysroot, options->kernel);
    context->host->is_guest = options->is_guest;
    context->machine = pmon_machine_read(context->host, error);
    if (!context->machine)
        return NULL;
    context->catalog = pmon_catalog_new(context->machine, NULL);
    for (char *const *list = options->event_lists; list && *list; list++) {
        if (!pmon_catalog_add_list(context->catalog, *list, error))
            return NULL;
    }
    return g_steal_pointer(&context);
}

void pmon_context_free(PmonContext *context)
{
    g_clear_pointer(&context->catalog, pmon_catalog_free);
    g_clear_pointer(&context->machine, pmon_machine_free);
    pmon_host_free(context->host);
    g_free(context);
}
