#include "cli/cli.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

#include "feed/local_computer.h"
#include "feed/questions.h"
#include "host/perf.h"
#include "host/startup.h"
#include "model/error.h"
#include "model/printable.h"
#include "remote/protocol.h"
#include "remote/remote_computer.h"

/* Where the counting is, if the user is at the other end of ssh. */
static const char *ssh_host;
static int result_fd = STDOUT_FILENO;

const char *pmon_cli_ssh_host(void)
{
    return ssh_host;
}

void pmon_cli_say_problems(PmonCli *cli)
{
    for (char *problem; (problem = cli->computer->ops->take_problem(cli->computer));
         g_free(problem))
        pmon_say("%s", problem);
}

void pmon_cli_free(PmonCli *cli)
{
    if (cli->computer)
        pmon_cli_say_problems(cli);
    g_clear_pointer(&cli->program, pmon_followed_free);
    g_clear_pointer(&cli->computer, pmon_computer_free);
    g_clear_pointer(&cli->unlock, pmon_unlock_free);
    g_strfreev(cli->words);
    g_strfreev(cli->far_words);
    g_strfreev(cli->event_lists);
    g_free(cli->host);
    g_free(cli->sysroot);
    g_free(cli);
}

static gboolean is_habit(const PmonPerfHabit *habit, const char *word)
{
    if (g_str_has_prefix(word, "--"))
        return g_str_has_prefix(word + 2, habit->name) &&
               strchr("=", word[2 + strlen(habit->name)]);
    return habit->letter && word[0] == '-' && word[1] == habit->letter;
}

static gboolean refuse_option(const PmonSyntax *syntax, char *const *words, const GError *wrong,
                              GError **error)
{
    for (char *const *word = words + 1; wrong->code == G_OPTION_ERROR_UNKNOWN_OPTION && *word;
         word++) {
        for (const PmonPerfHabit *habit = syntax->perf_habits; habit && habit->name; habit++) {
            if (is_habit(habit, *word))
                return pmon_fail_usage(error, _("pmon does not have perf's %.*s. %s"),
                                       (*word)[1] == '-' ? (int)strcspn(*word, "=") : 2, *word,
                                       _(habit->instead));
        }
    }
    return pmon_fail_usage(error, _("%s. See “pmon %s --help”."), wrong->message, words[0]);
}

static gboolean parse(PmonCli *cli, const PmonSyntax *syntax, const GOptionEntry *common,
                      char **argv, GError **error)
{
    const GOptionEntry json[] = {{"json", 'j', 0, G_OPTION_ARG_NONE, &cli->json, N_("Print JSON")},
                                 {NULL}};
    g_autofree char *usage = g_strconcat(argv[0], " ", syntax->arguments, NULL);
    g_autoptr(GOptionContext) context = g_option_context_new(syntax->arguments);
    g_option_context_set_summary(context, _(syntax->summary));
    const GOptionEntry *tables[G_N_ELEMENTS(syntax->options) + 3] = {NULL}, **table = tables;
    for (guint i = 0; i < G_N_ELEMENTS(syntax->options) && syntax->options[i]; i++)
        *table++ = syntax->options[i];
    if (syntax->has_json)
        *table++ = json;
    *table = common;
    for (table = tables; *table; table++)
        g_option_context_add_main_entries(context, *table, GETTEXT_PACKAGE);
    g_auto(GStrv) own = pmon_split_options(argv, tables,
                                           syntax->takes_bare_command ? PMON_COMMAND_AFTER_OPTIONS
                                           : syntax->takes_command    ? PMON_COMMAND_AFTER_DASHES
                                                                      : PMON_NO_COMMAND,
                                           &cli->command);
    g_auto(GStrv) typed = g_strdupv(own);
    g_autoptr(GError) wrong = NULL;
    /* --help prints this name before "[OPTION…]". */
    g_autofree char *name = g_strconcat("pmon ", argv[0], NULL);
    g_set_prgname(name);
    gboolean is_parsed = g_option_context_parse_strv(context, &own, &wrong);
    g_set_prgname("pmon");
    if (!is_parsed)
        return refuse_option(syntax, typed, wrong, error);
    guint n_words = cli->words ? g_strv_length(cli->words) : 0;
    if (n_words && !syntax->max_words && syntax->takes_command && !cli->command)
        return pmon_fail_usage(error, _("“%s” is not an option. To run it, put -- before it."),
                               cli->words[0]);
    if (n_words < syntax->min_words || n_words > syntax->max_words ||
        (cli->command && !*cli->command))
        return pmon_fail_usage(error, _("Usage: pmon %s"), usage);
    return TRUE;
}

