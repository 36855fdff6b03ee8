/* A drawing in cairo as a file. */
#pragma once

#include <cairo.h>
#include <glib.h>

typedef enum { PMON_PICTURE_PNG, PMON_PICTURE_SVG } PmonPictureFormat;

/* By its ending; PNG unless that says otherwise. */
PmonPictureFormat pmon_picture_format_of(const char *path);
/* What to tell the user of a picture that is now at @path. */
char *pmon_picture_describe_saved(const char *path);
/* Replaces the file atomically. An error names @path, and not the temporary file. */
gboolean pmon_export_write(const char *path, const void *bytes, gsize length, GError **error);

typedef struct {
    PmonPictureFormat format;
    int width, height; /* in logical pixels */
    double scale;      /* of a PNG; lowered to what cairo can hold */
    void (*draw)(cairo_t *cr, gpointer data);
    gpointer data;
} PmonDrawing;

/* Replaces the file at @path atomically. */
gboolean pmon_drawing_save(const PmonDrawing *drawing, const char *path, GError **error);
