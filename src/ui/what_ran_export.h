/* What the What Ran panel shows, as a file. Each asks where, and tells the user what came of it. */
#pragma once

#include "chart/flame.h"
#include "ui/inquiry.h"

typedef enum { PMON_EXPORT_FOLDED, PMON_EXPORT_PPROF } PmonStackFormat;

/* Both need a ranking. @view gives the style and the width. */
void pmon_export_flame(GtkWidget *view, PmonInquiry *inquiry, const PmonFlame *flame);
void pmon_export_stacks(GtkWidget *view, PmonInquiry *inquiry, PmonStackFormat format);
