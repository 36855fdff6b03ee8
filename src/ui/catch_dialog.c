#include "ui/catch_dialog.h"

#include <glib/gi18n-lib.h>

#include "model/quantity.h"
#include "ui/dialogs.h"

enum { ABOVE, BELOW };

typedef struct {
    PmonScene *scene;
    guint column;
    GtkWindow *window;
    GtkGrid *grid;
    int n_rows;
    GtkDropDown *side;
    GtkEditable *threshold, *hold, *before, *after;
    GtkCheckButton *samples;
    GtkLabel *problem;
} Dialog;

static const PmonColumn *column_of(const Dialog *dialog)
{
    return &pmon_scene_schema(dialog->scene)->columns[dialog->column];
}

static gboolean read_duration(GtkEditable *entry, gboolean needs_unit, gint64 *ns, GError **error)
{
    g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(entry)));
    if (pmon_parse_duration(*text ? text : "0", needs_unit, PMON_MAX_CATCH_TIME_NS, ns, error))
        return TRUE;
    gtk_widget_grab_focus(GTK_WIDGET(entry));
    return FALSE;
}

/* The axis of a time shows bare milliseconds, though the unit is nanoseconds. */
static gboolean read_threshold(const Dialog *dialog, double *threshold, GError **error)
{
    const char *text = gtk_editable_get_text(dialog->threshold), *unit = column_of(dialog)->unit;
    gboolean is_time = g_str_equal(unit, "ns/s") || g_str_equal(unit, "ns");
    g_autofree char *whole = g_strconcat(
        text, is_time && g_regex_match_simple("[0-9]\\s*$", text, 0, 0) ? " ms" : NULL, NULL);
    return pmon_parse_value(whole, unit, threshold, error);
}

static void arm(Dialog *dialog)
{
    PmonSession *session = pmon_scene_session(dialog->scene);
    PmonTriggerSettings settings = PMON_TRIGGER_DEFAULTS;
    PmonCondition *condition = &settings.condition;
    condition->column = dialog->column;
    condition->is_below = gtk_drop_down_get_selected(dialog->side) == BELOW;
    g_autoptr(GError) error = NULL;
    if (!read_threshold(dialog, &condition->threshold, &error) ||
        !pmon_condition_check_range(condition, pmon_scene_schema(dialog->scene), &error) ||
        !read_duration(dialog->hold, TRUE, &condition->hold_ns, &error) ||
        !read_duration(dialog->before, FALSE, &settings.before_ns, &error) ||
        !read_duration(dialog->after, FALSE, &settings.after_ns, &error) ||
        !pmon_session_catch(session, &settings, &error)) {
        gtk_label_set_text(dialog->problem, error->message);
        gtk_widget_set_visible(GTK_WIDGET(dialog->problem), TRUE);
        return;
    }
    pmon_session_set_catch_sampling(session, gtk_check_button_get_active(dialog->samples));
    gtk_window_destroy(dialog->window);
}

static gpointer add_wide(Dialog *dialog, GtkWidget *widget)
{
    gtk_grid_attach(dialog->grid, widget, 0, dialog->n_rows++, 2, 1);
    return widget;
}

/* Takes @text. @lead stands to its left. */
static GtkEditable *add_entry(Dialog *dialog, GtkWidget *lead, const char *name, char *text)
{
    GtkWidget *entry =
        g_object_new(GTK_TYPE_ENTRY, "text", text, "hexpand", TRUE, "max-length", 64, NULL);
    g_free(text);
    gtk_accessible_update_property(GTK_ACCESSIBLE(entry), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
    g_signal_connect_swapped(entry, "activate", G_CALLBACK(arm), dialog);
    gtk_grid_attach(dialog->grid, lead, 0, dialog->n_rows, 1, 1);
    gtk_grid_attach(dialog->grid, entry, 1, dialog->n_rows++, 1, 1);
    return GTK_EDITABLE(entry);
}

static GtkEditable *add_duration(Dialog *dialog, const char *name, gint64 ns)
{
    return add_entry(dialog, g_object_new(GTK_TYPE_LABEL, "label", name, "xalign", 0.0, NULL), name,
                     pmon_spell_duration(ns));
}

static GtkWidget *new_text(const char *text, const char *style)
{
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "wrap", TRUE,
                                    "wrap-mode", PANGO_WRAP_WORD_CHAR, "max-width-chars", 36, NULL);
    gtk_widget_add_css_class(label, style);
    return label;
}

