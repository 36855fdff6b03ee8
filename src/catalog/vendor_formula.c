#include "catalog/vendor_formula.h"

#include <math.h>

#include "catalog/kernel_folder.h"
#include "catalog/pmu_format.h"
#include "model/text.h"

#define MAX_BYTES (1 << 20)
#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.:@"

typedef struct {
    const PmonResolver *resolver;
    const PmonVendorMetric *metric;
    const char *at;
    GString *out;
    GString *open; /* a letter for each parenthesis: 'd' for d_ratio's */
} Translation;

/* @table has pairs, and ends with NULL. */
static const char *look_up(const char *const *table, const char *name)
{
    while (*table && !pmon_text_equal(*table, name))
        table += 2;
    return *table ? table[1] : NULL;
}

static void put_number(Translation *translation, double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(translation->out, g_ascii_formatd(text, sizeof text, "%.15g", number));
}

static void put_operand(Translation *translation, const char *prefix, const char *spec)
{
    g_string_append_printf(translation->out, "{%s%s}", prefix, spec);
}

static void skip_spaces(Translation *translation)
{
    while (g_ascii_isspace(*translation->at))
        translation->at++;
}

static const double *mean_latency(const PmonResolver *resolver, const char *event)
{
    g_autofree char *lower = g_ascii_strdown(event, -1);
    const GArray *lists = pmon_vendor_lists_all(resolver->vendor_lists);
    for (guint i = 0; i < lists->len; i++) {
        const PmonLoadedList *loaded = &g_array_index(lists, PmonLoadedList, i);
        const double *cycles = g_hash_table_lookup(loaded->list->latencies, lower);
        if (cycles && !pmon_loaded_list_fits(loaded, resolver->type).reason)
            return cycles;
    }
    return NULL;
}

/* Most such formulas ask whether the latency is known, "b >= 0" or "0 < b", and else estimate. */
static void put_latency(Translation *translation, const char *event)
{
    const double *cycles = mean_latency(translation->resolver, event);
    skip_spaces(translation);
    if (cycles)
        put_number(translation, *cycles);
    else if (*translation->at == '>' || g_str_has_suffix(translation->out->str, "0<"))
        put_number(translation, -1);
    else
        g_string_append_printf(translation->out, "{%s:R}", event);
}

/* How many boxes count @spec, in each package or in all; 0 if it cannot be counted. */
static guint count_sources(const PmonResolver *resolver, const char *spec, gboolean in_all)
{
    g_autoptr(PmonMeasure) measure = pmon_resolve(resolver, spec);
    if (measure->verdict.status != PMON_STATUS_OK || !measure->events->len)
        return 0;
    const PmonEvent *event = measure->events->pdata[0];
    const PmonCpus *domains = event->codes->len ? pmon_event_code(event, 0)->domains : NULL;
    return MAX(event->codes->len, 1) * (in_all && domains ? domains->len : 1);
}

static gboolean append_intels_term(GString *terms, const char *suffix)
{
    static const char *const names[] = {
        "ocr_msr_val=", "offcore_rsp", "eq",  "eq", "c",     "cmask", "e",
        "edge",         "i",           "inv", "u",  "umask", NULL};
    for (const char *const *name = names; *name; name += 2) {
        guint64 value;
        if (pmon_text_starts(suffix, *name) && pmon_text_number(suffix + strlen(*name), &value)) {
            g_string_append_printf(terms, ",%s=%s", name[1], suffix + strlen(*name));
            return TRUE;
        }
    }
    return FALSE;
}

char *pmon_vendor_formula_spec(const char *name)
{
    static const char *const kernels[] = {"PERF_METRICS.FRONTEND_BOUND",
                                          "cpu/topdown-fe-bound/",
                                          "PERF_METRICS.BAD_SPECULATION",
                                          "cpu/topdown-bad-spec/",
                                          "PERF_METRICS.RETIRING",
                                          "cpu/topdown-retiring/",
                                          "PERF_METRICS.BACKEND_BOUND",
                                          "cpu/topdown-be-bound/",
                                          "PERF_METRICS.FETCH_LATENCY",
                                          "cpu/topdown-fetch-lat/",
                                          "PERF_METRICS.BRANCH_MISPREDICTS",
                                          "cpu/topdown-br-mispredict/",
                                          "PERF_METRICS.HEAVY_OPERATIONS",
                                          "cpu/topdown-heavy-ops/",
                                          "PERF_METRICS.MEMORY_BOUND",
                                          "cpu/topdown-mem-bound/",
                                          "TOPDOWN.SLOTS:perf_metrics",
                                          "cpu/slots/",
                                          "TSC",
                                          "msr/tsc/",
                                          NULL};
    if (look_up(kernels, name))
        return g_strdup(look_up(kernels, name));
    g_auto(GStrv) parts = g_strsplit(*name ? name : "?", ":", -1);
    g_autoptr(GString) terms = g_string_new(NULL);
    const char *mode = "";
    for (char **suffix = parts + 1; *suffix; suffix++) {
        if (pmon_text_equal(*suffix, "SUP") || pmon_text_equal(*suffix, "USER"))
            mode = g_ascii_toupper(**suffix) == 'S' ? ":k" : ":u";
        else if (!append_intels_term(terms, *suffix))
            return g_strconcat("?", name, NULL);
    }
    return terms->len ? g_strdup_printf("cpu/%s%s/%s", parts[0], terms->str, mode)
                      : g_strconcat(parts[0], mode, NULL);
}

