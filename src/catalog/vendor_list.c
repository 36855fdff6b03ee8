#include "catalog/vendor_list.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "catalog/json_fields.h"
#include "catalog/kernel_folder.h"
#include "model/error.h"
#include "model/printable.h"
#include "model/text.h"

void pmon_vendor_list_free(PmonVendorList *list)
{
    g_free(list->path);
    g_free(list->file_name);
    g_free(list->kernel_folder);
    g_free(list->kernel_map);
    g_free(list->processor);
    g_array_unref(list->events);
    g_ptr_array_unref(list->metrics);
    g_hash_table_unref(list->events_by_name);
    g_hash_table_unref(list->metrics_by_name);
    g_hash_table_unref(list->latencies);
    g_string_chunk_free(list->strings);
    g_free(list);
}

static char *key_of(const char *core_pmu, const char *name)
{
    g_autofree char *key = g_strconcat(core_pmu ? core_pmu : "", core_pmu ? "/" : "", name, NULL);
    return g_ascii_strdown(key, -1);
}

static gconstpointer look_up(GHashTable *table, const char *core_pmu, const char *name)
{
    if (!g_hash_table_size(table))
        return NULL;
    /* With its efficiency cores turned off, a hybrid processor calls its one PMU "cpu". */
    g_autofree char *own = key_of(g_str_equal(core_pmu, "cpu") ? "cpu_core" : core_pmu, name);
    gconstpointer found = g_hash_table_lookup(table, own);
    return found ? found : g_hash_table_lookup(table, own + strlen(own) - strlen(name));
}

const PmonListedEvent *pmon_vendor_list_event(const PmonVendorList *list, const char *core_pmu,
                                              const char *name)
{
    return look_up(list->events_by_name, core_pmu, name);
}

const PmonVendorMetric *pmon_vendor_list_metric(const PmonVendorList *list, const char *core_pmu,
                                                const char *name)
{
    return look_up(list->metrics_by_name, core_pmu, name);
}

static void add_latency(PmonVendorList *list, const char *event, double cycles)
{
    if (isfinite(cycles) && cycles >= 0)
        g_hash_table_insert(list->latencies, key_of(NULL, event),
                            g_memdup2(&cycles, sizeof cycles));
}

static void add_objects(PmonVendorList *list, JsonNode *array)
{
    g_autoptr(GPtrArray) objects = pmon_json_objects(array);
    for (guint i = 0; i < objects->len && list->metrics->len <= PMON_MAX_VENDOR_METRICS; i++) {
        PmonListedEvent event;
        if (pmon_listed_event_read(objects->pdata[i], list->kernel_folder != NULL, list->strings,
                                   &event)) {
            g_array_append_val(list->events, event);
            add_latency(list, event.name,
                        pmon_json_number(objects->pdata[i], "RetirementLatencyMean"));
            continue;
        }
        PmonVendorMetric *metric = pmon_vendor_metric_read(objects->pdata[i]);
        if (metric)
            g_ptr_array_add(list->metrics, metric);
    }
}

static void add_latencies(PmonVendorList *list, JsonObject *by_event)
{
    g_autoptr(GList) events = by_event ? json_object_get_members(by_event) : NULL;
    for (GList *event = events; event; event = event->next) {
        JsonObject *figures = pmon_json_object(by_event, event->data);
        if (figures)
            add_latency(list, event->data, pmon_json_number(figures, "MEAN"));
    }
}

static void read_root(PmonVendorList *list, JsonNode *root)
{
    if (!JSON_NODE_HOLDS_OBJECT(root)) {
        add_objects(list, root);
        return;
    }
    JsonObject *object = json_node_get_object(root);
    if (*pmon_json_text(object, PMON_KERNEL_FOLDER_KEY)) {
        list->kernel_folder = pmon_printable(pmon_json_text(object, PMON_KERNEL_FOLDER_KEY));
        list->kernel_map = g_strdup(pmon_json_text(object, PMON_KERNEL_MAP_KEY));
    }
    add_objects(list, pmon_json_member(object, "Events"));
    add_objects(list, pmon_json_member(object, "Metrics"));
    add_latencies(list, pmon_json_object(object, "Data"));
}

