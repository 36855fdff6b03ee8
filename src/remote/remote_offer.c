#include "remote/remote_offer.h"

#include "feed/offer_kind.h"
#include "remote/values.h"

#define MAX_DESCRIPTIONS 1024

/* Each question takes a round trip, so a list comes with its verdicts, and answers are kept. */
typedef struct {
    PmonOffer offer;
    PmonLink *link;
    PmonTarget target;
    GPtrArray *lists[2]; /* all, and the featured; NULL until they have come */
    GHashTable *columns; /* by spec */
} Remote;

static PmonQuestion begin(PmonOffer *offer, PmonMessageKind kind)
{
    Remote *remote = (Remote *)offer;
    PmonQuestion call = pmon_question_begin(remote->link, kind);
    pmon_code_target(&call.fields, &remote->target);
    return call;
}

static void offer_free(PmonOffer *offer)
{
    Remote *remote = (Remote *)offer;
    for (guint i = 0; i < G_N_ELEMENTS(remote->lists); i++)
        g_clear_pointer(&remote->lists[i], g_ptr_array_unref);
    g_hash_table_unref(remote->columns);
    pmon_target_clear(&remote->target);
    g_free(remote);
}

/* NULL without an answer, and where @pattern, unless NULL, names no PMU. */
static GPtrArray *ask_for_events(PmonOffer *offer, gboolean featured_only, const char *pattern)
{
    g_auto(PmonQuestion) call = begin(offer, PMON_ASK_EVENTS);
    pmon_code_number(&call.fields, featured_only, 1);
    pmon_put_text(&call.fields, pattern, PMON_TEXT_OPTIONAL);
    if (!pmon_question_ask(&call, NULL) || !pmon_code_number(&call.fields, 0, 1))
        return NULL;
    g_autoptr(GPtrArray) entries = pmon_entries_new();
    pmon_code_entries(&call.fields, entries);
    return pmon_question_end(&call, NULL) ? g_steal_pointer(&entries) : NULL;
}

static GPtrArray *list(PmonOffer *offer, gboolean featured_only)
{
    GPtrArray **kept = &((Remote *)offer)->lists[featured_only != 0];
    /* The browser is where lists are imported, so its own is always fresh. */
    GPtrArray *entries = featured_only && *kept ? NULL : ask_for_events(offer, featured_only, NULL);
    if (entries) {
        g_clear_pointer(kept, g_ptr_array_unref);
        *kept = entries;
    }
    return *kept ? g_ptr_array_ref(*kept) : pmon_entries_new();
}

static GPtrArray *list_qualified(PmonOffer *offer, const char *pattern)
{
    return strstr(pattern, "::") ? ask_for_events(offer, FALSE, pattern) : NULL;
}

static void column_free(gpointer column)
{
    pmon_column_clear(column);
    g_free(column);
}

static void describe(PmonOffer *offer, const char *spec, PmonColumn *column)
{
    Remote *remote = (Remote *)offer;
    const PmonColumn *known = g_hash_table_lookup(remote->columns, spec);
    if (known) {
        pmon_column_copy(column, known);
        return;
    }
    g_auto(PmonQuestion) call = begin(offer, PMON_ASK_DESCRIPTION);
    g_auto(PmonColumn) told = {0};
    pmon_put_text(&call.fields, spec, PMON_TEXT_NAME);
    pmon_question_ask(&call, NULL);
    pmon_code_column(&call.fields, &told);
    if (!pmon_question_end(&call, NULL)) {
        pmon_column_init_bare(column, spec);
        column->verdict = pmon_link_verdict(remote->link);
        return;
    }
    pmon_column_copy(column, &told);
    /* An import may make a wrong spec right, and what is offline may return. */
    if (told.verdict.status >= PMON_STATUS_OFFLINE ||
        g_hash_table_size(remote->columns) == MAX_DESCRIPTIONS)
        return;
    g_hash_table_insert(remote->columns, g_strdup(spec), g_memdup2(&told, sizeof told));
    told = (PmonColumn){0};
}

static PmonVerdict check(PmonOffer *offer, const char *spec)
{
    g_auto(PmonColumn) column = {0};
    describe(offer, spec, &column);
    return column.verdict;
}

static PmonVerdict check_entry(PmonOffer *offer, const PmonEntry *entry)
{
    return entry->verdict;
}

static GPtrArray *presets(PmonOffer *offer)
{
    g_auto(PmonQuestion) call = begin(offer, PMON_ASK_PRESETS);
    GPtrArray *all = pmon_presets_new();
    pmon_question_ask(&call, NULL);
    pmon_code_presets(&call.fields, all);
    if (!pmon_question_end(&call, NULL))
        g_ptr_array_set_size(all, 0);
    return all;
}

static PmonTree *tree(PmonOffer *offer)
{
    g_auto(PmonQuestion) call = begin(offer, PMON_ASK_TREE);
    PmonTree *told = pmon_tree_new();
    call.is_patient = TRUE;
    pmon_question_ask(&call, NULL);
    pmon_code_tree(&call.fields, told);
    if (!pmon_question_end(&call, NULL)) {
        g_array_set_size(told->nodes, 0);
        told->verdict = pmon_link_verdict(((Remote *)offer)->link);
    }
    return told;
}

/* Four specs; without an answer, the first of @wanted. */
static GStrv read_four(PmonQuestion *call, char *const *wanted)
{
    g_auto(GStrv) specs = NULL;
    pmon_code_words(&call->fields, &specs, PMON_GRAPHS, PMON_TEXT_NAME);
    pmon_coder_require(&call->fields, specs && g_strv_length(specs) == PMON_GRAPHS);
    if (pmon_question_end(call, NULL))
        return g_steal_pointer(&specs);
    GStrv first = g_new0(char *, PMON_GRAPHS + 1);
    for (guint i = 0; i < PMON_GRAPHS; i++)
        first[i] = g_strdup(wanted[i]);
    return first;
}

static PmonPresetFit fit_preset(PmonOffer *offer, const PmonPreset *preset, gboolean share)
{
    g_auto(PmonQuestion) call = begin(offer, PMON_ASK_FIT);
    pmon_code_preset(&call.fields, (PmonPreset *)preset);
    pmon_code_number(&call.fields, share, 1);
    pmon_question_ask(&call, NULL);
    PmonPresetFit fit = {.shortage = pmon_get_text(&call.fields, PMON_TEXT_OPTIONAL)};
    fit.specs = read_four(&call, preset->specs);
    return fit;
}

static GStrv first_run(PmonOffer *offer, PmonVerdict *hardware)
{
    g_auto(PmonQuestion) call = begin(offer, PMON_ASK_FIRST_RUN);
    g_auto(GStrv) wanted = pmon_first_run_specs(&((Remote *)offer)->target);
    PmonVerdict verdict;
    pmon_question_ask(&call, NULL);
    pmon_code_verdict(&call.fields, &verdict);
    if (hardware)
        *hardware = verdict;
    return read_four(&call, wanted);
}

PmonOffer *pmon_remote_offer_new(PmonLink *link, const PmonTarget *target)
{
    static const PmonOfferOps ops = {
        .free = offer_free,
        .list = list,
        .list_qualified = list_qualified,
        .check = check,
        .check_entry = check_entry,
        .describe = describe,
        .presets = presets,
        .tree = tree,
        .fit_preset = fit_preset,
        .first_run = first_run,
    };
    Remote *remote = g_new(Remote, 1);
    *remote = (Remote){
        .offer = {&ops},
        .link = link,
        .target = pmon_target_copy(target),
        .columns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, column_free),
    };
    return &remote->offer;
}
