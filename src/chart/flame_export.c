#include "chart/flame_export.h"

#include <math.h>

#include "chart/flame_paint.h"
#include "chart/flame_words.h"
#include "model/text.h"

#define MARGIN 16
#define MIN_WIDTH 1200
#define ROW_HEIGHT 18
#define TEXT_SIZE 12
#define HEADING_SIZE 16
#define HEADING_BASELINE (MARGIN + 14)
#define LINE_HEIGHT 16
#define TALL_HEIGHT 4000
#define LETTER_WIDTH (0.6 * TEXT_SIZE) /* about; the viewer of an SVG chooses the font */

typedef struct {
    const PmonFlamePicture *picture;
    GStrv notes; /* broken into lines */
    PmonFlameArea area;
    guint n_rows;
    int top, width, height;
} Sheet;

static GStrv break_lines(const PmonFlamePicture *picture, int width)
{
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_A8, 1, 1);
    cairo_t *cr = cairo_create(surface);
    g_autoptr(PangoLayout) layout =
        pmon_style_layout(&picture->style, cr, picture->notes, TEXT_SIZE, FALSE);
    pango_layout_set_width(layout, width * PANGO_SCALE);
    pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
    GStrv lines = g_new0(char *, pango_layout_get_line_count(layout) + 1);
    for (int i = 0; i < pango_layout_get_line_count(layout); i++) {
        const PangoLayoutLine *line = pango_layout_get_line_readonly(layout, i);
        lines[i] = g_strndup(pango_layout_get_text(layout) + line->start_index, line->length);
    }
    cairo_destroy(cr);
    cairo_surface_destroy(surface);
    return lines;
}

static int note_baseline(guint line)
{
    return HEADING_BASELINE + 2 + (line + 1) * LINE_HEIGHT;
}

static void draw_line(cairo_t *cr, const PmonStyle *style, const char *text, int baseline,
                      gboolean is_heading)
{
    g_autoptr(PangoLayout) layout =
        pmon_style_layout(style, cr, text, is_heading ? HEADING_SIZE : TEXT_SIZE, is_heading);
    pmon_style_use(style, is_heading ? PMON_INK_TEXT : PMON_INK_LABEL, cr);
    cairo_move_to(cr, MARGIN, baseline);
    pango_cairo_show_layout_line(cr, pango_layout_get_line_readonly(layout, 0));
    cairo_new_path(cr);
}

static void draw_sheet(cairo_t *cr, gpointer data)
{
    const Sheet *sheet = data;
    const PmonStyle *style = &sheet->picture->style;
    pmon_style_use(style, PMON_INK_PAPER, cr);
    cairo_paint(cr);
    draw_line(cr, style, sheet->picture->heading, HEADING_BASELINE, TRUE);
    for (guint i = 0; sheet->notes[i]; i++)
        draw_line(cr, style, sheet->notes[i], note_baseline(i), FALSE);
    cairo_translate(cr, MARGIN, sheet->top);
    pmon_flame_draw(sheet->picture->flame, cr, &sheet->area, style);
}

/* Its arguments stay text. Numbers are whole, so that no locale gives them a comma. */
static void G_GNUC_PRINTF(2, 3) append(GString *svg, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(svg, markup);
}

static void append_fill(GString *svg, PmonColour colour)
{
    append(svg, " fill='#%02lx%02lx%02lx'", lround(colour.red * 255), lround(colour.green * 255),
           lround(colour.blue * 255));
    if (colour.alpha < 1)
        append(svg, " fill-opacity='0.%02d'", (int)(colour.alpha * 100));
}

static void append_label(GString *svg, const char *name, double width, const PmonFrameLook *look)
{
    glong fitting = (width - PMON_FLAME_TEXT_INSET) / LETTER_WIDTH;
    g_autofree char *label = pmon_text_shorten(name, fitting);
    append(svg, "<text x='%d' y='%d'", PMON_FLAME_TEXT_INSET, (ROW_HEIGHT + TEXT_SIZE) / 2 - 2);
    append_fill(svg, look->text);
    g_string_append(svg, look->is_bold     ? " font-weight='bold'"
                         : look->is_italic ? " font-style='italic'"
                                           : "");
    append(svg, ">%s</text>", label);
}