/* Halfway from the mean of what is in view to its extreme, in two digits. */
static PmonTriggerSettings suggest(const Dialog *dialog)
{
    const PmonDataset *dataset = pmon_scene_dataset(dialog->scene);
    const PmonView *view = &pmon_scene_timeline(dialog->scene)->view;
    PmonStats seen = pmon_history_stats(pmon_dataset_history(dataset),
                                        pmon_dataset_series(dataset, 0, dialog->column),
                                        view->end_ns - view->span_ns, view->end_ns);
    PmonTriggerSettings settings = PMON_TRIGGER_DEFAULTS;
    settings.condition.is_below = column_of(dialog)->axis == PMON_AXIS_SUCCESS;
    double value = (seen.mean + (settings.condition.is_below ? seen.min : seen.max)) / 2;
    double grain = pow(10, floor(log10(fabs(value))) - 1);
    settings.condition.threshold = grain > 0 ? round(value / grain) * grain : 0;
    return settings;
}

void pmon_catch_dialog_show(GtkWindow *parent, PmonScene *scene, guint column)
{
    PmonSession *session = pmon_scene_session(scene);
    Dialog *dialog = g_new(Dialog, 1);
    *dialog = (Dialog){
        .scene = scene,
        .column = column,
        .grid = g_object_new(GTK_TYPE_GRID, "row-spacing", 8, "column-spacing", 10, NULL),
        .side = GTK_DROP_DOWN(gtk_drop_down_new_from_strings(
            (const char *[]){[ABOVE] = _("is above"), [BELOW] = _("is below"), NULL})),
    };
    const PmonTriggerSettings *armed = pmon_trigger_settings(pmon_session_trigger(session));
    PmonTriggerSettings settings =
        armed && armed->condition.column == column ? *armed : suggest(dialog);
    gtk_drop_down_set_selected(dialog->side, settings.condition.is_below ? BELOW : ABOVE);

    add_wide(dialog, new_text(column_of(dialog)->title, "heading"));
    dialog->threshold =
        add_entry(dialog, GTK_WIDGET(dialog->side), _("Threshold"),
                  pmon_spell_value(settings.condition.threshold, column_of(dialog)->unit));
    dialog->hold = add_duration(dialog, _("For at least"), settings.condition.hold_ns);
    dialog->before = add_duration(dialog, _("Keep before"), settings.before_ns);
    dialog->after = add_duration(dialog, _("Keep after"), settings.after_ns);
    dialog->samples =
        add_wide(dialog, g_object_new(GTK_TYPE_CHECK_BUTTON, "label",
                                      _("Sample _what ran, and keep that too"), "use-underline",
                                      TRUE, "active", pmon_session_is_sampling(session), "visible",
                                      pmon_scene_controls(scene) != NULL, NULL));
    dialog->problem = add_wide(dialog, new_text(NULL, "error"));
    gtk_widget_set_visible(GTK_WIDGET(dialog->problem), FALSE);
    add_wide(dialog, pmon_dialog_button(_("_Catch"), G_CALLBACK(arm), dialog));

    dialog->window = pmon_dialog_new(parent, _("Catch When"), GTK_WIDGET(dialog->grid));
    g_object_set_data_full(G_OBJECT(dialog->window), "dialog", dialog, g_free);
    gtk_window_set_focus(dialog->window, GTK_WIDGET(dialog->threshold));
    gtk_editable_select_region(dialog->threshold, 0, -1);
    gtk_window_present(dialog->window);
}
