#include "model/request.h"

PmonTarget pmon_target_copy(const PmonTarget *target)
{
    PmonTarget copy = *target;
    copy.cpus = target->cpus ? g_array_ref(target->cpus) : NULL;
    copy.tasks = target->tasks ? g_array_ref(target->tasks) : NULL;
    return copy;
}

void pmon_target_clear(PmonTarget *target)
{
    g_clear_pointer(&target->cpus, g_array_unref);
    g_clear_pointer(&target->tasks, g_array_unref);
}

PmonRequest *pmon_request_copy(const PmonRequest *request)
{
    PmonRequest *copy = g_memdup2(request, sizeof *request);
    copy->specs = (const char **)g_strdupv((char **)request->specs);
    copy->target = pmon_target_copy(&request->target);
    copy->command = g_strdup(request->command);
    return copy;
}

void pmon_request_free(PmonRequest *request)
{
    g_strfreev((char **)request->specs);
    pmon_target_clear(&request->target);
    g_free((char *)request->command);
    g_free(request);
}
