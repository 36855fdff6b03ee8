#include "remote/agent_questions.h"

#include <glib/gstdio.h>

#include "feed/questions.h"
#include "remote/agent_feeds.h"

static void answer_events(PmonOffer *offer, PmonAgentMessage *message)
{
    gboolean featured_only = pmon_code_number(message->fields, 0, 1);
    g_autofree char *pattern = pmon_get_text(message->fields, PMON_TEXT_OPTIONAL);
    g_autoptr(GPtrArray) entries =
        pattern ? pmon_offer_list_qualified(offer, pattern) : pmon_offer_list(offer, featured_only);
    pmon_code_number(message->answer, entries != NULL, 1);
    if (!entries)
        return;
    for (guint i = 0; i < entries->len; i++) {
        PmonEntry *entry = entries->pdata[i];
        entry->verdict = pmon_offer_check_entry(offer, entry);
    }
    pmon_code_entries(message->answer, entries);
}

static void answer_description(PmonOffer *offer, PmonAgentMessage *message)
{
    g_autofree char *spec = pmon_get_text(message->fields, PMON_TEXT_NAME);
    g_auto(PmonColumn) column = {0};
    pmon_offer_describe(offer, spec, &column);
    pmon_code_column(message->answer, &column);
}

static void answer_presets(PmonOffer *offer, PmonAgentMessage *message)
{
    g_autoptr(GPtrArray) presets = pmon_offer_presets(offer);
    pmon_code_presets(message->answer, presets);
}

static void answer_tree(PmonOffer *offer, PmonAgentMessage *message)
{
    g_autoptr(PmonTree) tree = pmon_offer_tree(offer);
    pmon_code_tree(message->answer, tree);
}

static void answer_fit(PmonOffer *offer, PmonAgentMessage *message)
{
    g_autoptr(GPtrArray) owner = pmon_presets_new();
    PmonPreset *preset = g_new0(PmonPreset, 1);
    g_ptr_array_add(owner, preset);
    pmon_code_preset(message->fields, preset);
    gboolean share = pmon_code_number(message->fields, 0, 1);
    if (!pmon_coder_is_sound(message->fields))
        return;
    g_auto(PmonPresetFit) fit = pmon_offer_fit_preset(offer, preset, share);
    pmon_put_text(message->answer, fit.shortage, PMON_TEXT_OPTIONAL);
    pmon_code_words(message->answer, &fit.specs, PMON_GRAPHS, PMON_TEXT_NAME);
}

static void answer_first_run(PmonOffer *offer, PmonAgentMessage *message)
{
    PmonVerdict hardware;
    g_auto(GStrv) specs = pmon_offer_first_run(offer, &hardware);
    pmon_code_verdict(message->answer, &hardware);
    pmon_code_words(message->answer, &specs, PMON_GRAPHS, PMON_TEXT_NAME);
}

static void answer_from_offer(PmonAgentState *state, PmonAgentMessage *message,
                              void (*answer)(PmonOffer *, PmonAgentMessage *))
{
    g_auto(PmonTarget) target = {0};
    pmon_code_target(message->fields, &target);
    if (!pmon_coder_is_sound(message->fields) ||
        !pmon_agent_complete_target(state, &target, &message->error))
        return;
    g_autoptr(PmonOffer) offer = pmon_computer_new_offer(state->computer, &target);
    answer(offer, message);
}

static void answer_loads(PmonComputer *computer, PmonAgentMessage *message)
{
    g_autofree double *loads = computer->ops->read_loads(computer);
    guint count = pmon_code_count(message->answer, computer->cores->len, PMON_MAX_CPUS);
    for (guint i = 0; i < count; i++)
        pmon_code_double(message->answer, loads[i]);
}

static void answer_processes(PmonComputer *computer, PmonAgentMessage *message)
{
    g_autoptr(GArray) processes = computer->ops->list_processes(computer, &message->error);
    if (processes)
        pmon_code_processes(message->answer, processes);
}

static void answer_cgroups(PmonComputer *computer, PmonAgentMessage *message)
{
    g_autoptr(GArray) cgroups = computer->ops->list_cgroups(computer, &message->error);
    if (cgroups)
        pmon_code_cgroups(message->answer, cgroups);
}

static void answer_cgroup(PmonComputer *computer, PmonAgentMessage *message)
{
    g_autofree char *name = pmon_get_text(message->fields, PMON_TEXT_RAW | PMON_TEXT_LONG);
    pmon_put_text(message->answer, computer->ops->find_cgroup(computer, name, &message->error),
                  PMON_TEXT_RAW);
}

