#include <glib/gi18n-lib.h>

#include "cli/http.h"
#include "cli/specs.h"
#include "cli/target.h"
#include "feed/questions.h"
#include "model/error.h"
#include "model/flag.h"
#include "model/printable.h"
#include "sink/prometheus.h"

#define DEFAULT_ADDRESS "127.0.0.1:9739"
/* Counts that can be read faster are a side channel. */
#define INTERVAL_MS 1000

/* The built-in list, less what this machine lacks. */
static GStrv default_specs(PmonOffer *offer, const PmonTarget *target)
{
    g_auto(GStrv) all = pmon_served_specs(target);
    g_autoptr(GStrvBuilder) specs = g_strv_builder_new();
    for (char **spec = all; *spec; spec++) {
        /* The last is one that any machine has, or else says what is wrong. */
        if (!spec[1] || pmon_offer_check(offer, *spec).status != PMON_STATUS_UNSUPPORTED)
            g_strv_builder_add(specs, *spec);
    }
    return g_strv_builder_end(specs);
}

static void add_once(GPtrArray *specs, char *spec)
{
    if (specs->len < PMON_MAX_COLUMNS &&
        !g_ptr_array_find_with_equal_func(specs, spec, g_str_equal, NULL))
        g_ptr_array_add(specs, spec);
    else
        g_free(spec);
}

/* After the given ones, what their formulas are made of, which takes no more counters. */
static GStrv with_their_events(PmonOffer *offer, char *const *given)
{
    GPtrArray *specs = g_ptr_array_new();
    for (; *given; given++)
        add_once(specs, g_strdup(*given));
    for (guint i = 0; i < specs->len; i++) {
        g_auto(PmonColumn) column = {0};
        pmon_offer_describe(offer, specs->pdata[i], &column);
        /* The modes in "ipc:u" are not in its formula. */
        gboolean has_modes = !strchr(column.spec, '{') && strchr(column.spec, ':');
        const char *open = column.verdict.reason || has_modes ? NULL : column.formula, *close;
        for (; open && (open = strchr(open, '{')) && (close = strchr(open, '}')); open = close)
            add_once(specs, g_strstrip(g_strndup(open + 1, close - open - 1)));
    }
    g_ptr_array_add(specs, NULL);
    return (GStrv)g_ptr_array_free(specs, FALSE);
}

static GStrv choose_specs(PmonCli *cli, const PmonTarget *target, GStrv given, GError **error)
{
    g_autoptr(PmonOffer) offer = pmon_computer_new_offer(cli->computer, target);
    if (!given)
        return default_specs(offer, target);
    g_auto(GStrv) specs = pmon_cli_specs(cli, *target, &(PmonCliSpecs){.given = given}, error);
    return specs ? with_their_events(offer, specs) : NULL;
}

static const GString *page(gpointer prometheus)
{
    return pmon_prometheus_text(prometheus);
}

static int serve(PmonCli *cli, PmonCliTarget *target, const PmonRequest *request,
                 const char *address, const gboolean *has_lost_helper, GError **error)
{
    g_autoptr(PmonPrometheus) prometheus = pmon_prometheus_new();
    g_autoptr(PmonFeed) feed = pmon_computer_new_feed(cli->computer);
    pmon_feed_add_sink(feed, pmon_prometheus_sink(prometheus));
    if (!pmon_feed_start(feed, request, error) ||
        !pmon_cli_check_schema(cli, pmon_feed_schema(feed), error))
        return PMON_EXIT_FAILURE;
    g_autoptr(PmonHttp) http =
        pmon_http_new(address, PMON_PROMETHEUS_CONTENT_TYPE, page, prometheus, error);
    if (!http)
        return PMON_EXIT_FAILURE;
    if (!pmon_cli_target_start(target, error))
        return pmon_cli_target_status(target);
    pmon_say(_("Serving http://%s/metrics"), pmon_http_address(http));
    if (!pmon_http_is_loopback(http))
        pmon_say(_("Anybody who can reach that address can read the counts."));
    pmon_cli_target_run(target, has_lost_helper);
    /* Without it no CPU or cgroup could come back, and a service is started again. */
    if (*has_lost_helper)
        pmon_fail(error, "%s", pmon_reason_text(pmon_verdict(PMON_REASON_HELPER_STOPPED).reason));
    return pmon_cli_target_status(target);
}

static gboolean gain_access(PmonCli *cli, const PmonCliTarget *target, const char *helper,
                            GError **error)
{
    if (!helper)
        return pmon_cli_gain_access(cli, pmon_cli_target_permission(target, PMON_UNLOCK_COUNTING),
                                    error);
    if (cli->host || cli->wants_unlock)
        return pmon_fail_usage(error, _("--helper does not go with --host or --unlock."));
    cli->unlock = pmon_unlock_connect(helper, error);
    if (cli->unlock)
        pmon_host_set_opener(cli->context->host, pmon_unlock_opener(cli->unlock));
    return cli->unlock != NULL;
}

int pmon_command_serve(char **argv, GError **error)
{
    g_auto(GStrv) given = NULL;
    g_autofree char *address = NULL, *helper = NULL;
    gboolean per_cpu = FALSE, share = FALSE, has_lost_helper = FALSE;
    const GOptionEntry entries[] = {
        {"event", 'e', 0, G_OPTION_ARG_FILENAME_ARRAY, &given,
         N_("Count this event, metric or formula; repeatable"), N_("SPEC")},
        {"listen", 0, 0, G_OPTION_ARG_STRING, &address,
         N_("Listen here (the default is 127.0.0.1:9739)"), N_("ADDRESS:PORT")},
        {"per-cpu", 0, 0, G_OPTION_ARG_NONE, &per_cpu, N_("Export each logical CPU by itself")},
        {"share", 0, 0, G_OPTION_ARG_NONE, &share,
         N_("Let events take turns on the counters, and estimate")},
        {"helper", 0, 0, G_OPTION_ARG_FILENAME, &helper,
         N_("Have the helper at this socket open the counters"), N_("SOCKET")},
        {NULL},
    };
    g_autoptr(PmonCliTarget) target = pmon_cli_target_new();
    target->defaults_to_all = TRUE;
    PmonSyntax syntax = {
        "[-- CMD...]",
        N_("Serve totals for Prometheus, of all CPUs unless another target is given."),
        {entries, target->options},
        .takes_command = TRUE,
        .gains_access_later = TRUE,
        .uses_feeds = TRUE};
    g_autoptr(PmonCli) cli = pmon_cli_new(&syntax, argv, error);
    if (!cli || !gain_access(cli, target, helper, error) ||
        !pmon_cli_target_prepare(target, cli, error))
        return PMON_EXIT_FAILURE;
    if (per_cpu && !target->cpus) {
        pmon_fail_usage(error, _("--per-cpu needs CPUs to watch: add --core, -C or -a."));
        return PMON_EXIT_USAGE;
    }
    if (cli->unlock)
        pmon_unlock_on_exit(cli->unlock, pmon_set_flag, &has_lost_helper);
    PmonTarget watched = pmon_cli_target_get(target);
    g_auto(GStrv) specs = choose_specs(cli, &watched, given, error);
    PmonRequest request = {
        .specs = (const char **)specs,
        .target = watched,
        .split = per_cpu ? PMON_SPLIT_PER_CPU : PMON_SPLIT_NONE,
        .share = share || !given,
        .interval_ms = INTERVAL_MS,
        .command = target->cpus ? NULL : target->program->name,
    };
    return specs ? serve(cli, target, &request, address ? address : DEFAULT_ADDRESS,
                         &has_lost_helper, error)
                 : PMON_EXIT_FAILURE;
}
