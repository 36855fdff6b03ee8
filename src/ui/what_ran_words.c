#include "ui/what_ran_words.h"

#include <glib/gi18n-lib.h>
#include <signal.h>

#include "feed/questions.h"
#include "model/text.h"

/* In per cent. Fewer cut stacks than this are only a part of the summary. */
#define NOTABLE_CUT_SHARE 2
#define STALLED_CPU_SHARE 10
#define MAX_NAME_CHARACTERS 16

void pmon_remark_clear(PmonRemark *remark)
{
    g_free(remark->text);
    g_free(remark->remedy);
}

void pmon_remark_show_remedy(const PmonRemark *remark, GtkButton *button)
{
    gtk_widget_set_visible(GTK_WIDGET(button), remark->remedy != NULL);
    if (!remark->remedy)
        return;
    GtkActionable *actionable = GTK_ACTIONABLE(button);
    GVariant *target = gtk_actionable_get_action_target_value(actionable);
    if (!g_strcmp0(gtk_button_get_label(button), remark->remedy) &&
        (target ? g_variant_get_int32(target) : 0) == remark->pid)
        return;
    gtk_button_set_label(button, remark->remedy);
    /* GTK objects to an action that has another's argument, even for a moment. */
    gtk_actionable_set_action_name(actionable, NULL);
    gtk_actionable_set_action_target_value(actionable,
                                           remark->pid ? g_variant_new_int32(remark->pid) : NULL);
    gtk_actionable_set_action_name(actionable, remark->action);
}

static PmonRemark say(const char *text, const char *remedy, const char *action)
{
    return (PmonRemark){.text = g_strdup(text), .remedy = g_strdup(remedy), .action = action};
}

static PmonFlow flow_of(PmonInquiry *inquiry)
{
    return pmon_dataset_flow(pmon_scene_dataset(pmon_inquiry_scene(inquiry)));
}

static PmonRemark why_no_samples(PmonInquiry *inquiry, PmonChannel *channel)
{
    PmonScene *scene = pmon_inquiry_scene(inquiry);
    PmonControls *controls = pmon_scene_controls(scene);
    PmonVerdict refusal = controls
                              ? pmon_permission_sampling_refusal(pmon_controls_permission(controls))
                              : pmon_channel_sampling(channel).verdict;
    const char *far_host = controls ? pmon_controls_computer(controls)->host : NULL;
    /* No banner offers Unlock there. */
    if (refusal.unlockable && far_host) {
        g_autofree char *advice = pmon_advise_on_permission(far_host);
        return (PmonRemark){.text = g_strjoin(" ", pmon_reason_text(refusal.reason), advice, NULL)};
    }
    if (refusal.reason)
        return say(pmon_reason_text(refusal.reason), NULL, NULL);
    if (pmon_channel_has_samples_file(channel))
        return say(_("No samples could be read from this recording's samples file."), NULL, NULL);
    if (!pmon_channel_can(channel, PMON_FEED_SAMPLES))
        return say(_("This recording has no samples. To keep them, record while What Ran is on, or "
                     "with “pmon record --profile”."),
                   NULL, NULL);
    if (flow_of(inquiry) == PMON_FLOW_ENDED)
        return say(_("The program ended before it was sampled. With --profile, it is sampled from "
                     "its start."),
                   NULL, NULL);
    if (!pmon_session_is_sampling(pmon_scene_session(scene)))
        return say(_("Sampling is off."), _("Start Sampling"), "ran.sample");
    return say(_("Nothing is sampled while the counters are released."), _("Resume"), "win.pause");
}

