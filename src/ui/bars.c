/* The title, and the bars above and below the graphs. */
#include <glib/gi18n-lib.h>

#include "ui/window.h"

#define NOTICE_SECONDS 20
#define MAX_NOTICE_LINES 4

static char *subject_of(const PmonWindow *self)
{
    const PmonSession *session = self->session;
    if (session->file)
        return g_strdup(session->file_name);
    if (session->program)
        return g_strdup_printf("%s (%d)", pmon_program_name(session->program),
                               pmon_session_target(session).pid);
    return g_strdup_printf("CPU %u", session->core->index);
}

static char *subtitle_of(const PmonWindow *self)
{
    const PmonSession *session = self->session;
    if (session->file)
        return g_strdup_printf(
            g_dngettext(GETTEXT_PACKAGE, "%lu row", "%lu rows", session->file->n_rows),
            (gulong)session->file->n_rows);
    if (self->shows_heat)
        return g_strdup(_("all CPUs"));
    if (session->program)
        return g_strdup(_("all its threads and later children"));
    g_autofree char *watched = pmon_cpus_format(session->cpus);
    g_autofree char *all = pmon_cpus_format(session->core->cpus);
    if (session->cpus->len < session->core->cpus->len)
        return g_strdup_printf(_("logical CPU %s of %s"), watched, all);
    return g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE, "logical CPU %s", "logical CPUs %s", session->cpus->len),
        watched);
}

static void refresh_title(PmonWindow *self)
{
    const PmonSession *session = self->session;
    g_autofree char *subject = subject_of(self);
    g_autofree char *subtitle = subtitle_of(self);
    g_autoptr(GString) title = g_string_new(subject);
    const char *parts[] = {session->recorder ? _("Recording") : NULL,
                           session->has_ended   ? _("Ended")
                           : session->is_paused ? _("Paused")
                                                : NULL};
    for (guint i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i])
            g_string_append_printf(title, " – %s", parts[i]);
    }
    g_autofree char *whole = g_strconcat("PerfMonitor – ", title->str, NULL);
    gtk_window_set_title(GTK_WINDOW(self), whole);
    /* The header has room for the program's name only beside a plain core. */
    gboolean is_plain = session->core && g_str_equal(title->str, subject);
    gtk_label_set_text(self->title, is_plain ? whole : title->str);
    gtk_label_set_ellipsize(self->title, is_plain ? PANGO_ELLIPSIZE_START : PANGO_ELLIPSIZE_END);
    gtk_label_set_text(self->subtitle, subtitle);
    gtk_widget_set_visible(self->record_button, !session->file);
    gtk_label_set_text(GTK_LABEL(self->record_label), session->recorder ? _("Stop") : _("Record"));
}

static char *quiet_line_of(PmonSession *session)
{
    if (session->file)
        return NULL;
    PmonVerdict hardware = pmon_prober_spec(session->prober, "cycles");
    PmonVerdict kernel = pmon_prober_spec(session->prober, "context-switches");
    g_autoptr(GError) obstacle = NULL;
    if (hardware.unlockable || kernel.unlockable)
        pmon_unlock_is_possible(&obstacle);
    const char *reason = hardware.status != PMON_STATUS_OK ? pmon_reason_text(hardware.reason)
                         : obstacle                        ? pmon_reason_text(kernel.reason)
                                                           : NULL;
    /* The banner says that already. */
    if (!reason || (hardware.unlockable && !obstacle))
        return NULL;
    return g_strjoin(" ", reason, obstacle ? obstacle->message : NULL, NULL);
}

static void refresh_unlock(PmonWindow *self)
{
    PmonSession *session = self->session;
    gboolean offered = pmon_session_can_unlock(session);
    gtk_widget_set_visible(self->unlock_bar, offered && !self->is_unlock_dismissed);
    gtk_widget_set_sensitive(self->unlock_button, !session->is_unlocking);
    gtk_label_set_text(
        self->unlock_label,
        session->is_unlocking                  ? _("Waiting for permission…")
        : session->sampling_refusal.unlockable ? _("Seeing what ran needs permission.")
        : session->program                     ? _("Counting in kernel mode needs permission.")
                           : _("The kernel's performance counters need permission."));
    g_autofree char *quiet_line = quiet_line_of(session);
    gtk_label_set_text(self->quiet_line, quiet_line ? quiet_line : "");
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->quiet_line), quiet_line);
    gtk_widget_set_visible(GTK_WIDGET(self->quiet_line), quiet_line != NULL);
}

