/* The table of threads. Those that are chosen in it are the inquiry's filter. */
#pragma once

#include "ui/inquiry.h"
#include "ui/table.h"

PmonTable *pmon_thread_view_new(PmonInquiry *inquiry);
/* Shows the inquiry's present ranking, which it must have. */
void pmon_thread_view_refresh(PmonTable *table, PmonInquiry *inquiry);
