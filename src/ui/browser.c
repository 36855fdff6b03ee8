#include "ui/browser.h"

#include <glib/gi18n-lib.h>

#include "model/text.h"
#include "ui/dialogs.h"
#include "ui/search_list.h"
#include "ui/spec_editor.h"

typedef struct {
    PmonScene *scene;
    guint column;
    GtkWindow *dialog;
    GPtrArray *own;   /* this machine's entries */
    GPtrArray *shown; /* those of the chosen family, the countable ones first; borrowed */
    GtkDropDown *families;
    GPtrArray *qualified; /* another processor's, while the search starts with its name */
    PmonSearchList *list;
    PmonSpecEditor *editor;
} Browser;

static GPtrArray *entries_of(const Browser *browser)
{
    return browser->qualified ? browser->qualified : browser->shown;
}

static const PmonEntry *entry_at(gpointer browser, guint item)
{
    return entries_of(browser)->pdata[item];
}

static const char *entry_name(guint item, gpointer browser)
{
    return entry_at(browser, item)->spec;
}

static char *entry_haystack(guint item, gpointer browser)
{
    return pmon_entry_haystack(entry_at(browser, item));
}

static PmonRowText describe_entry(guint item, gpointer data)
{
    const Browser *browser = data;
    const PmonEntry *entry = entry_at(data, item);
    PmonVerdict verdict = pmon_offer_check_entry(pmon_scene_offer(browser->scene), entry);
    const char *state = verdict.status == PMON_STATUS_OK ? _("countable")
                        : verdict.unlockable             ? _("locked")
                                                         : _("unavailable");
    return (PmonRowText){
        .name = entry->is_experimental ? g_strdup_printf(_("%s (experimental)"), entry->spec)
                                       : g_strdup(entry->spec),
        .aside = g_strjoin(" · ", entry->pmu, _(pmon_scope_name(entry->scope)), state, NULL),
        .detail = entry->title ? g_strconcat(entry->title, ". ", entry->description, NULL)
                               : g_strdup(entry->description),
        .is_dim = verdict.status != PMON_STATUS_OK,
    };
}

static void on_searching(const char *text, gpointer data)
{
    Browser *browser = data;
    g_autoptr(GPtrArray) before = browser->qualified;
    browser->qualified = pmon_offer_list_qualified(pmon_scene_offer(browser->scene), text);
    if (before || browser->qualified)
        pmon_search_list_reset(browser->list, entries_of(browser)->len);
}

/* Text that is a whole spec, with masks or terms of its own, outranks the row that it matches. */
static gboolean is_typed_spec(const Browser *browser, const char *text, const PmonEntry *entry)
{
    if (!strpbrk(text, ":/{") || pmon_text_equal(text, entry->spec) ||
        !pmon_text_starts(text, entry->spec))
        return FALSE;
    return pmon_offer_check(pmon_scene_offer(browser->scene), text).status != PMON_STATUS_INVALID;
}

static void on_marked(int item, gpointer data)
{
    Browser *browser = data;
    const char *text = gtk_editable_get_text(pmon_search_list_field(browser->list));
    if (item >= 0 && !is_typed_spec(browser, text, entry_at(browser, item)))
        pmon_spec_editor_show_entry(browser->editor, entry_at(browser, item));
    else
        pmon_spec_editor_show_text(
            browser->editor,
            *text ? text : pmon_scene_schema(browser->scene)->columns[browser->column].spec);
}

static void accept_spec(Browser *browser)
{
    PmonControls *controls = pmon_scene_controls(browser->scene);
    guint column = browser->column;
    g_autofree char *spec = g_strdup(pmon_spec_editor_spec(browser->editor));
    if (!spec)
        return;
    gtk_window_close(browser->dialog);
    pmon_controls_set_event(controls, column, g_strstrip(spec));
}

static void on_activated(int item, gpointer browser)
{
    if (!pmon_spec_editor_insert(((Browser *)browser)->editor))
        accept_spec(browser);
}

static void on_completing(Browser *browser, const char *name)
{
    gtk_editable_set_text(pmon_search_list_field(browser->list), name);
}

