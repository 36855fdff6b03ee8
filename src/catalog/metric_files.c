#include "catalog/metric_files.h"

#include <glib/gi18n-lib.h>

#include "catalog/formula.h"
#include "catalog/models.h"
#include "catalog/suggest.h"
#include "model/quantity.h"
#include "model/text.h"
#include "model/tree.h"

#define PROCESSOR "Processor"
#define SUFFIX ".metrics"
#define MAX_USER_METRICS 2000

typedef struct {
    GPtrArray *in_order; /* of PmonMetric */
    GHashTable *by_name; /* in lower case */
} MetricSet;

struct PmonMetricFiles {
    GArray *by_type; /* of MetricSet */
};

static const char *const metric_keys[] = {
    "Title",   "Unit", "Explanation", "Family", "Formula",   "FormulaSmt", "TitleSmt",
    "Combine", "Axis", "Sample",      "Parent", "Threshold", "Advice",     NULL};
static const char *const processor_keys[] = {"Match", "Inherits", NULL};
static const char *const combine_words[] = {"sum", "mean", "once", NULL};
static const char *const axis_words[] = {"rate", "share", "success", NULL};
G_STATIC_ASSERT(G_N_ELEMENTS(metric_keys) == PMON_METRIC_N_KEYS + 1);

static void metric_free(gpointer data)
{
    PmonMetric *metric = data;
    for (guint key = 0; key < PMON_METRIC_N_KEYS; key++)
        g_free(metric->values[key]);
    g_free(metric->name);
    g_free(metric->place);
    g_free(metric);
}

static void set_clear(gpointer data)
{
    MetricSet *set = data;
    g_ptr_array_unref(set->in_order);
    g_hash_table_unref(set->by_name);
}

static PmonMetric *find_metric(const MetricSet *set, const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return g_hash_table_lookup(set->by_name, lower);
}

static PmonMetric *metric_named(MetricSet *set, const char *name)
{
    PmonMetric *metric = find_metric(set, name);
    if (metric)
        return metric;
    metric = g_new0(PmonMetric, 1);
    metric->name = g_strdup(name);
    g_ptr_array_add(set->in_order, metric);
    g_hash_table_insert(set->by_name, g_ascii_strdown(name, -1), metric);
    return metric;
}

/* A user's metric may be older than the lower node of that name, and mean something else. */
static gboolean only_shares_name(const PmonMetric *metric, const PmonKeyFile *file,
                                 const char *group)
{
    const char *built_in_parent = metric->place ? NULL : metric->values[PMON_METRIC_PARENT];
    g_autofree char *formula = pmon_key_file_get(file, group, "Formula");
    g_autofree char *parent = pmon_key_file_get(file, group, "Parent");
    return built_in_parent && !g_str_equal(built_in_parent, PMON_TREE_TOP) && formula && !parent;
}

static void merge_metric(PmonMetric *metric, const PmonKeyFile *file, const char *group,
                         gboolean is_users)
{
    if (is_users && only_shares_name(metric, file, group)) {
        for (guint key = 0; key < PMON_METRIC_N_KEYS; key++)
            g_clear_pointer(&metric->values[key], g_free);
    }
    for (guint key = 0; key < PMON_METRIC_N_KEYS; key++) {
        /* Most keys are absent, and for each GKeyFile would translate an error message. */
        if (!is_users && !g_key_file_has_key(file->keys, group, metric_keys[key], NULL))
            continue;
        char *value = is_users ? pmon_key_file_get(file, group, metric_keys[key])
                               : g_key_file_get_value(file->keys, group, metric_keys[key], NULL);
        if (!value)
            continue;
        g_free(metric->values[key]);
        metric->values[key] = value;
        if (key == PMON_METRIC_TITLE)
            g_clear_pointer(&metric->values[PMON_METRIC_TITLE_SMT], g_free);
        if (key != PMON_METRIC_FORMULA)
            continue;
        /* Both belong to the formula that this one replaces. */
        g_clear_pointer(&metric->values[PMON_METRIC_FORMULA_SMT], g_free);
        g_clear_pointer(&metric->values[PMON_METRIC_SAMPLE], g_free);
        g_free(metric->place);
        metric->place = is_users ? pmon_key_file_place(file, group, "Formula") : NULL;
    }
}