static void answer_task(PmonComputer *computer, PmonAgentMessage *message)
{
    pid_t id = (pid_t)pmon_code_number(message->fields, 0, G_MAXINT);
    computer->ops->check_task(computer, id, pmon_code_number(message->fields, 0, 1),
                              &message->error);
}

static void answer_source(PmonComputer *computer, PmonAgentMessage *message)
{
    gint64 sampled_us = (gint64)pmon_code_number(message->fields, 0, G_MAXINT64);
    guint count = pmon_code_count(message->fields, 0, PMON_MAX_QUOTES);
    g_autofree PmonQuote *quotes = g_new0(PmonQuote, count);
    for (guint i = 0; i < count; i++) {
        quotes[i].path = pmon_get_text(message->fields, PMON_TEXT_NAME);
        quotes[i].number = pmon_code_number(message->fields, 0, G_MAXUINT);
    }
    g_autofree char *caveat = computer->ops->quote_source(computer, sampled_us, quotes, count);
    for (guint i = 0; i < count; i++) {
        pmon_put_text(message->answer, quotes[i].text, PMON_TEXT_OPTIONAL);
        g_free(quotes[i].text);
        g_free((char *)quotes[i].path);
    }
    pmon_put_text(message->answer, caveat, PMON_TEXT_OPTIONAL);
}

static void answer_save_preset(PmonComputer *computer, PmonAgentMessage *message)
{
    g_autofree char *name = pmon_get_text(message->fields, PMON_TEXT_NAME);
    g_auto(GStrv) specs = NULL;
    pmon_code_words(message->fields, &specs, PMON_GRAPHS, PMON_TEXT_NAME);
    if (pmon_coder_require(message->fields, !specs || g_strv_length(specs) == PMON_GRAPHS))
        computer->ops->save_preset(computer, name, (const char **)specs, &message->error);
}

/* A list's name says which processor it is for, so it is kept. */
static void answer_import_list(PmonComputer *computer, PmonAgentMessage *message)
{
    g_autofree char *name = pmon_get_text(message->fields, PMON_TEXT_NAME);
    PmonWire content = pmon_code_bytes(message->fields, NULL, 0);
    if (!pmon_coder_require(message->fields, *name && !strchr(name, '/')))
        return;
    g_autofree char *folder = g_dir_make_tmp("pmon-import-XXXXXX", &message->error);
    if (!folder)
        return;
    /* A map file is sought two folders up, where others must not be able to put one. */
    g_autofree char *outer = g_build_filename(folder, "list", NULL);
    g_autofree char *inner = g_build_filename(outer, "events", NULL);
    g_autofree char *path = g_build_filename(inner, name, NULL);
    g_mkdir_with_parents(inner, 0700);
    if (g_file_set_contents(path, (const char *)content.at, content.end - content.at,
                            &message->error)) {
        g_autofree char *kept_in = computer->ops->import_list(computer, path, &message->error);
        pmon_put_text(message->answer, kept_in, PMON_TEXT_NAME);
        g_unlink(path);
    }
    g_rmdir(inner);
    g_rmdir(outer);
    g_rmdir(folder);
}

void pmon_agent_answer_question(PmonAgentState *state, PmonAgentMessage *message)
{
    static const struct {
        void (*of_offer)(PmonOffer *offer, PmonAgentMessage *message);
        void (*of_computer)(PmonComputer *computer, PmonAgentMessage *message);
    } answers[PMON_N_MESSAGE_KINDS] = {
        [PMON_ASK_EVENTS] = {.of_offer = answer_events},
        [PMON_ASK_DESCRIPTION] = {.of_offer = answer_description},
        [PMON_ASK_PRESETS] = {.of_offer = answer_presets},
        [PMON_ASK_TREE] = {.of_offer = answer_tree},
        [PMON_ASK_FIT] = {.of_offer = answer_fit},
        [PMON_ASK_FIRST_RUN] = {.of_offer = answer_first_run},
        [PMON_ASK_LOADS] = {.of_computer = answer_loads},
        [PMON_ASK_PROCESSES] = {.of_computer = answer_processes},
        [PMON_ASK_CGROUPS] = {.of_computer = answer_cgroups},
        [PMON_ASK_CGROUP] = {.of_computer = answer_cgroup},
        [PMON_ASK_TASK] = {.of_computer = answer_task},
        [PMON_ASK_SOURCE] = {.of_computer = answer_source},
        [PMON_ASK_SAVE_PRESET] = {.of_computer = answer_save_preset},
        [PMON_ASK_IMPORT_LIST] = {.of_computer = answer_import_list},
    };
    if (answers[message->kind].of_offer)
        answer_from_offer(state, message, answers[message->kind].of_offer);
    else if (answers[message->kind].of_computer)
        answers[message->kind].of_computer(state->computer, message);
}