static void choose_entries(Browser *browser)
{
    const char *family =
        gtk_drop_down_get_selected(browser->families)
            ? gtk_string_object_get_string(gtk_drop_down_get_selected_item(browser->families))
            : NULL;
    g_autoptr(GPtrArray) locked = g_ptr_array_new();
    g_autoptr(GPtrArray) unavailable = g_ptr_array_new();
    g_ptr_array_set_size(browser->shown, 0);
    for (guint i = 0; i < browser->own->len; i++) {
        PmonEntry *entry = browser->own->pdata[i];
        if (family && !g_str_equal(family, entry->family))
            continue;
        PmonVerdict verdict = pmon_offer_check_entry(pmon_scene_offer(browser->scene), entry);
        g_ptr_array_add(verdict.status == PMON_STATUS_OK ? browser->shown
                        : verdict.unlockable             ? locked
                                                         : unavailable,
                        entry);
    }
    g_ptr_array_extend(browser->shown, locked, NULL, NULL);
    g_ptr_array_extend(browser->shown, unavailable, NULL, NULL);
    pmon_search_list_reset(browser->list, entries_of(browser)->len);
}

static void list_families(Browser *browser)
{
    g_autoptr(GtkStringList) names = gtk_string_list_new((const char *[]){_("All families"), NULL});
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < browser->own->len; i++) {
        const PmonEntry *entry = browser->own->pdata[i];
        if (g_hash_table_add(seen, (gpointer)entry->family))
            gtk_string_list_append(names, entry->family);
    }
    g_signal_handlers_disconnect_by_data(browser->families, browser);
    gtk_drop_down_set_model(browser->families, G_LIST_MODEL(names));
    g_signal_connect_swapped(browser->families, "notify::selected", G_CALLBACK(choose_entries),
                             browser);
}

static void reload(Browser *browser)
{
    g_autoptr(GPtrArray) before = browser->own;
    browser->own = pmon_offer_list(pmon_scene_offer(browser->scene), FALSE);
    list_families(browser);
    choose_entries(browser);
    pmon_controls_tell_problems(pmon_scene_controls(browser->scene));
}

static void import_list(const char *path, gpointer data)
{
    Browser *browser = data;
    /* The message of a failure is in the main window, behind this one. */
    if (pmon_controls_import_list(pmon_scene_controls(browser->scene), path))
        reload(browser);
    else
        gtk_window_close(browser->dialog);
}

static void on_import_wanted(Browser *browser)
{
    pmon_ask_for_file(browser->dialog, pmon_scene_session(browser->scene),
                      &(PmonFileQuestion){.title = _("Import a Vendor's Events or Metrics"),
                                          .patterns = (const char *[]){"*.json", NULL},
                                          .chosen = import_list,
                                          .data = browser});
}

static void browser_free(gpointer data)
{
    Browser *browser = data;
    g_ptr_array_unref(browser->shown);
    g_clear_pointer(&browser->own, g_ptr_array_unref);
    g_clear_pointer(&browser->qualified, g_ptr_array_unref);
    g_free(browser);
}

GtkWindow *pmon_browser_show(GtkWindow *parent, PmonScene *scene, guint column)
{
    static const PmonSearchSource source = {entry_name,   entry_haystack, describe_entry,
                                            on_searching, on_marked,      on_activated};
    Browser *browser = g_new0(Browser, 1);
    browser->scene = scene;
    browser->column = column;
    browser->list = pmon_search_list_new(_("Search events"), &source, browser);
    browser->shown = g_ptr_array_new();
    browser->families = GTK_DROP_DOWN(gtk_drop_down_new(NULL, NULL));
    gtk_widget_set_tooltip_text(GTK_WIDGET(browser->families), _("Show one family of events"));
    gtk_accessible_update_property(GTK_ACCESSIBLE(browser->families), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _("Show one family of events"), -1);
    pmon_search_list_add_beside_field(browser->list, GTK_WIDGET(browser->families));
    browser->editor = pmon_spec_editor_new(scene);
    g_signal_connect_swapped(browser->editor, "completing", G_CALLBACK(on_completing), browser);
    g_signal_connect_swapped(browser->editor, "stepping", G_CALLBACK(pmon_search_list_step),
                             browser->list);
    g_signal_connect_swapped(browser->editor, "accepted", G_CALLBACK(accept_spec), browser);
    g_signal_connect_swapped(browser->editor, "import-wanted", G_CALLBACK(on_import_wanted),
                             browser);
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 8);
    gtk_box_append(GTK_BOX(box), GTK_WIDGET(browser->list));
    gtk_box_append(GTK_BOX(box), GTK_WIDGET(browser->editor));
    browser->dialog = pmon_dialog_new(parent, _("Events"), box);
    g_object_set_data_full(G_OBJECT(browser->dialog), "browser", browser, browser_free);
    gtk_window_set_default_size(browser->dialog, 680, 640);
    reload(browser);
    gtk_window_present(browser->dialog);
    return browser->dialog;
}