/* NULL if there is no such file. */
static PmonKeyFile *load_built_in(const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    g_autofree char *path = g_strconcat("metrics/", lower, SUFFIX, NULL);
    return pmon_built_in_file(path);
}

static void merge_file(MetricSet *set, const PmonKeyFile *file, gboolean is_users)
{
    g_autofree char *parent_name = pmon_key_file_get(file, PROCESSOR, "Inherits");
    g_autoptr(PmonKeyFile) parent = parent_name ? load_built_in(parent_name) : NULL;
    if (parent)
        merge_file(set, parent, FALSE);
    g_auto(GStrv) groups = g_key_file_get_groups(file->keys, NULL);
    for (char **group = groups; *group; group++) {
        if (!pmon_text_equal(*group, PROCESSOR))
            merge_metric(metric_named(set, *group), file, *group, is_users);
    }
}

static gboolean applies(const PmonKeyFile *file, const PmonCoreType *type)
{
    g_autofree char *patterns = pmon_key_file_get(file, PROCESSOR, "Match");
    return !patterns || pmon_model_matches(patterns, type);
}

static gboolean complain(PmonUserFiles *user, const PmonKeyFile *file, const char *group,
                         const char *key, char *cause)
{
    g_autofree char *place = pmon_key_file_place(file, group, key);
    pmon_user_files_report(user, "%s: %s", place, cause);
    g_free(cause);
    return FALSE;
}

static gboolean check_keys(PmonUserFiles *user, const PmonKeyFile *file, const char *group,
                           const char *const *allowed)
{
    g_auto(GStrv) keys = g_key_file_get_keys(file->keys, group, NULL, NULL);
    for (char **key = keys; *key; key++) {
        if (pmon_text_find((char **)allowed, *key))
            continue;
        g_autofree char *hint = pmon_suggest((char **)allowed, *key);
        return complain(user, file, group, *key,
                        g_strdup_printf(_("“%s” is not a key of a metric file.%s"), *key, hint));
    }
    return TRUE;
}

static gboolean check_word(PmonUserFiles *user, const PmonKeyFile *file, const char *group,
                           const char *key, const char *const *words)
{
    g_autofree char *value = pmon_key_file_get(file, group, key);
    if (!value || pmon_text_find((char **)words, value))
        return TRUE;
    g_autofree char *choices = g_strjoinv(", ", (char **)words);
    return complain(user, file, group, key,
                    g_strdup_printf(_("%s must be one of: %s."), key, choices));
}

static gboolean check_formula(PmonUserFiles *user, const PmonKeyFile *file, const char *group,
                              const char *key)
{
    g_autofree char *value = pmon_key_file_get(file, group, key);
    if (value && strlen(value) > PMON_MAX_SPEC_LENGTH)
        return complain(
            user, file, group, key,
            g_strdup_printf(_("A spec may be at most %d bytes long."), PMON_MAX_SPEC_LENGTH));
    g_auto(GStrv) alternatives = g_strsplit(value ? value : "", "|", -1);
    guint offset = 0;
    for (char **alternative = alternatives; *alternative; alternative++) {
        g_autoptr(PmonMeasure) trial = pmon_measure_new(group);
        pmon_formula_parse(*alternative, offset, NULL, trial);
        offset += g_utf8_strlen(*alternative, -1) + 1;
        if (trial->verdict.status != PMON_STATUS_OK)
            return complain(user, file, group, key,
                            g_strdup(pmon_reason_text(trial->verdict.reason)));
    }
    return TRUE;
}

static gboolean check_threshold(PmonUserFiles *user, const PmonKeyFile *file, const char *group)
{
    g_autofree char *text = pmon_key_file_get(file, group, "Threshold");
    double value;
    return !text || (pmon_parse_value(text, "%", &value, NULL) && value >= 0 && value <= 100) ||
           complain(user, file, group, "Threshold",
                    g_strdup(_("Threshold must be a percentage, such as 20.")));
}