/* An inner svg element clips its text. */
static void append_box(GString *svg, const Sheet *sheet, const PmonFlameBox *box)
{
    const PmonFlame *flame = sheet->picture->flame;
    PmonFrameLook look = pmon_flame_look(flame, box, sheet->picture->style.dark);
    cairo_rectangle_t bounds = pmon_flame_bounds(flame, &sheet->area, box);
    if (bounds.width < 1)
        return;
    append(svg, "<svg x='%.0f' y='%.0f' width='%.0f' height='%.0f'>", MARGIN + bounds.x,
           sheet->top + bounds.y, bounds.width, bounds.height);
    if (!box->is_crowd) {
        g_autofree char *description =
            pmon_frame_describe(pmon_flame_ranking(flame), box->node, "\n");
        append(svg, "<title>%s\n%s</title>", pmon_frame_name(box->node), description);
    }
    g_string_append(svg, "<rect width='100%' height='100%'");
    append_fill(svg, look.fill);
    g_string_append(svg, "/>");
    if (look.is_hatched)
        g_string_append(svg, "<rect width='100%' height='100%' fill='url(#hatch)'/>");
    if (!box->is_crowd && bounds.width >= PMON_FLAME_LABELLED_WIDTH)
        append_label(svg, pmon_frame_name(box->node), bounds.width, &look);
    g_string_append(svg, "</svg>\n");
}

static void append_head(GString *svg, const Sheet *sheet)
{
    const PmonStyle *style = &sheet->picture->style;
    append(svg,
           "<?xml version='1.0' encoding='UTF-8'?>\n"
           "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d'"
           " font-family='%s, sans-serif' font-size='%d'>\n"
           "<pattern id='hatch' width='5' height='5' patternUnits='userSpaceOnUse'"
           " patternTransform='rotate(45)'><rect width='1.5' height='5' fill='#8888'/></pattern>\n",
           sheet->width, sheet->height, sheet->width, sheet->height,
           style->font ? style->font : "Sans", TEXT_SIZE);
    g_string_append(svg, "<rect width='100%' height='100%'");
    append_fill(svg, pmon_style_colour(style, PMON_INK_PAPER));
    append(svg, "/>\n<text x='%d' y='%d' font-size='%d' font-weight='bold'", MARGIN,
           HEADING_BASELINE, HEADING_SIZE);
    append_fill(svg, pmon_style_colour(style, PMON_INK_TEXT));
    append(svg, ">%s</text>\n", sheet->picture->heading);
    for (guint i = 0; sheet->notes[i]; i++) {
        append(svg, "<text x='%d' y='%d'", MARGIN, note_baseline(i));
        append_fill(svg, pmon_style_colour(style, PMON_INK_LABEL));
        append(svg, ">%s</text>\n", sheet->notes[i]);
    }
}

static gboolean save_svg(const Sheet *sheet, const char *path, GError **error)
{
    g_autoptr(GString) svg = g_string_new(NULL);
    append_head(svg, sheet);
    for (guint number = 0; number < sheet->n_rows; number++) {
        PmonFlameRow row = pmon_flame_row(sheet->picture->flame, number);
        for (guint i = 0; i < row.n_boxes; i++)
            append_box(svg, sheet, &row.boxes[i]);
    }
    g_string_append(svg, "</svg>\n");
    /* U+FFFE and U+FFFF are UTF-8, but not XML. */
    g_string_replace(svg, "\xef\xbf\xbe", "\ufffd", 0);
    g_string_replace(svg, "\xef\xbf\xbf", "\ufffd", 0);
    return pmon_export_write(path, svg->str, svg->len, error);
}

gboolean pmon_flame_export(const PmonFlamePicture *picture, PmonPictureFormat format,
                           const char *path, GError **error)
{
    Sheet sheet = {.picture = picture, .width = MAX(picture->width, MIN_WIDTH)};
    int width = sheet.width - 2 * MARGIN;
    g_auto(GStrv) notes = break_lines(picture, width);
    sheet.notes = notes;
    sheet.n_rows = pmon_flame_lay_out(picture->flame, width);
    sheet.area = (PmonFlameArea){.width = width,
                                 .height = sheet.n_rows * ROW_HEIGHT,
                                 .row_height = ROW_HEIGHT,
                                 .text_size = TEXT_SIZE};
    sheet.top = note_baseline(g_strv_length(notes));
    sheet.height = sheet.top + sheet.area.height + MARGIN;
    if (format == PMON_PICTURE_SVG)
        return save_svg(&sheet, path, error);
    return pmon_drawing_save(
        &(PmonDrawing){.format = format,
                       .width = sheet.width,
                       .height = sheet.height,
                       .scale = sheet.height > TALL_HEIGHT ? 1 : picture->scale,
                       .draw = draw_sheet,
                       .data = &sheet},
        path, error);
}
