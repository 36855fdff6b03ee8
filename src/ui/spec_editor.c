#include "ui/spec_editor.h"

#include <glib/gi18n-lib.h>

#include "model/printable.h"
#include "ui/formula_preview.h"
#include "ui/keys.h"

enum { ACCEPTED, IMPORT_WANTED, COMPLETING, STEPPING, N_SIGNALS };
static guint signals[N_SIGNALS];

struct _PmonSpecEditor {
    GtkBox parent;
    GtkLabel *description, *encoding;
    GtkWidget *choices_area, *modes, *user_mode, *kernel_mode, *accept, *insert;
    PmonFormulaPreview *preview;
    GtkFlowBox *choices;
    GtkEditable *spec;
    PmonScene *scene;
    char *event;        /* the spec that the choices add to */
    char *chosen;       /* the same with them */
    GPtrArray *pickers; /* a check button or spin button for each, named after it */
    gboolean is_valid, is_filling, is_writing;
};

G_DEFINE_FINAL_TYPE(PmonSpecEditor, pmon_spec_editor, GTK_TYPE_BOX)

static void set_spec(PmonSpecEditor *self, const char *spec)
{
    gtk_widget_set_sensitive(self->insert, self->chosen != NULL);
    if (self->is_writing)
        return;
    self->is_filling = TRUE;
    gtk_editable_set_text(self->spec, spec);
    self->is_filling = FALSE;
}

/* What has been typed since a brace that is open at the cursor, or NULL. */
static char *begun_name(PmonSpecEditor *self)
{
    g_autofree char *before =
        gtk_editable_get_chars(self->spec, 0, gtk_editable_get_position(self->spec));
    const char *brace = strrchr(before, '{');
    return self->is_writing && brace && !strchr(brace, '}') ? g_strdup(brace + 1) : NULL;
}

static void on_cursor_moved(PmonSpecEditor *self)
{
    g_autofree char *name = begun_name(self);
    if (name && gtk_widget_get_focus_child(GTK_WIDGET(self->spec)))
        g_signal_emit(self, signals[COMPLETING], 0, name);
}

gboolean pmon_spec_editor_insert(PmonSpecEditor *self)
{
    if (!self->is_writing || !self->chosen)
        return self->is_writing;
    g_autofree char *name = begun_name(self);
    g_autofree char *operand = g_strdup_printf("{%s}", self->chosen);
    int cursor = gtk_editable_get_position(self->spec), at = cursor;
    g_autofree char *after = gtk_editable_get_chars(self->spec, cursor, -1);
    gsize rest = strcspn(after, "{}");
    if (name) {
        at -= (int)g_utf8_strlen(name, -1) + 1;
        cursor += after[rest] == '}' ? (int)g_utf8_strlen(after, (gssize)rest + 1) : 0;
    }
    gtk_editable_delete_text(self->spec, at, cursor);
    gtk_editable_insert_text(self->spec, operand, -1, &at);
    gtk_entry_grab_focus_without_selecting(GTK_ENTRY(self->spec));
    gtk_editable_set_position(self->spec, at);
    return TRUE;
}

static gboolean on_spec_key(PmonSpecEditor *self, guint key)
{
    g_autofree char *name = begun_name(self);
    if (name && (key == GDK_KEY_Up || key == GDK_KEY_Down)) {
        g_signal_emit(self, signals[STEPPING], 0, key == GDK_KEY_Up ? -1 : 1);
        return GDK_EVENT_STOP;
    }
    return name && key == GDK_KEY_Tab && self->chosen && pmon_spec_editor_insert(self);
}

static void on_spec_changed(PmonSpecEditor *self)
{
    const char *spec = gtk_editable_get_text(self->spec);
    self->is_writing = !self->is_filling && pmon_spec_is_formula(spec);
    gtk_widget_set_visible(self->insert, self->is_writing);
    g_auto(PmonColumn) column = {0};
    pmon_offer_describe(pmon_scene_offer(self->scene), spec, &column);
    self->is_valid = column.verdict.status != PMON_STATUS_INVALID;
    const char *reason = pmon_reason_text(column.verdict.reason);
    g_autofree char *text = g_strjoin("\n", reason ? reason : _("It can be counted here."),
                                      column.codes && *column.codes ? column.codes : NULL, NULL);
    gtk_label_set_text(self->encoding, *spec ? text : "");
    (self->is_valid ? gtk_widget_remove_css_class
                    : gtk_widget_add_css_class)(GTK_WIDGET(self->encoding), "error");
    gtk_widget_set_sensitive(self->accept, self->is_valid);
    pmon_formula_preview_show(self->preview, spec, self->is_valid);
}

