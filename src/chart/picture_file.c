#include "chart/picture_file.h"

#include <cairo-svg.h>
#include <glib/gi18n-lib.h>
#include <math.h>

#include "model/error.h"
#include "model/text.h"

#define MAX_PNG_SIDE 32000.0

PmonPictureFormat pmon_picture_format_of(const char *path)
{
    return pmon_text_ends(path, ".svg") ? PMON_PICTURE_SVG : PMON_PICTURE_PNG;
}

char *pmon_picture_describe_saved(const char *path)
{
    return pmon_text_ends(path, ".svg") || pmon_text_ends(path, ".png")
               ? g_strdup_printf(_("The picture is saved as %s"), path)
               : g_strdup_printf(
                     _("Pictures are PNG or SVG, so this one is a PNG. It is saved as %s"), path);
}

gboolean pmon_export_write(const char *path, const void *bytes, gsize length, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (g_file_set_contents(path, bytes, length, &failure))
        return TRUE;
    /* GLib ends its message with the system's. */
    const char *colon = g_strrstr(failure->message, ": ");
    g_set_error(error, failure->domain, failure->code, _("Cannot write to %s: %s."), path,
                colon ? colon + 2 : failure->message);
    return FALSE;
}

static cairo_status_t collect(void *bytes, const unsigned char *data, unsigned int length)
{
    g_byte_array_append(bytes, data, length);
    return CAIRO_STATUS_SUCCESS;
}

static void draw_on(cairo_surface_t *surface, const PmonDrawing *drawing)
{
    cairo_t *cr = cairo_create(surface);
    /* A file is seen on other screens, whose subpixels lie in another order. */
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_set_font_options(cr, options);
    cairo_font_options_destroy(options);
    drawing->draw(cr, drawing->data);
    cairo_destroy(cr);
}

gboolean pmon_drawing_save(const PmonDrawing *drawing, const char *path, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    cairo_surface_t *surface;
    if (drawing->format == PMON_PICTURE_SVG) {
        surface =
            cairo_svg_surface_create_for_stream(collect, bytes, drawing->width, drawing->height);
        cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PX);
    } else {
        double scale = MIN(drawing->scale, MAX_PNG_SIDE / drawing->height);
        surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, ceil(drawing->width * scale),
                                             ceil(drawing->height * scale));
        cairo_surface_set_device_scale(surface, scale, scale);
    }
    cairo_status_t status = cairo_surface_status(surface);
    if (!status)
        draw_on(surface, drawing);
    if (!status && drawing->format == PMON_PICTURE_PNG)
        status = cairo_surface_write_to_png_stream(surface, collect, bytes);
    cairo_surface_finish(surface);
    status = status ? status : cairo_surface_status(surface);
    cairo_surface_destroy(surface);
    if (status)
        return pmon_fail(error, _("The picture could not be drawn: %s."),
                         cairo_status_to_string(status));
    return pmon_export_write(path, bytes->data, bytes->len, error);
}