void pmon_window_dismiss_notice(PmonWindow *self)
{
    g_clear_handle_id(&self->notice_timer, g_source_remove);
    gtk_widget_set_visible(self->notice_bar, FALSE);
    gtk_widget_remove_css_class(self->notice_bar, "failure");
}

static void on_notice_expired(gpointer data)
{
    PmonWindow *self = data;
    self->notice_timer = 0;
    pmon_window_dismiss_notice(self);
}

/* An error stays until it is closed, and later notices line up under it. */
static void show_notice(PmonWindow *self, const PmonNotice *notice)
{
    gboolean follows_error = gtk_widget_has_css_class(self->notice_bar, "failure");
    g_auto(GStrv) lines =
        g_strsplit(follows_error ? gtk_label_get_text(self->notice_label) : "", "\n", -1);
    g_autoptr(GString) text = g_string_new(NULL);
    for (int count = g_strv_length(lines), i = MAX(0, count - MAX_NOTICE_LINES + 1); i < count;
         i++) {
        if (!g_str_equal(lines[i], notice->text))
            g_string_append_printf(text, "%s\n", lines[i]);
    }
    pmon_window_dismiss_notice(self);
    gtk_label_set_text(self->notice_label, g_string_append(text, notice->text)->str);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->notice_label), text->str);
    g_free(self->noticed_recording);
    self->noticed_recording = g_strdup(notice->recording);
    gtk_widget_set_visible(self->notice_open, notice->recording != NULL);
    gtk_widget_set_visible(self->notice_bar, TRUE);
    if (notice->is_error || follows_error)
        gtk_widget_add_css_class(self->notice_bar, "failure");
    else if (!notice->recording)
        self->notice_timer = g_timeout_add_once(NOTICE_SECONDS * 1000, on_notice_expired, self);
}

void pmon_window_tell_error(PmonWindow *self, GError *error)
{
    if (error) {
        pmon_session_tell(self->session, g_strdup(error->message), TRUE, NULL);
        g_error_free(error);
    }
}

void pmon_window_refresh_bars(PmonWindow *self)
{
    refresh_title(self);
    refresh_unlock(self);
    for (PmonNotice *notice; (notice = g_queue_pop_head(&self->session->notices));
         pmon_notice_free(notice))
        show_notice(self, notice);
}

void pmon_window_refresh_period(PmonWindow *self)
{
    const PmonTimeline *timeline = &self->timeline;
    /* A bar that came up in mid-drag would move the graphs under the pointer. */
    if (self->is_dragging && !gtk_widget_get_visible(self->period_bar))
        return;
    gboolean selected = pmon_timeline_has_selection(timeline),
             looks_back = !timeline->view.live && !self->session->file;
    double seconds = (double)ABS(timeline->cursor_ns - timeline->anchor_ns) / PMON_NS_PER_S;
    g_autofree char *text = selected ? g_strdup_printf(_("%.*f s selected"),
                                                       seconds < 1     ? 3
                                                       : seconds < 100 ? 2
                                                                       : 0,
                                                       seconds)
                                     : g_strdup(_("Looking back"));
    gtk_label_set_text(self->period_label, text);
    gtk_widget_set_visible(self->live_button, looks_back);
    gtk_widget_set_visible(self->save_button, selected);
    gtk_widget_set_visible(self->clear_button, selected);
    gtk_widget_set_visible(self->period_bar, selected || looks_back || self->is_dragging);
    GAction *save = g_action_map_lookup_action(G_ACTION_MAP(self), "save-selection");
    g_simple_action_set_enabled(G_SIMPLE_ACTION(save), selected);
}