static void put_intels_event(Translation *translation, const char *name)
{
    g_autofree char *bare = g_strndup(name, strcspn(name, ":"));
    if (pmon_text_ends(name, ":retire_latency")) {
        put_latency(translation, bare);
    } else if (pmon_text_ends(name, ":one_unit")) {
        g_string_append_printf(translation->out, "({%s}/%u)", bare,
                               count_sources(translation->resolver, bare, FALSE));
    } else {
        g_autofree char *spec = pmon_vendor_formula_spec(name);
        put_operand(translation, "", spec);
    }
}

static void put_intels_constant(Translation *translation, const char *name)
{
    static const char *const constants[] = {"HYPERTHREADING_ON",
                                            "#smt_on",
                                            "THREADS_PER_CORE",
                                            "#threads_per_core",
                                            "SYSTEM_TSC_FREQ",
                                            "#system_tsc_freq",
                                            "SOCKET_COUNT",
                                            "#num_packages",
                                            "CORES_PER_SOCKET",
                                            "(#num_cores/#num_packages)",
                                            "system.sockets[0].cpus.count * system.socket_count",
                                            "#num_cpus_online",
                                            "DURATIONTIMEINSECONDS",
                                            "1",
                                            "DURATIONTIMEINMILLISECONDS",
                                            "1000",
                                            NULL};
    g_autoptr(GPtrArray) boxes = pmon_pmu_boxes(translation->resolver->machine, "uncore_cha");
    char *end;
    double number = g_ascii_strtod(name, &end);
    if (look_up(constants, name))
        g_string_append(translation->out, look_up(constants, name));
    else if (end > name && !*end && isfinite(number))
        put_number(translation, number);
    else if (pmon_text_equal(name, "CHAS_PER_SOCKET") && boxes->len)
        put_number(translation, boxes->len);
    else
        put_operand(translation, "?", name);
}

static void put_intels_name(Translation *translation, const char *alias)
{
    g_autofree char *lower = g_ascii_strdown(alias, -1);
    const char *event = g_hash_table_lookup(translation->metric->events, lower),
               *constant = g_hash_table_lookup(translation->metric->constants, lower);
    if (event)
        put_intels_event(translation, event);
    else
        put_intels_constant(translation, constant ? constant : alias);
}

/* A backslash protects the next character. */
static char *take_name(Translation *translation)
{
    GString *name = g_string_new(NULL);
    for (const char **at = &translation->at;; ++*at) {
        if (**at == '\\' && (*at)[1])
            ++*at;
        else if (!**at || !strchr(NAME_CHARACTERS, **at))
            return g_string_free(name, FALSE);
        g_string_append_c(name, **at);
    }
}

static char *kernels_spec(const Translation *translation, const char *name)
{
    if (g_str_equal(name, "TSC"))
        return g_strdup("msr/tsc/");
    g_autofree char *spec = g_strdelimit(g_strdup(name), "@", '/');
    /* EVENT@terms@ leaves the PMU to be found. */
    char *slash = strchr(spec, '/');
    if (slash && g_ascii_isupper(*spec)) {
        *slash = '\0';
        g_autoptr(PmonMeasure) measure = pmon_resolve(translation->resolver, spec);
        const PmonEvent *event = measure->events->len ? measure->events->pdata[0] : NULL;
        if (!event || !event->codes->len)
            return g_steal_pointer(&spec);
        g_autofree char *family = pmon_pmu_family(pmon_event_code(event, 0)->pmu);
        return g_strdup_printf("%s/%s,%s", family, spec, slash + 1);
    }
    /* "cpu" is the core's own PMU, whatever that is called. */
    const char *own = translation->metric->core_pmu;
    gboolean names_own = own && pmon_text_starts(spec, own) && spec[strlen(own)] == '/';
    return g_strconcat(names_own ? "cpu" : "", spec + (names_own ? strlen(own) : 0), NULL);
}

