/* The options in perf's manuals that pmon lacks, each with what to use instead. */
#pragma once

#include "cli/cli.h"

extern const PmonPerfHabit pmon_perf_stat_habits[], pmon_perf_list_habits[];
