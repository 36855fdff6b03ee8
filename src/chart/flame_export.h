/* A flame graph as a picture file, with all its rows. An SVG has real text, and a tooltip for each
 * frame. */
#pragma once

#include "chart/flame.h"
#include "chart/picture_file.h"
#include "chart/style.h"

typedef struct {
    PmonFlame *flame; /* it is laid out anew */
    const char *heading;
    const char *notes; /* a paragraph under it */
    PmonStyle style;
    int width;    /* in logical pixels; raised to what is worth keeping */
    double scale; /* of a PNG; lowered for a tall one */
} PmonFlamePicture;

/* Replaces the file at @path atomically. */
gboolean pmon_flame_export(const PmonFlamePicture *picture, PmonPictureFormat format,
                           const char *path, GError **error);