/* Of two with one name, the first counts. */
static void index_names(PmonVendorList *list)
{
    for (guint i = list->events->len; i-- > 0;) {
        PmonListedEvent *event = &g_array_index(list->events, PmonListedEvent, i);
        g_hash_table_insert(list->events_by_name, key_of(event->core_pmu, event->name), event);
    }
    for (guint i = list->metrics->len; i-- > 0;) {
        PmonVendorMetric *metric = list->metrics->pdata[i];
        g_hash_table_insert(list->metrics_by_name, key_of(metric->core_pmu, metric->name), metric);
    }
}

static gboolean check_size(const PmonVendorList *list, GError **error)
{
    if (list->metrics->len > PMON_MAX_VENDOR_METRICS)
        return pmon_fail(error, _("%s has more than %d metrics."), list->path,
                         PMON_MAX_VENDOR_METRICS);
    return list->events->len || list->metrics->len || g_hash_table_size(list->latencies) ||
           pmon_fail(error,
                     _("%s is not one of Intel's event lists or the vendors' metric files: it has "
                       "no Events with an EventName, and no Metrics with a MetricName."),
                     list->path);
}

/* Intel's names are in capitals, and its core events say how often to sample. */
static gboolean is_amds(JsonNode *root)
{
    g_autoptr(GPtrArray) objects = JSON_NODE_HOLDS_ARRAY(root) ? pmon_json_objects(root) : NULL;
    guint n_events = 0;
    for (guint i = 0; objects && i < objects->len; i++) {
        const char *name = pmon_json_text(objects->pdata[i], "EventName");
        if (strpbrk(name, G_CSET_A_2_Z) || pmon_json_member(objects->pdata[i], "SampleAfterValue"))
            return FALSE;
        n_events += *name && *pmon_json_text(objects->pdata[i], "BriefDescription");
    }
    return n_events > 1;
}

/* "… based on Sapphire Rapids microarchitecture" gives "sapphirerapids". */
static char *processor_in(JsonObject *header)
{
    g_autoptr(GRegex) form =
        g_regex_new("based on (\\w+) (\\w+) (?:performance|micro)", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return header && g_regex_match(form, pmon_json_text(header, "Info"), 0, &match)
               ? g_match_info_expand_references(match, "\\L\\1\\2", NULL)
               : NULL;
}

PmonVendorList *pmon_vendor_list_parse(const char *path, const char *text, GError **error)
{
    g_autoptr(JsonNode) root = pmon_json_parse_file(path, text, error);
    if (!root)
        return NULL;
    if (is_amds(root)) {
        pmon_fail(error,
                  _("%s is one of the kernel's files, and alone does not say which processor it is "
                    "for. Name its folder, such as amdzen4."),
                  path);
        return NULL;
    }
    g_autoptr(PmonVendorList) list = g_new(PmonVendorList, 1);
    *list = (PmonVendorList){
        .path = g_strdup(path),
        .file_name = g_filename_display_basename(path),
        .events = g_array_new(FALSE, FALSE, sizeof(PmonListedEvent)),
        .metrics = g_ptr_array_new_with_free_func((GDestroyNotify)pmon_vendor_metric_free),
        .events_by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .metrics_by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .latencies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .strings = g_string_chunk_new(1 << 16),
    };
    list->is_experimental = strcasestr(list->file_name, "experimental") != NULL;
    read_root(list, root);
    if (list->metrics->len && JSON_NODE_HOLDS_OBJECT(root))
        list->processor = processor_in(pmon_json_object(json_node_get_object(root), "Header"));
    index_names(list);
    return check_size(list, error) ? g_steal_pointer(&list) : NULL;
}

PmonVendorList *pmon_vendor_list_load(const char *path, GError **error)
{
    g_autofree char *text = pmon_text_load(path, PMON_VENDOR_LIST_LIMIT, error);
    return text ? pmon_vendor_list_parse(path, text, error) : NULL;
}
