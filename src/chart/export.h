/* The whole view as a picture file. */
#pragma once

#include "chart/axis.h"
#include "chart/view.h"

typedef enum { PMON_PICTURE_PNG, PMON_PICTURE_SVG } PmonPictureFormat;

typedef struct {
    const PmonColumn *column;
    guint index;               /* of the column in the history */
    const char *reason;        /* why the graph is grey, or NULL */
    const PmonValueAxis *axis; /* as on screen, or NULL to fit the data */
} PmonPictureGraph;

typedef struct {
    const char *heading, *subheading; /* the second may be NULL */
    const PmonHistory *history;
    const PmonPictureGraph *graphs;
    guint n_graphs;
    PmonView view;
    PmonTimeBase time_base;
    PmonStyle style;   /* its colour and grey are set for each graph */
    int width, height; /* in logical pixels; raised to what the graphs need */
    double scale;      /* of a PNG */
} PmonPicture;

/* Replaces the file at @path atomically. */
gboolean pmon_picture_export(const PmonPicture *picture, PmonPictureFormat format, const char *path,
                             GError **error);