PmonUnlock *pmon_cli_unlock_silently(PmonHost *host, PmonUnlockKind most)
{
    PmonUnlockKind kind;
    PmonUnlock *unlock =
        geteuid() && pmon_perf_paranoid(host) > 0 && pmon_unlock_find_silent(most, &kind)
            ? pmon_unlock_start_unattended(kind, NULL)
            : NULL;
    if (unlock)
        pmon_host_set_opener(host, pmon_unlock_opener(unlock));
    return unlock;
}

static void on_told(const char *text, gboolean is_error, gpointer unused)
{
    pmon_say("%s", text);
}

static gboolean connect_to_host(PmonCli *cli, PmonUnlockKind kind, GError **error)
{
    cli->computer = pmon_remote_computer_new(&(PmonRemoteOptions){.host = cli->host,
                                                                  .prompting = PMON_PROMPT_AS_USUAL,
                                                                  .sysroot = cli->sysroot,
                                                                  .event_lists = cli->event_lists,
                                                                  .may_unlock = TRUE,
                                                                  .most = kind},
                                             error);
    if (cli->computer)
        cli->computer->told = on_told;
    return cli->computer != NULL;
}

gboolean pmon_cli_gain_access(PmonCli *cli, PmonUnlockKind kind, GError **error)
{
    if (cli->host)
        return connect_to_host(cli, kind, error);
    if (ssh_host)
        cli->unlock = pmon_cli_unlock_silently(cli->context->host, kind);
    if (ssh_host || !cli->wants_unlock || geteuid() == 0)
        return TRUE;
    cli->unlock = pmon_unlock_start(kind, error);
    if (cli->unlock)
        pmon_host_set_opener(cli->context->host, pmon_unlock_opener(cli->unlock));
    return cli->unlock != NULL;
}

/* This is the host, and the result goes back to the user, who may have named a file for it. */
static void work_for_agent(PmonCli *cli, const char *argument)
{
    char *host;
    int fd = (int)g_ascii_strtoll(argument, &host, 10);
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    result_fd = fd;
    g_clear_pointer(&cli->host, g_free);
    ssh_host = g_intern_string(host + (*host == ':'));
}

PmonCli *pmon_cli_new(const PmonSyntax *syntax, char **argv, GError **error)
{
    g_autoptr(PmonCli) cli = g_new0(PmonCli, 1);
    g_auto(GStrv) all_words = g_strdupv(argv);
    g_autofree char *for_agent = NULL;
    int host_flags = syntax->only_reads_files ? G_OPTION_FLAG_HIDDEN : G_OPTION_FLAG_NONE;
    const GOptionEntry common[] = {
        {"host", 0, host_flags, G_OPTION_ARG_STRING, &cli->host,
         N_("Do this on another machine, through ssh"), N_("[USER@]HOST")},
        {"unlock", 0, 0, G_OPTION_ARG_NONE, &cli->wants_unlock,
         N_("Ask polkit for permission to count")},
        {"sysroot", 0, 0, G_OPTION_ARG_FILENAME, &cli->sysroot,
         N_("Read DIR/sys and DIR/proc, to describe another machine"), N_("DIR")},
        {"event-list", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &cli->event_lists,
         N_("Add a vendor's JSON file of events or metrics, or one of the kernel's folders; "
            "repeatable"),
         N_("FILE")},
        {PMON_FOR_AGENT_OPTION, 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &for_agent},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &cli->words},
        {NULL},
    };
    if (!parse(cli, syntax, common, argv, error))
        return NULL;
    if (syntax->only_reads_files && cli->host) {
        pmon_fail_usage(error, _("“pmon %s” works on this machine, without --host."), argv[0]);
        return NULL;
    }
    if (syntax->only_reads_files || (syntax->input && *syntax->input))
        return g_steal_pointer(&cli);
    if (for_agent)
        work_for_agent(cli, for_agent);
    if (cli->host) {
        ssh_host = g_intern_string(cli->host);
        cli->far_words = syntax->uses_feeds ? NULL : g_steal_pointer(&all_words);
        return g_steal_pointer(&cli);
    }
    cli->context = pmon_context_new(
        &(PmonContextOptions){.sysroot = cli->sysroot, .event_lists = cli->event_lists}, error);
    if (!cli->context)
        return NULL;
    cli->computer = pmon_local_computer_new(cli->context);
    if (!syntax->gains_access_later && !pmon_cli_gain_access(cli, PMON_UNLOCK_COUNTING, error))
        return NULL;
    pmon_cli_say_problems(cli);
    return g_steal_pointer(&cli);
}