static gboolean check_metric(PmonUserFiles *user, const PmonKeyFile *file, const char *group)
{
    if (group[strspn(group, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.")])
        return complain(
            user, file, group, NULL,
            g_strdup(_("A metric's name may hold only letters, digits, “-”, “_” and “.”.")));
    if (!check_keys(user, file, group, metric_keys))
        return FALSE;
    g_autofree char *formula = pmon_key_file_get(file, group, "Formula");
    if (!formula || !*formula)
        return complain(user, file, group, NULL, g_strdup(_("This metric has no Formula.")));
    return check_formula(user, file, group, "Formula") &&
           check_formula(user, file, group, "FormulaSmt") && check_threshold(user, file, group) &&
           check_word(user, file, group, "Combine", combine_words) &&
           check_word(user, file, group, "Axis", axis_words);
}

/* Drops the metrics that are wrong. FALSE if the file as a whole cannot be used. */
static gboolean check_file(PmonUserFiles *user, PmonKeyFile *file)
{
    g_auto(GStrv) groups = g_key_file_get_groups(file->keys, NULL);
    guint n_metrics = 0;
    for (char **group = groups; *group; group++) {
        if (!pmon_text_equal(*group, PROCESSOR) && ++n_metrics > MAX_USER_METRICS)
            return complain(
                user, file, *group, NULL,
                g_strdup_printf(_("A file may define at most %d metrics."), MAX_USER_METRICS));
    }
    for (char **group = groups; *group; group++) {
        if (pmon_text_equal(*group, PROCESSOR)) {
            if (!check_keys(user, file, *group, processor_keys))
                return FALSE;
        } else if (!check_metric(user, file, *group)) {
            g_key_file_remove_group(file->keys, *group, NULL);
        }
    }
    g_autofree char *parent = pmon_key_file_get(file, PROCESSOR, "Inherits");
    g_autoptr(PmonKeyFile) inherited = parent ? load_built_in(parent) : NULL;
    if (!parent || inherited)
        return TRUE;
    g_auto(GStrv) names = pmon_built_in_names("metrics");
    for (char **name = names; *name; name++)
        (*name)[strlen(*name) - strlen(SUFFIX)] = '\0';
    g_autofree char *hint = pmon_suggest(names, parent);
    return complain(user, file, PROCESSOR, "Inherits",
                    g_strdup_printf(_("There is no built-in processor “%s”.%s"), parent, hint));
}

static GPtrArray *load_users(PmonUserFiles *user)
{
    GPtrArray *files = g_ptr_array_new_with_free_func((GDestroyNotify)pmon_key_file_free);
    g_auto(GStrv) names = pmon_list_folder(user->folder);
    for (char **name = names; *name; name++) {
        if (!pmon_text_ends(*name, SUFFIX))
            continue;
        g_autofree char *path = g_build_filename(user->folder, *name, NULL);
        g_autoptr(GError) error = NULL;
        g_autoptr(PmonKeyFile) file = pmon_key_file_load(path, &error);
        if (!file)
            pmon_user_files_report(user, "%s", error->message);
        else if (check_file(user, file))
            g_ptr_array_add(files, g_steal_pointer(&file));
    }
    return files;
}

PmonMetricFiles *pmon_metric_files_load(const PmonMachine *machine, PmonUserFiles *user)
{
    g_autoptr(GPtrArray) users = load_users(user);
    PmonMetricFiles *files = g_new(PmonMetricFiles, 1);
    files->by_type = g_array_new(FALSE, FALSE, sizeof(MetricSet));
    g_array_set_clear_func(files->by_type, set_clear);
    for (guint t = 0; t < machine->types->len; t++) {
        const PmonCoreType *type = machine->types->pdata[t];
        MetricSet set = {g_ptr_array_new_with_free_func(metric_free),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
        g_autoptr(PmonKeyFile) built_in = load_built_in(pmon_model_lookup("Metrics", type));
        merge_file(&set, built_in, FALSE);
        for (guint i = 0; i < users->len; i++) {
            if (applies(users->pdata[i], type))
                merge_file(&set, users->pdata[i], TRUE);
        }
        g_array_append_val(files->by_type, set);
    }
    return files;
}

void pmon_metric_files_free(PmonMetricFiles *files)
{
    g_array_unref(files->by_type);
    g_free(files);
}

const PmonMetric *pmon_metric_files_find(const PmonMetricFiles *files, const PmonCoreType *type,
                                         const char *name)
{
    return find_metric(&g_array_index(files->by_type, MetricSet, type->index), name);
}

const GPtrArray *pmon_metric_files_for(const PmonMetricFiles *files, const PmonCoreType *type)
{
    return g_array_index(files->by_type, MetricSet, type->index).in_order;
}