static PmonRemark why_no_weight(PmonInquiry *inquiry, const PmonRanking *ranking)
{
    const PmonSampleQuery *query = pmon_inquiry_query(inquiry);
    gboolean is_selected = pmon_inquiry_is_of_selection(inquiry);
    if (query->to_ns <= ranking->sampling.started_ns)
        return say(_("Sampling began after this period. Drag across a later one."),
                   is_selected ? _("Show What Is in View") : NULL, "win.clear-selection");
    const char *text = ranking->of_waits       ? _("No thread waited in this period.")
                       : !ranking->by_cpu_time ? _("No event was sampled in this period.")
                                               : _("Nothing ran in this period.");
    if (pmon_inquiry_begins_unsampled(inquiry))
        text = _("There are no samples since sampling began. What came before was not sampled.");
    /* Then it is not known that nothing did. */
    if (ranking->incomplete)
        text = _("This period has no samples.");
    PmonRemark remark = {.text = g_strjoin(" ", text, ranking->caveat, NULL)};
    if (ranking->of_waits || (ranking->sampling.has_waits && !ranking->incomplete)) {
        remark.remedy = g_strdup(ranking->of_waits ? _("Show What Ran") : _("Show What Waited"));
        remark.action = ranking->of_waits ? "ran.running" : "ran.waiting";
    }
    return remark;
}

PmonRemark pmon_what_ran_emptiness(PmonInquiry *inquiry, gboolean ignores_filter)
{
    PmonChannel *channel = pmon_session_shown(pmon_scene_session(pmon_inquiry_scene(inquiry)));
    PmonSampling sampling = pmon_channel_sampling(channel);
    const PmonRanking *ranking = pmon_inquiry_ranking(inquiry);
    if (!sampling.started_ns)
        return why_no_samples(inquiry, channel);
    if (pmon_inquiry_is_of_waits(inquiry) && !sampling.has_waits)
        return say(sampling.no_waits.reason ? pmon_reason_text(sampling.no_waits.reason)
                                            : _("Waits were not sampled."),
                   _("Show What Ran"), "ran.running");
    if (!ranking)
        return say(pmon_inquiry_is_late(inquiry) ? _("Looking up names…") : "", NULL, NULL);
    if (!ranking->threads->len)
        return why_no_weight(inquiry, ranking);
    if (ranking->weight > 0 || ignores_filter)
        return (PmonRemark){0};
    return say(ranking->of_waits ? _("The chosen threads did not wait in this period.")
                                 : _("The chosen threads have no samples in this period."),
               _("Show All Threads"), "ran.all-threads");
}

const char *pmon_what_ran_hint(PmonInquiry *inquiry)
{
    return flow_of(inquiry) == PMON_FLOW_RUNNING && !pmon_inquiry_is_of_selection(inquiry) &&
                   pmon_scene_controls(pmon_inquiry_scene(inquiry))
               ? _("Sampling. Drag across a graph to see what ran in that period.")
               : NULL;
}

/* Adds @text, unless it is NULL, after a @separator. */
static void add(GString *to, const char *separator, const char *text)
{
    if (text)
        g_string_append(g_string_append(to, to->len ? separator : ""), text);
}

char *pmon_what_ran_summary(PmonInquiry *inquiry)
{
    const PmonRanking *ranking = pmon_inquiry_ranking(inquiry);
    const PmonSchema *schema = pmon_scene_schema(pmon_inquiry_scene(inquiry));
    g_autofree char *heading = pmon_ranking_heading(ranking);
    g_autofree char *cuts = ranking->cut_share > 0 && ranking->cut_share < NOTABLE_CUT_SHARE
                                ? pmon_ranking_describe_cuts(ranking)
                                : NULL;
    GString *text =
        g_string_new(pmon_inquiry_is_of_selection(inquiry)    ? _("The selection.")
                     : pmon_inquiry_begins_unsampled(inquiry) ? _("Since sampling began.")
                                                              : _("In view."));
    /* The figures above may be of the one band under the pointer. */
    if (schema && pmon_schema_is_split(schema))
        add(text, " ", pmon_schema_has_threads(schema) ? _("Of all threads.") : _("Of all CPUs."));
    add(text, " ", heading);
    add(text, " ", cuts);
    return g_string_free(text, FALSE);
}

