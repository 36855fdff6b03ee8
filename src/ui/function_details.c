#include "ui/function_details.h"

#include <glib/gi18n-lib.h>

#include "chart/flame_words.h"
#include "feed/source_files.h"

enum { SHARE, RELATIVE, MODULE };
enum { TOTAL, SELF, PLACE, SOURCE };

static const PmonTableColumn relative_columns[] = {
    [SHARE] = {N_("Share"), PMON_TABLE_SHARE},
    [RELATIVE] = {N_("Function"), PMON_TABLE_NAME},
    [MODULE] = {N_("Module"), PMON_TABLE_ASIDE, .needs_width = 420},
    {NULL},
};

static const PmonTableColumn line_columns[] = {
    [TOTAL] = {N_("Total"), PMON_TABLE_SHARE},
    [SELF] = {N_("Self"), PMON_TABLE_SHARE, .needs_width = 480},
    [PLACE] = {N_("Line"), PMON_TABLE_PLACE},
    [SOURCE] = {N_("Source"), PMON_TABLE_CODE},
    {NULL},
};

struct _PmonFunctionDetails {
    GtkBox parent;
    PmonScene *scene;
    PmonTable *tables[PMON_N_DETAILS];
    GtkWidget *relatives, *lines, *caveat;
    const GArray *listed[PMON_DETAIL_LINES]; /* of PmonRelative */
    PmonRanking *ranking;                    /* which has them */
};

static guint followed_signal;

G_DEFINE_FINAL_TYPE(PmonFunctionDetails, pmon_function_details, GTK_TYPE_BOX)

static void show_relatives(PmonFunctionDetails *self, PmonDetail detail,
                           const PmonFunction *function)
{
    gboolean is_callers = detail == PMON_DETAIL_CALLERS;
    const GArray *relatives = self->listed[detail] =
        !function    ? NULL
        : is_callers ? pmon_call_graph_callers(self->ranking->graph, function)
                     : pmon_call_graph_callees(self->ranking->graph, function);
    PmonTableModel *rows = pmon_table_refill(self->tables[detail]);
    for (guint i = 0; relatives && i < relatives->len; i++) {
        const PmonRelative *relative = &g_array_index(relatives, PmonRelative, i);
        g_autofree char *key = pmon_function_key(relative->function);
        g_autofree char *origin = pmon_function_origin(relative->function);
        pmon_table_model_add(
            rows, key,
            (PmonTableValue[]){
                [SHARE].number = pmon_ranking_share(self->ranking, relative->amount.weight),
                [RELATIVE].text = relative->function->name,
                [MODULE].text = origin,
            });
    }
    gboolean has_stacks = function && self->ranking->sampling.stacks != PMON_STACKS_NONE;
    pmon_table_show(self->tables[detail], !function    ? ""
                                          : has_stacks ? _("No call was sampled.")
                                                       : _("These samples have no stacks."));
}

/* 0 where the rows have no time of day. */
static gint64 wall_time_of(const PmonDataset *dataset, gint64 time_ns)
{
    const PmonHistory *history = pmon_dataset_history(dataset);
    gint64 row;
    if (pmon_history_is_empty(history) || !pmon_dataset_schema(dataset)->has_wall_time ||
        !pmon_history_row_at(history, pmon_history_last_ns(history), &row))
        return 0;
    PmonRowTime time = pmon_history_row_time(history, row);
    return time.wall_us - (time.end_ns - time_ns) / 1000;
}

/* From where the program runs. Returns the caveat. */
static char *quote_source(PmonFunctionDetails *self, const GArray *lines, PmonQuote *quotes)
{
    for (guint i = 0; i < lines->len; i++) {
        const PmonHotLine *line = &g_array_index(lines, PmonHotLine, i);
        quotes[i] = (PmonQuote){.path = line->file, .number = line->number};
    }
    gint64 sampled_us =
        wall_time_of(pmon_scene_dataset(self->scene), self->ranking->sampling.started_ns);
    PmonControls *controls = pmon_scene_controls(self->scene);
    PmonComputer *computer = controls ? pmon_controls_computer(controls) : NULL;
    return computer ? computer->ops->quote_source(computer, sampled_us, quotes, lines->len)
                    : pmon_source_files_quote(sampled_us, quotes, lines->len);
}

/* Returns what is to be said of the source, or NULL. */
static char *add_lines(PmonFunctionDetails *self, PmonTableModel *rows, const GArray *lines)
{
    g_autofree PmonQuote *quotes = g_new(PmonQuote, lines->len + 1);
    char *caveat = quote_source(self, lines, quotes);
    gboolean has_source = FALSE;
    for (guint i = 0; i < lines->len; i++) {
        const PmonHotLine *line = &g_array_index(lines, PmonHotLine, i);
        g_autofree char *key = g_strdup_printf("%s:%u", line->file, line->number);
        g_autofree char *file = g_path_get_basename(line->file);
        g_autofree char *source = quotes[i].text;
        has_source |= source != NULL;
        pmon_table_model_add(
            rows, key,
            (PmonTableValue[]){
                [TOTAL].number = pmon_ranking_share(self->ranking, line->total.weight),
                [SELF].number = pmon_ranking_share(self->ranking, line->self.weight),
                [PLACE] = {file, line->number ? line->number : NAN},
                [SOURCE].text = source,
            });
    }
    if (caveat || !has_source || pmon_scene_controls(self->scene))
        return caveat;
    return g_strdup(_("The source is this machine's, which may differ from what was recorded."));
}

