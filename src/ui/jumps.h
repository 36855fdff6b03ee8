/* Going to a catch or a peak. */
#pragma once

#include "ui/plots.h"

/* Selects it and brings it into view, or says that the history no longer has it. */
void pmon_jump_to_spike(PmonScene *scene, const PmonSpike *spike);
/* N and P, for wherever the focus is within @widget. The peaks are those of the current plot. */
void pmon_jumps_add_keys(GtkWidget *widget, PmonPlots *plots);
