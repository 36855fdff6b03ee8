/* "More Events…": a searchable list of everything. */
#include <glib/gi18n-lib.h>

#include "model/text.h"
#include "ui/search_list.h"
#include "ui/spec_editor.h"
#include "ui/window.h"

typedef struct {
    PmonWindow *window;
    GPtrArray *own;       /* this machine's entries */
    GPtrArray *qualified; /* another processor's, while the search starts with its name */
    PmonSearchList *list;
    PmonSpecEditor *editor;
} Browser;

static GPtrArray *entries_of(const Browser *browser)
{
    return browser->qualified ? browser->qualified : browser->own;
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
    PmonVerdict verdict = pmon_prober_entry(browser->window->session->prober, entry);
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
    PmonSession *session = browser->window->session;
    g_autoptr(GPtrArray) before = browser->qualified;
    browser->qualified =
        pmon_catalog_list_qualified(session->catalog, pmon_session_core_type(session), text);
    if (before || browser->qualified)
        pmon_search_list_reset(browser->list, entries_of(browser)->len);
}

/* Text that is a whole spec, with masks or terms of its own, outranks the row that it matches. */
static gboolean is_typed_spec(const Browser *browser, const char *text, const PmonEntry *entry)
{
    PmonSession *session = browser->window->session;
    if (!strpbrk(text, ":/{") || pmon_text_equal(text, entry->spec) ||
        !pmon_text_starts(text, entry->spec))
        return FALSE;
    g_autoptr(PmonMeasure) measure =
        pmon_catalog_resolve(session->catalog, pmon_session_core_type(session), text);
    return measure->verdict.status != PMON_STATUS_INVALID;
}

static void on_marked(int item, gpointer data)
{
    Browser *browser = data;
    const char *text = gtk_editable_get_text(pmon_search_list_field(browser->list));
    if (item >= 0 && !is_typed_spec(browser, text, entry_at(browser, item)))
        pmon_spec_editor_show_entry(browser->editor, entry_at(browser, item));
    else
        pmon_spec_editor_show_text(browser->editor,
                                   *text ? text : pmon_window_target_spec(browser->window));
}

static void accept_spec(Browser *browser)
{
    PmonWindow *window = browser->window;
    g_autofree char *spec = g_strdup(pmon_spec_editor_spec(browser->editor));
    if (!spec)
        return;
    gtk_window_close(window->browser);
    pmon_window_choose_event(window, g_strstrip(spec));
}

static void on_activated(int item, gpointer browser)
{
    accept_spec(browser);
}

static void reload(Browser *browser)
{
    PmonSession *session = browser->window->session;
    g_autoptr(GPtrArray) before = browser->own;
    browser->own = pmon_catalog_list(session->catalog, pmon_session_core_type(session), FALSE);
    pmon_search_list_reset(browser->list, entries_of(browser)->len);
    pmon_session_tell_problems(session);
}

static void import_list(PmonWindow *window, const char *path)
{
    GError *error = NULL;
    if (pmon_catalog_import_list(window->session->catalog, path, &error)) {
        pmon_session_tell(window->session,
                          g_strdup_printf(_("The list is imported, and kept in %s"),
                                          pmon_catalog_config_dir(window->session->catalog)),
                          FALSE, NULL);
        reload(g_object_get_data(G_OBJECT(window->browser), "browser"));
    } else {
        /* The message is in the main window, behind this one. */
        gtk_window_close(window->browser);
    }
    pmon_window_tell_error(window, error);
}

static void on_import_wanted(Browser *browser)
{
    pmon_window_ask_for_file(browser->window, browser->window->browser,
                             _("Import One of Intel's Event Lists"), NULL,
                             (const char *[]){"*.json", NULL}, import_list);
}

static void browser_free(gpointer data)
{
    Browser *browser = data;
    g_clear_pointer(&browser->own, g_ptr_array_unref);
    g_clear_pointer(&browser->qualified, g_ptr_array_unref);
    g_free(browser);
}

void pmon_window_show_browser(PmonWindow *self)
{
    static const PmonSearchSource source = {entry_name,   entry_haystack, describe_entry,
                                            on_searching, on_marked,      on_activated};
    if (self->browser) {
        gtk_window_present(self->browser);
        return;
    }
    Browser *browser = g_new0(Browser, 1);
    browser->window = self;
    browser->list = pmon_search_list_new(_("Search events"), &source, browser);
    browser->editor = pmon_spec_editor_new(self->session);
    g_signal_connect_swapped(browser->editor, "accepted", G_CALLBACK(accept_spec), browser);
    g_signal_connect_swapped(browser->editor, "import-wanted", G_CALLBACK(on_import_wanted),
                             browser);
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 8);
    gtk_box_append(GTK_BOX(box), GTK_WIDGET(browser->list));
    gtk_box_append(GTK_BOX(box), GTK_WIDGET(browser->editor));
    self->browser = pmon_window_new_dialog(self, _("Events"), box);
    g_object_set_data_full(G_OBJECT(self->browser), "browser", browser, browser_free);
    g_signal_connect_swapped(self->browser, "unrealize", G_CALLBACK(g_nullify_pointer),
                             &self->browser);
    gtk_window_set_default_size(self->browser, 680, 640);
    reload(browser);
    gtk_window_present(self->browser);
}
