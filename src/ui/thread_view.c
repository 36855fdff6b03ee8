#include "ui/thread_view.h"

#include <glib/gi18n-lib.h>

enum { SHARE, PREEMPTED, COUNT, NAME, TID, PROGRAM, PID, N_COLUMNS };

static const PmonTableColumn columns[N_COLUMNS + 1] = {
    [SHARE] = {N_("Share"), PMON_TABLE_SHARE},
    [PREEMPTED] = {N_("Preempted"), PMON_TABLE_SHARE},
    [COUNT] = {N_("Samples"), PMON_TABLE_COUNT, .needs_width = 600},
    [NAME] = {N_("Thread"), PMON_TABLE_NAME},
    [TID] = {N_("TID"), PMON_TABLE_ID},
    [PROGRAM] = {N_("Program"), PMON_TABLE_ASIDE, .needs_width = 460},
    [PID] = {N_("PID"), PMON_TABLE_ID, .needs_width = 700},
};

static char *key_of(const PmonRankedGroup *thread)
{
    return g_strdup_printf("%" G_GUINT64_FORMAT, thread->key);
}

static char *name_threads(const PmonRanking *ranking, const GArray *keys)
{
    for (guint i = 0; ranking && keys->len == 1 && i < ranking->threads->len; i++) {
        const PmonRankedGroup *thread = ranking->threads->pdata[i];
        if (thread->key == g_array_index(keys, PmonThreadKey, 0))
            return g_strdup_printf("%s (%d)", thread->name, thread->tid);
    }
    return g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%u thread", "%u threads", keys->len),
                           keys->len);
}

static void on_chosen(PmonTable *table, PmonInquiry *inquiry)
{
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(PmonThreadKey));
    GHashTableIter chosen;
    g_hash_table_iter_init(&chosen, pmon_table_chosen(table));
    for (gpointer text; g_hash_table_iter_next(&chosen, &text, NULL);) {
        PmonThreadKey key = g_ascii_strtoull(text, NULL, 10);
        g_array_append_val(keys, key);
    }
    g_autofree char *name = name_threads(pmon_inquiry_ranking(inquiry), keys);
    pmon_inquiry_set_threads(inquiry, keys, name);
}

static void follow_filter(PmonTable *table, PmonInquiry *inquiry)
{
    if (!pmon_inquiry_threads_name(inquiry) && g_hash_table_size(pmon_table_chosen(table)))
        pmon_table_choose(table, NULL);
}

void pmon_thread_view_refresh(PmonTable *table, PmonInquiry *inquiry)
{
    const PmonRanking *ranking = pmon_inquiry_ranking(inquiry);
    PmonTableModel *rows = pmon_table_refill(table);
    for (guint i = 0; i < ranking->threads->len; i++) {
        const PmonRankedGroup *thread = ranking->threads->pdata[i];
        g_autofree char *key = key_of(thread);
        pmon_table_model_add(
            rows, key,
            (PmonTableValue[N_COLUMNS]){
                [SHARE].number = thread->share,
                [PREEMPTED].number = thread->share * thread->preempted / thread->weight,
                [COUNT].number = thread->samples,
                [NAME].text = thread->name,
                [TID].number = thread->tid > 0 ? thread->tid : NAN,
                [PROGRAM].text = thread->program,
                [PID].number = thread->pid > 0 ? thread->pid : NAN,
            });
    }
    pmon_table_show(table, "");
    pmon_table_set_title(table, PREEMPTED, ranking->of_waits ? _("Preempted") : NULL);
    pmon_table_set_title(table, COUNT, ranking->of_waits ? _("Waits") : _("Samples"));
}

PmonTable *pmon_thread_view_new(PmonInquiry *inquiry)
{
    PmonTable *table = pmon_table_new(_("Threads"), columns);
    g_signal_connect_object(table, "chosen", G_CALLBACK(on_chosen), inquiry, 0);
    g_signal_connect_object(inquiry, "changed", G_CALLBACK(follow_filter), table,
                            G_CONNECT_SWAPPED);
    return table;
}
