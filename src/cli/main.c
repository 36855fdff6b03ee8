#include <glib/gi18n-lib.h>

#include "catalog/suggest.h"
#include "cli/cli.h"
#include "config.h"
#include "host/startup.h"
#include "model/error.h"
#include "model/printable.h"

static const struct {
    const char *name;
    PmonCommandFunc *run;
    const char *summary;
} commands[] = {
    {"info", pmon_command_info, N_("the processor, its cores, PMUs, permission and free counters")},
    {"list", pmon_command_list, N_("events and metrics, and whether they can be counted here")},
    {"encode", pmon_command_encode, N_("what the kernel would be asked for")},
    {"record", pmon_command_record, N_("a row of values for each interval")},
    {"stat", pmon_command_stat, N_("totals for a program and its children")},
    {"profile", pmon_command_profile, N_("programs and functions, ranked")},
    {"topdown", pmon_command_topdown, N_("where the core's slots went, and what usually helps")},
    {"summary", pmon_command_summary, N_("a recording's minimum, mean and maximum values")},
    {"compare", pmon_command_compare, N_("what changed between two runs, and whether it is noise")},
    {"serve", pmon_command_serve, N_("totals for Prometheus, over HTTP")},
    {"agent", pmon_command_agent, N_("the far end of --host")},
};

static void print_usage(FILE *stream)
{
    fprintf(stream, "%s\n\n", _("Usage: pmon COMMAND [OPTION]..."));
    for (guint i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(stream, "  %-9s%s\n", commands[i].name, _(commands[i].summary));
    fprintf(stream, "\n%s\n",
            _("Try “pmon record -n 10”. “pmon COMMAND --help” lists a command's options,\n"
              "and “pmon --version” prints the version."));
}

static int run(char **argv, GError **error)
{
    const char *names[G_N_ELEMENTS(commands) + 1] = {NULL};
    for (guint i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_str_equal(argv[0], commands[i].name))
            return commands[i].run(argv, error);
        names[i] = commands[i].name;
    }
    g_autofree char *hint = pmon_suggest((char **)names, argv[0]);
    pmon_fail_usage(
        error, _("Unknown command “%s”.%s See “pmon --help”; options follow the command's name."),
        argv[0], hint);
    return PMON_EXIT_USAGE;
}

int main(int argc, char **argv)
{
    pmon_startup();
    pmon_catalog_allow_other_processors();
    g_set_prgname("pmon");
    if (argc < 2) {
        print_usage(stderr);
        return PMON_EXIT_USAGE;
    }
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1])) {
        print_usage(stdout);
        return PMON_EXIT_OK;
    }
    if (g_str_equal(argv[1], "--version")) {
        printf("pmon %s\n", PMON_VERSION);
        return PMON_EXIT_OK;
    }
    g_autoptr(GError) error = NULL;
    int status = run(argv + 1, &error);
    if (!error)
        return status;
    pmon_say("%s", error->message);
    return g_error_matches(error, PMON_ERROR, PMON_ERROR_USAGE) ? PMON_EXIT_USAGE
                                                                : MAX(status, PMON_EXIT_FAILURE);
}
