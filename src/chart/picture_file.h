/* A drawing in cairo as a file. */
#pragma once

#include <cairo.h>
#include <glib.h>

typedef enum { PMON_PICTURE_PNG, PMON_PICTURE_SVG } PmonPictureFormat;

/* By its ending; PNG unless that says otherwise. */
PmonPictureFormat pmon_picture_format_of(const char *path);

typedef struct {
    PmonPictureFormat format;
    int width, height; /* in logical pixels */
    double scale;      /* of a PNG; lowered to what cairo can hold */
    void (*draw)(cairo_t *cr, gpointer data);
    gpointer data;
} PmonDrawing;

/* Replaces the file at @path atomically. */
gboolean pmon_drawing_save(const PmonDrawing *drawing, const char *path, GError **error);