static gboolean is_ticked(GtkWidget *button)
{
    return gtk_check_button_get_active(GTK_CHECK_BUTTON(button));
}

static void on_choice_changed(PmonSpecEditor *self)
{
    if (self->is_filling || !self->event)
        return;
    g_autoptr(GString) spec = g_string_new(self->event);
    for (guint i = 0; i < self->pickers->len; i++) {
        GtkWidget *picker = self->pickers->pdata[i];
        int number = GTK_IS_SPIN_BUTTON(picker)
                         ? gtk_spin_button_get_value_as_int(GTK_SPIN_BUTTON(picker))
                         : 0;
        if (number)
            g_string_append_printf(spec, ":%s=%d", gtk_widget_get_name(picker), number);
        else if (GTK_IS_CHECK_BUTTON(picker) && is_ticked(picker))
            g_string_append_printf(spec, ":%s", gtk_widget_get_name(picker));
    }
    if (gtk_widget_get_visible(self->modes) &&
        (is_ticked(self->user_mode) || is_ticked(self->kernel_mode)))
        g_string_append_printf(spec, "%s%s", g_str_has_suffix(spec->str, "/") ? "" : ":",
                               is_ticked(self->user_mode) ? "u" : "k");
    g_free(self->chosen);
    self->chosen = g_strdup(spec->str);
    set_spec(self, spec->str);
}

static void add_choice(PmonSpecEditor *self, const PmonChoice *choice, gboolean is_modifier)
{
    GtkWidget *picker, *child;
    g_autofree char *text = is_modifier
                                ? g_strdup_printf("%s: %s", choice->name, choice->description)
                                : g_strdup(choice->name);
    GtkWidget *label =
        g_object_new(GTK_TYPE_LABEL, "label", text, "ellipsize", PANGO_ELLIPSIZE_END,
                     "max-width-chars", choice->takes_number ? 16 : 28, "xalign", 0.0, NULL);
    if (choice->takes_number) {
        picker = gtk_spin_button_new_with_range(0, G_MAXUINT16, 1);
        g_signal_connect_swapped(picker, "value-changed", G_CALLBACK(on_choice_changed), self);
        child = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);
        gtk_box_append(GTK_BOX(child), label);
        gtk_box_append(GTK_BOX(child), picker);
    } else {
        child = picker = g_object_new(GTK_TYPE_CHECK_BUTTON, "child", label, NULL);
        g_signal_connect_swapped(picker, "toggled", G_CALLBACK(on_choice_changed), self);
    }
    gtk_widget_set_valign(picker, GTK_ALIGN_CENTER);
    gtk_widget_set_name(picker, choice->name);
    gtk_widget_set_tooltip_text(child, choice->description);
    gtk_accessible_update_property(GTK_ACCESSIBLE(picker), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   choice->name, GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                   choice->description, -1);
    gtk_flow_box_append(self->choices, child);
    gtk_widget_set_focusable(gtk_widget_get_parent(child), FALSE);
    g_ptr_array_add(self->pickers, picker);
}

static void reset(PmonSpecEditor *self, const PmonEntry *entry)
{
    self->is_filling = TRUE;
    g_ptr_array_set_size(self->pickers, 0);
    for (GtkFlowBoxChild *child; (child = gtk_flow_box_get_child_at_index(self->choices, 0));)
        gtk_flow_box_remove(self->choices, GTK_WIDGET(child));
    for (guint i = 0; entry && entry->masks && i < entry->masks->len; i++)
        add_choice(self, &g_array_index(entry->masks, PmonChoice, i), FALSE);
    for (guint i = 0; entry && entry->modifiers && i < entry->modifiers->len; i++)
        add_choice(self, &g_array_index(entry->modifiers, PmonChoice, i), TRUE);
    g_clear_pointer(&self->chosen, g_free);
    g_free(self->event);
    self->event = entry ? g_strdup(entry->spec) : NULL;
    gtk_label_set_text(self->description,
                       entry ? entry->description
                             : _("Choose an event, or type a spec or a formula such as "
                                 "mpki=1000*{cache-misses}/{instructions}."));
    gtk_widget_set_visible(self->choices_area, self->pickers->len > 0);
    gtk_widget_set_visible(self->modes, entry && entry->has_modes);
    self->is_filling = FALSE;
}