/* The weight of a program's stacks that are cut. */
static double cut_weight(const PmonRanking *ranking, const char *program)
{
    const PmonCallNode *root = pmon_call_graph_root(ranking->graph, FALSE);
    for (guint i = 0; i < pmon_call_node_n_children(root); i++) {
        const PmonCallNode *node = pmon_call_node_child(root, i);
        if (!g_str_equal(node->function->name, program))
            continue;
        for (guint k = 0; k < pmon_call_node_n_children(node); k++) {
            if (pmon_call_node_child(node, k)->function->kind == PMON_FUNCTION_CUT)
                return pmon_call_node_child(node, k)->amount.weight;
        }
    }
    return 0;
}

static gboolean is_chosen(const PmonSampleQuery *query, const PmonRankedGroup *thread)
{
    for (guint i = 0; i < query->n_threads; i++) {
        if (query->threads[i] == thread->key)
            return TRUE;
    }
    return !query->n_threads;
}

/* The busiest thread with cut stacks, of a process that still runs and is the user's. Or NULL. */
static const PmonRankedGroup *worth_following(PmonInquiry *inquiry, const PmonRanking *ranking)
{
    PmonControls *controls = pmon_scene_controls(pmon_inquiry_scene(inquiry));
    if (!controls || pmon_controls_watched(controls)->program ||
        ranking->sampling.stacks != PMON_STACKS_BY_FRAME_POINTER ||
        ranking->cut_shares[PMON_CUT_NO_FRAME_POINTER] < NOTABLE_CUT_SHARE)
        return NULL;
    /* Another computer is asked only when the user takes up the offer. */
    gboolean is_far = pmon_controls_computer(controls)->host != NULL;
    for (guint i = 0; i < ranking->threads->len; i++) {
        const PmonRankedGroup *thread = ranking->threads->pdata[i];
        if (is_chosen(pmon_inquiry_query(inquiry), thread) && thread->pid > 0 &&
            (is_far || (thread->pid != getpid() && !kill(thread->pid, 0))) &&
            pmon_ranking_share(ranking, cut_weight(ranking, thread->program)) >= NOTABLE_CUT_SHARE)
            return thread;
    }
    return NULL;
}

static gboolean is_stall(PmonInquiry *inquiry, const PmonRanking *ranking)
{
    gint64 from_ns, to_ns;
    return pmon_scene_selection(pmon_inquiry_scene(inquiry), &from_ns, &to_ns) &&
           pmon_inquiry_is_of_selection(inquiry) && !ranking->of_waits && ranking->by_cpu_time &&
           ranking->sampling.has_waits && !ranking->incomplete &&
           100 * ranking->weight < STALLED_CPU_SHARE * (double)(to_ns - from_ns);
}

PmonRemark pmon_what_ran_notes(PmonInquiry *inquiry)
{
    const PmonRanking *ranking = pmon_inquiry_ranking(inquiry);
    const PmonRankedGroup *thread = worth_following(inquiry, ranking);
    g_autofree char *cuts =
        ranking->cut_share >= NOTABLE_CUT_SHARE ? pmon_ranking_describe_cuts(ranking) : NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    PmonRemark remark = {0};
    if (is_stall(inquiry, ranking)) {
        add(text, "", _("Little ran in this period."));
        remark = say(NULL, _("Show What Waited"), "ran.waiting");
    } else if (thread) {
        g_autofree char *name = pmon_text_shorten(thread->program, MAX_NAME_CHARACTERS);
        /* Translators: %s is a program's name. */
        remark = (PmonRemark){.remedy = g_strdup_printf(_("Follow %s"), name),
                              .action = "ran.follow",
                              .pid = thread->pid};
    }
    add(text, "\n\n", cuts);
    for (guint i = 0; i < ranking->notes->len; i++)
        add(text, "\n\n", ranking->notes->pdata[i]);
    remark.text = text->len ? g_strdup(text->str) : NULL;
    return remark;
}