char *pmon_cli_explain(PmonVerdict verdict)
{
    g_autofree char *advice = ssh_host ? pmon_advise_on_permission(ssh_host) : NULL;
    const char *choices = !verdict.unlockable ? NULL
                          : advice            ? advice
                          : pmon_unlock_is_possible(NULL)
                              ? _("Add --unlock to ask for permission, or run as root. OS counters "
                                  "such as cpu-busy need neither.")
                              : _("Run as root, or install pkexec and add --unlock. OS counters "
                                  "such as cpu-busy need neither.");
    return g_strjoin(" ", pmon_reason_text(verdict.reason), choices, NULL);
}

/* The column's verdict; or, if it counts for some entities only, that of the first without it. */
static PmonVerdict first_lack(const PmonSchema *schema, guint column)
{
    PmonVerdict verdict = schema->columns[column].verdict;
    for (guint entity = 0; entity < schema->n_entities && verdict.status == PMON_STATUS_OK;
         entity++)
        verdict = pmon_schema_verdict(schema, entity, column);
    return verdict;
}

void pmon_cli_say_limits(const PmonColumn *column)
{
    if (column->core_types)
        pmon_say(_("%s: counted only while the program is on %s cores. %s"), column->name,
                 column->core_types, pmon_reason_text(column->left_out.reason));
    if (column->user_only && ssh_host) {
        g_autofree char *advice = pmon_advise_on_permission(ssh_host);
        pmon_say(_("%s: counted in user mode only, as the kernel allows no more. %s"), column->name,
                 advice);
    } else if (column->user_only) {
        pmon_say(_("%s: counted in user mode only, as the kernel allows no more. Add "
                   "--unlock for kernel mode."),
                 column->name);
    }
    if (column->not_own || column->may_lack_threads)
        pmon_say("%s: %s", column->name, pmon_column_scope_note(column));
}

gboolean pmon_cli_check_schema(PmonCli *cli, const PmonSchema *schema, GError **error)
{
    pmon_cli_say_problems(cli);
    for (guint i = 0; i < schema->n_columns; i++) {
        const PmonColumn *column = &schema->columns[i];
        if (column->verdict.status == PMON_STATUS_INVALID)
            return pmon_fail_usage(error, "%.80s: %s", column->spec,
                                   pmon_reason_text(column->verdict.reason));
    }
    gboolean any_counts = FALSE;
    for (guint i = 0; i < schema->n_columns; i++) {
        const PmonColumn *column = &schema->columns[i];
        any_counts |= column->verdict.status == PMON_STATUS_OK;
        PmonVerdict lack = first_lack(schema, i);
        if (lack.status == PMON_STATUS_OK) {
            pmon_cli_say_limits(column);
            continue;
        }
        g_autofree char *explanation = pmon_cli_explain(lack);
        pmon_say("%s: %s: %s", column->name, pmon_status_name(lack.status), explanation);
    }
    return any_counts || pmon_fail(error, _("Nothing can be counted."));
}

void pmon_cli_append_padded(GString *text, const char *cell, int width)
{
    int spare = (int)MAX(ABS(width) - g_utf8_strlen(cell, -1), 0);
    g_string_append_printf(text, "%*s%s%*s", width > 0 ? spare : 0, "", cell, width < 0 ? spare : 0,
                           "");
}

GString *pmon_cli_json_text(JsonObject *object)
{
    g_autoptr(JsonNode) root = json_node_new(JSON_NODE_OBJECT);
    json_node_take_object(root, object);
    g_autofree char *text = json_to_string(root, TRUE);
    return g_string_append_c(g_string_new(text), '\n');
}

void pmon_cli_json_number(JsonObject *object, const char *key, double value)
{
    if (isfinite(value))
        json_object_set_double_member(object, key, value);
    else
        json_object_set_null_member(object, key);
}

JsonArray *pmon_cli_json_add_array(JsonObject *object, const char *key)
{
    JsonArray *array = json_array_new();
    json_object_set_array_member(object, key, array);
    return array;
}

void pmon_cli_json_verdict(JsonObject *object, PmonVerdict verdict)
{
    json_object_set_string_member(object, "status", pmon_verdict_status_name(verdict));
    json_object_set_string_member(object, "reason", pmon_reason_text(verdict.reason));
    json_object_set_string_member(object, "reason_code",
                                  verdict.reason ? verdict.reason->name : NULL);
}

int pmon_cli_result_fd(void)
{
    return result_fd;
}