void pmon_spec_editor_show_entry(PmonSpecEditor *self, const PmonEntry *entry)
{
    reset(self, entry);
    on_choice_changed(self);
}

void pmon_spec_editor_show_text(PmonSpecEditor *self, const char *spec)
{
    reset(self, NULL);
    g_autofree char *printable = pmon_printable(spec);
    set_spec(self, printable);
}

const char *pmon_spec_editor_spec(PmonSpecEditor *self)
{
    return self->is_valid ? gtk_editable_get_text(self->spec) : NULL;
}

static void on_accept(PmonSpecEditor *self)
{
    g_signal_emit(self, signals[ACCEPTED], 0);
}

static void on_import(PmonSpecEditor *self)
{
    g_signal_emit(self, signals[IMPORT_WANTED], 0);
}

static void pmon_spec_editor_finalize(GObject *object)
{
    PmonSpecEditor *self = PMON_SPEC_EDITOR(object);
    g_ptr_array_unref(self->pickers);
    g_free(self->event);
    g_free(self->chosen);
    G_OBJECT_CLASS(pmon_spec_editor_parent_class)->finalize(object);
}

static void pmon_spec_editor_class_init(PmonSpecEditorClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = pmon_spec_editor_finalize;
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/org/perfmonitor/PerfMonitor/spec_editor.ui");
    gtk_widget_class_bind_template_child(widget_class, PmonSpecEditor, description);
    gtk_widget_class_bind_template_child(widget_class, PmonSpecEditor, encoding);
    gtk_widget_class_bind_template_child(widget_class, PmonSpecEditor, choices_area);
    gtk_widget_class_bind_template_child(widget_class, PmonSpecEditor, choices);
    gtk_widget_class_bind_template_child(widget_class, PmonSpecEditor, modes);
    gtk_widget_class_bind_template_child(widget_class, PmonSpecEditor, user_mode);
    gtk_widget_class_bind_template_child(widget_class, PmonSpecEditor, kernel_mode);
    gtk_widget_class_bind_template_child(widget_class, PmonSpecEditor, accept);
    gtk_widget_class_bind_template_child(widget_class, PmonSpecEditor, spec);
    gtk_widget_class_bind_template_child(widget_class, PmonSpecEditor, insert);
    gtk_widget_class_bind_template_callback(widget_class, pmon_spec_editor_insert);
    gtk_widget_class_bind_template_callback(widget_class, on_spec_changed);
    gtk_widget_class_bind_template_callback(widget_class, on_choice_changed);
    gtk_widget_class_bind_template_callback(widget_class, on_accept);
    gtk_widget_class_bind_template_callback(widget_class, on_import);
    signals[ACCEPTED] = g_signal_new("accepted", PMON_TYPE_SPEC_EDITOR, G_SIGNAL_RUN_LAST, 0, NULL,
                                     NULL, NULL, G_TYPE_NONE, 0);
    signals[COMPLETING] = g_signal_new("completing", PMON_TYPE_SPEC_EDITOR, G_SIGNAL_RUN_LAST, 0,
                                       NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
    signals[STEPPING] = g_signal_new("stepping", PMON_TYPE_SPEC_EDITOR, G_SIGNAL_RUN_LAST, 0, NULL,
                                     NULL, NULL, G_TYPE_NONE, 1, G_TYPE_INT);
    signals[IMPORT_WANTED] = g_signal_new("import-wanted", PMON_TYPE_SPEC_EDITOR, G_SIGNAL_RUN_LAST,
                                          0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void pmon_spec_editor_init(PmonSpecEditor *self)
{
    self->pickers = g_ptr_array_new();
    gtk_widget_init_template(GTK_WIDGET(self));
    g_signal_connect_swapped(self->spec, "notify::cursor-position", G_CALLBACK(on_cursor_moved),
                             self);
    gtk_event_controller_set_propagation_phase(
        pmon_add_controller(self->spec, gtk_event_controller_key_new(), "key-pressed",
                            G_CALLBACK(on_spec_key), self),
        GTK_PHASE_CAPTURE);
}

PmonSpecEditor *pmon_spec_editor_new(PmonScene *scene)
{
    PmonSpecEditor *self = g_object_new(PMON_TYPE_SPEC_EDITOR, NULL);
    self->scene = scene;
    self->preview = pmon_formula_preview_new(scene);
    gtk_box_insert_child_after(GTK_BOX(self), GTK_WIDGET(self->preview),
                               gtk_widget_get_prev_sibling(GTK_WIDGET(self->encoding)));
    return self;
}
