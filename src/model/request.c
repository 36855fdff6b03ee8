#include "model/request.h"

PmonRequest *pmon_request_copy(const PmonRequest *request)
{
    PmonRequest *copy = g_memdup2(request, sizeof *request);
    copy->specs = (const char **)g_strdupv((char **)request->specs);
    copy->target.cpus = request->target.cpus ? g_array_ref(request->target.cpus) : NULL;
    copy->command = g_strdup(request->command);
    return copy;
}

void pmon_request_free(PmonRequest *request)
{
    g_strfreev((char **)request->specs);
    g_clear_pointer(&request->target.cpus, g_array_unref);
    g_free((char *)request->command);
    g_free(request);
}
