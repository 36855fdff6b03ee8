/* Under the time axis: where the baseline lies, as a bar that can be dragged. */
#pragma once

#include "ui/scene.h"

#define PMON_TYPE_OFFSET_TRACK (pmon_offset_track_get_type())
G_DECLARE_FINAL_TYPE(PmonOffsetTrack, pmon_offset_track, PMON, OFFSET_TRACK, GtkWidget)

GtkWidget *pmon_offset_track_new(PmonScene *scene);