static const char *why_no_lines(const PmonFunction *function)
{
    /* As in "[kernel]" and "[jit]". */
    return *function->module == '['
               ? _("Lines are known only for programs and libraries.")
               : _("Lines need debug information: build with -g, or install the debug package.");
}

static void show_lines(PmonFunctionDetails *self, const PmonFunction *function)
{
    PmonTable *table = self->tables[PMON_DETAIL_LINES];
    PmonTableModel *rows = pmon_table_refill(table);
    g_autofree char *caveat =
        function ? add_lines(self, rows, pmon_call_graph_lines(self->ranking->graph, function))
                 : NULL;
    pmon_table_show(table, function ? why_no_lines(function) : "");
    gtk_label_set_text(GTK_LABEL(self->caveat), caveat ? caveat : "");
    /* Of a path, the start matters least. */
    gtk_label_set_ellipsize(GTK_LABEL(self->caveat), caveat && strchr(caveat, '/')
                                                         ? PANGO_ELLIPSIZE_START
                                                         : PANGO_ELLIPSIZE_END);
    gtk_widget_set_tooltip_text(self->caveat, caveat);
    gtk_widget_set_visible(self->caveat, caveat != NULL);
}

void pmon_function_details_show(PmonFunctionDetails *self, PmonRanking *ranking,
                                const PmonFunction *function)
{
    g_clear_pointer(&self->ranking, pmon_ranking_free);
    self->ranking = pmon_ranking_ref(ranking);
    show_relatives(self, PMON_DETAIL_CALLERS, function);
    show_relatives(self, PMON_DETAIL_CALLEES, function);
    show_lines(self, function);
}

void pmon_function_details_keep_to(PmonFunctionDetails *self, PmonDetail detail)
{
    for (PmonDetail each = 0; each < PMON_DETAIL_LINES; each++)
        gtk_widget_set_visible(GTK_WIDGET(self->tables[each]),
                               detail == each || detail == PMON_N_DETAILS);
    gtk_widget_set_visible(self->relatives, detail != PMON_DETAIL_LINES);
    gtk_widget_set_visible(self->lines, detail >= PMON_DETAIL_LINES);
}

PmonTable *pmon_function_details_table(PmonFunctionDetails *self, PmonDetail detail)
{
    return self->tables[detail];
}

static void on_activated(PmonFunctionDetails *self, PmonTable *table)
{
    const GArray *relatives = self->listed[table == self->tables[PMON_DETAIL_CALLEES]];
    const PmonFunction *function =
        g_array_index(relatives, PmonRelative, pmon_table_current(table)).function;
    if (pmon_function_is_code(function))
        g_signal_emit(self, followed_signal, 0, function);
}

static void pmon_function_details_finalize(GObject *object)
{
    g_clear_pointer(&PMON_FUNCTION_DETAILS(object)->ranking, pmon_ranking_free);
    G_OBJECT_CLASS(pmon_function_details_parent_class)->finalize(object);
}

static void pmon_function_details_class_init(PmonFunctionDetailsClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = pmon_function_details_finalize;
    followed_signal = g_signal_new("followed", PMON_TYPE_FUNCTION_DETAILS, G_SIGNAL_RUN_LAST, 0,
                                   NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void pmon_function_details_init(PmonFunctionDetails *self)
{
    self->relatives = g_object_new(GTK_TYPE_BOX, "homogeneous", TRUE, NULL);
    for (PmonDetail detail = 0; detail < PMON_DETAIL_LINES; detail++) {
        gboolean is_callers = detail == PMON_DETAIL_CALLERS;
        PmonTable *table = self->tables[detail] =
            pmon_table_new(is_callers ? _("Callers") : _("Callees"), relative_columns);
        pmon_table_set_title(table, RELATIVE, is_callers ? _("Caller") : _("Callee"));
        g_signal_connect_swapped(table, "activated", G_CALLBACK(on_activated), self);
        gtk_box_append(GTK_BOX(self->relatives), GTK_WIDGET(table));
    }
    self->tables[PMON_DETAIL_LINES] = pmon_table_new(_("Lines"), line_columns);
    self->caveat = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "visible", FALSE, NULL);
    gtk_widget_add_css_class(self->caveat, "caveat");
    self->lines = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    gtk_box_append(GTK_BOX(self->lines), GTK_WIDGET(self->tables[PMON_DETAIL_LINES]));
    gtk_box_append(GTK_BOX(self->lines), self->caveat);
    gtk_box_append(GTK_BOX(self), self->relatives);
    gtk_box_append(GTK_BOX(self), self->lines);
}

PmonFunctionDetails *pmon_function_details_new(PmonScene *scene)
{
    PmonFunctionDetails *self = g_object_new(PMON_TYPE_FUNCTION_DETAILS, "orientation",
                                             GTK_ORIENTATION_VERTICAL, "homogeneous", TRUE, NULL);
    self->scene = scene;
    return self;
}
