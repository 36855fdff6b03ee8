/* What a session shows, in words. Each function returns a new string. */
#pragma once

#include "session/session.h"

/* "CPU 0 – Recording" */
char *pmon_session_title(const PmonSession *session);
/* "logical CPUs 0, 4" */
char *pmon_session_subtitle(const PmonSession *session);
/* "every 100 ms"; NULL while that is not known. */
char *pmon_session_pace(const PmonSession *session);

/* "100 ms", "5 s" */
char *pmon_format_interval(guint interval_ms);
/* "logical CPUs 0, 4" */
char *pmon_describe_cpus(const PmonCpus *cpus);
