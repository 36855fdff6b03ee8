/* A dataset's plots as a picture file: strips, or a heat map if it is split into entities. */
#pragma once

#include "chart/axis.h"
#include "chart/baseline.h"
#include "chart/picture_file.h"
#include "chart/timeline.h"

typedef struct {
    guint column;
    PmonValueAxis axis; /* as on screen, or all zero to fit the data */
} PmonPicturePlot;

typedef struct {
    const char *heading, *subheading; /* the second may be NULL */
    const PmonDataset *dataset;
    const PmonPicturePlot *plots;
    guint n_plots;
    const PmonBaseline *baseline; /* or NULL */
    PmonTimeline timeline;        /* its view and its selection */
    PmonStyle style;              /* its colour and grey are set for each plot */
    int width, height;            /* in logical pixels; raised to what the plots need */
    double scale;                 /* of a PNG; lowered to what cairo can hold */
} PmonPicture;

/* Replaces the file at @path atomically. */
gboolean pmon_picture_export(const PmonPicture *picture, PmonPictureFormat format, const char *path,
                             GError **error);