/* For those whose argument is a name. FALSE for any other. */
static gboolean put_kernels_call(Translation *translation, const char *function)
{
    static const char *const functions[] = {"has_event", "source_count", "strcmp_cpuid_str", NULL};
    skip_spaces(translation);
    if (!g_strv_contains(functions, function) || *translation->at != '(')
        return FALSE;
    translation->at++;
    skip_spaces(translation);
    g_autofree char *argument = take_name(translation);
    skip_spaces(translation);
    translation->at += *translation->at == ')';
    const PmonResolver *resolver = translation->resolver;
    if (g_str_equal(function, "strcmp_cpuid_str")) {
        put_number(translation,
                   pmon_kernel_id_matches(argument, resolver->machine, resolver->type));
        return TRUE;
    }
    g_autofree char *spec = kernels_spec(translation, argument);
    guint count = count_sources(resolver, spec, TRUE);
    if (g_str_equal(function, "has_event"))
        put_number(translation, count > 0);
    else if (count)
        put_number(translation, count);
    else
        put_operand(translation, "", spec);
    return TRUE;
}

static void put_kernels_name(Translation *translation, char *name)
{
    if (put_kernels_call(translation, name))
        return;
    if (g_str_equal(name, "d_ratio") && *translation->at == '(') {
        translation->at++;
        g_string_append(translation->out, "((");
        g_string_append_c(translation->open, 'd');
    } else if (g_str_equal(name, "duration_time") || g_str_equal(name, "NaN")) {
        g_string_append(translation->out, *name == 'd' ? "1" : "(0/0)");
    } else if (g_str_has_suffix(name, ":R") || g_str_has_suffix(name, "@R")) {
        name[strlen(name) - 2] = '\0';
        put_latency(translation, strchr(name, '@') ? strchr(name, '@') + 1 : name);
    } else {
        g_autofree char *spec = kernels_spec(translation, name);
        put_operand(translation, "", spec);
    }
}

static void put_name(Translation *translation)
{
    static const char *const keywords[] = {"if",   " if ", "else", " else ", "and", " and ", "or",
                                           " or ", "min",  "min",  "max",    "max", NULL};
    g_autofree char *name = take_name(translation);
    if (look_up(keywords, name))
        g_string_append(translation->out, look_up(keywords, name));
    else if (translation->metric->events)
        put_intels_name(translation, name);
    else
        put_kernels_name(translation, name);
}

static void put_sign(Translation *translation)
{
    GString *open = translation->open;
    char sign = *translation->at++;
    gboolean in_ratio = open->len && open->str[open->len - 1] == 'd';
    if (sign == '&' || sign == '|') {
        translation->at += *translation->at == sign;
        g_string_append(translation->out, sign == '&' ? " and " : " or ");
    } else if (in_ratio && (sign == ',' || sign == ')')) {
        g_string_append(translation->out, sign == ',' ? ")/(" : "))");
    } else {
        g_string_append_c(translation->out, sign);
    }
    if (sign == '(')
        g_string_append_c(open, '(');
    else if (sign == ')' && open->len)
        g_string_truncate(open, open->len - 1);
}

/* A number, or one of perf's constants, which are ours too. */
static void copy_word(Translation *translation)
{
    const char *start = translation->at;
    char *end = (char *)start + 1 + strspn(start + 1, NAME_CHARACTERS);
    if (*start != '#')
        g_ascii_strtod(start, &end);
    translation->at = MAX(end, start + 1);
    g_string_append_len(translation->out, start, translation->at - start);
}

char *pmon_vendor_formula_translate(const PmonResolver *resolver, const PmonVendorMetric *metric)
{
    g_autoptr(GString) open = g_string_new(NULL);
    Translation translation = {.resolver = resolver,
                               .metric = metric,
                               .at = metric->formula,
                               .out = g_string_new(NULL),
                               .open = open};
    /* Without the spaces, Intel's "> =" is ours. */
    for (char first; skip_spaces(&translation), (first = *translation.at);) {
        gboolean is_word = g_ascii_isalnum(first) || strchr("_.#", first);
        GString *out = translation.out;
        /* Two values in a row must not run together into one. */
        if (is_word && out->len && g_ascii_isalnum(out->str[out->len - 1]))
            g_string_append_c(out, ' ');
        if (g_ascii_isalpha(first) || first == '_')
            put_name(&translation);
        else if (is_word)
            copy_word(&translation);
        else
            put_sign(&translation);
        if (out->len > MAX_BYTES) {
            g_string_free(out, TRUE);
            return NULL;
        }
    }
    return g_string_free(translation.out, FALSE);
}
