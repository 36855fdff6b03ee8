#include "ui/folding_bar.h"

#define GAP 6
#define ROW_GAP 3
#define MAX_MIDDLE_WIDTH 520

enum { START, MIDDLE, END, N_PARTS };

struct _PmonFoldingBar {
    GtkWidget parent;
};

G_DEFINE_FINAL_TYPE(PmonFoldingBar, pmon_folding_bar, GTK_TYPE_WIDGET)

typedef struct {
    GtkWidget *widgets[N_PARTS];
    int widths[N_PARTS]; /* the least */
    int row_width, row_height;
} Parts;

static Parts measure_parts(GtkWidget *bar)
{
    Parts parts = {.row_width = 2 * GAP};
    GtkWidget *child = gtk_widget_get_first_child(bar);
    for (guint i = 0; i < N_PARTS; i++, child = gtk_widget_get_next_sibling(child)) {
        GtkRequisition least, natural;
        gtk_widget_get_preferred_size(child, &least, &natural);
        parts.widgets[i] = child;
        parts.widths[i] = least.width;
        parts.row_width += natural.width;
        parts.row_height = MAX(parts.row_height, least.height);
    }
    return parts;
}

static void pmon_folding_bar_measure(GtkWidget *widget, GtkOrientation orientation, int for_size,
                                     int *minimum, int *natural, int *minimum_baseline,
                                     int *natural_baseline)
{
    Parts parts = measure_parts(widget);
    if (orientation == GTK_ORIENTATION_HORIZONTAL) {
        *minimum = MAX(parts.widths[START] + GAP + parts.widths[END], parts.widths[MIDDLE]);
        *natural = parts.row_width;
    } else {
        gboolean is_folded = for_size >= 0 && for_size < parts.row_width;
        *minimum = *natural = is_folded ? 2 * parts.row_height + ROW_GAP : parts.row_height;
    }
}

static void place(const Parts *parts, guint part, int bar_width, GtkAllocation at)
{
    if (gtk_widget_get_direction(parts->widgets[part]) == GTK_TEXT_DIR_RTL)
        at.x = bar_width - at.x - at.width;
    at.height = parts->row_height;
    gtk_widget_size_allocate(parts->widgets[part], &at, -1);
}

static void pmon_folding_bar_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
    Parts parts = measure_parts(widget);
    int left = parts.widths[START] + GAP, right = width - parts.widths[END];
    int middle = MIN(right - GAP - left, MAX(MAX_MIDDLE_WIDTH, parts.widths[MIDDLE]));
    place(&parts, START, width, (GtkAllocation){.width = parts.widths[START]});
    place(&parts, END, width, (GtkAllocation){.x = right, .width = parts.widths[END]});
    place(&parts, MIDDLE, width,
          width < parts.row_width ? (GtkAllocation){.y = parts.row_height + ROW_GAP, .width = width}
                                  : (GtkAllocation){.x = left, .width = middle});
}

static GtkSizeRequestMode pmon_folding_bar_get_request_mode(GtkWidget *widget)
{
    return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void pmon_folding_bar_dispose(GObject *object)
{
    for (GtkWidget *child; (child = gtk_widget_get_first_child(GTK_WIDGET(object)));)
        gtk_widget_unparent(child);
    G_OBJECT_CLASS(pmon_folding_bar_parent_class)->dispose(object);
}

static void pmon_folding_bar_class_init(PmonFoldingBarClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = pmon_folding_bar_dispose;
    widget_class->measure = pmon_folding_bar_measure;
    widget_class->size_allocate = pmon_folding_bar_size_allocate;
    widget_class->get_request_mode = pmon_folding_bar_get_request_mode;
}

static void pmon_folding_bar_init(PmonFoldingBar *self)
{
}
