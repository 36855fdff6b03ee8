#include "sink/prometheus.h"

#include "config.h"
#include "model/printable.h"
#include "monitor/meter.h"

/* How a column is exported. */
typedef enum { AS_COUNT, AS_RATIO, AS_LEVEL, AS_ANY } Form;

typedef enum { TOTAL, DIVISOR, LEVEL, ENABLED, COUNTED, N_FIGURES } Figure;

typedef struct {
    double figures[N_FIGURES];
    double sum; /* of the rows; a formula can make it fall, and the total then waits for it */
    PmonVerdict verdict; /* why the last row had no value */
    char *labels;        /* NULL for a cell that is not exported */
} Series;

struct PmonPrometheus {
    PmonSink sink;
    PmonSchema *schema;
    GArray *series; /* cell by cell */
    GString *text;  /* empty once it is outdated */
};

static const struct {
    const char *name, *type, *help;
    Form form;
    Figure figure;
} families[] = {
    {"perfmonitor_events_total", "counter", "Events counted since the exporter started.", AS_COUNT,
     TOTAL},
    {"perfmonitor_ratio_dividend_total", "counter",
     "Its increase over that of the divisor is the metric; a percentage is from 0 to 1.", AS_RATIO,
     TOTAL},
    {"perfmonitor_ratio_divisor_total", "counter", "What the dividend is divided by.", AS_RATIO,
     DIVISOR},
    {"perfmonitor_level", "gauge", "The latest value of what is a level and not a count.", AS_LEVEL,
     LEVEL},
    {"perfmonitor_enabled_seconds_total", "counter",
     "The time that the totals stand for, which leaves out gaps.", AS_ANY, ENABLED},
    {"perfmonitor_counted_seconds_total", "counter",
     "The part of that in which it had its counters; the rest is estimated.", AS_ANY, COUNTED},
};

static Form form_of(const PmonColumn *column)
{
    if (column->averaging == PMON_AVERAGE_BY_WEIGHT)
        return AS_RATIO;
    if (column->is_count)
        return AS_COUNT;
    return column->averaging == PMON_AVERAGE_OF_ROWS || g_str_equal(column->unit, "%") ? AS_RATIO
                                                                                       : AS_LEVEL;
}

static Series *series_at(const PmonPrometheus *prometheus, guint index)
{
    return &g_array_index(prometheus->series, Series, index);
}

static void append_label(GString *text, const char *name, const char *value)
{
    g_autofree char *printable = pmon_printable(value);
    g_string_append_printf(text, "%s%s=\"", text->len && text->str[text->len - 1] != '{' ? "," : "",
                           name);
    for (const char *at = printable; *at; at++) {
        if (*at == '\\' || *at == '"')
            g_string_append_c(text, '\\');
        g_string_append_c(text, *at);
    }
    g_string_append_c(text, '"');
}

static char *event_label(const PmonColumn *column)
{
    g_autofree char *name = pmon_column_name_with_mode(column);
    GString *label = g_string_new(NULL);
    append_label(label, "event", name);
    return g_string_free(label, FALSE);
}

static void label_column(PmonPrometheus *prometheus, guint column, const char *event)
{
    const PmonSchema *schema = prometheus->schema;
    for (guint entity = 0; entity < schema->n_entities; entity++) {
        Series *series = series_at(prometheus, entity * schema->n_columns + column);
        PmonVerdict verdict = pmon_schema_verdict(schema, entity, column);
        g_clear_pointer(&series->labels, g_free);
        if (verdict.reason || !series->figures[ENABLED])
            series->verdict = verdict.reason || form_of(&schema->columns[column]) != AS_LEVEL
                                  ? verdict
                                  : pmon_verdict(PMON_REASON_STARTING);
        if (!event || (verdict.reason && verdict.reason->code == PMON_REASON_COUNTED_ELSEWHERE))
            continue;
        series->labels = pmon_schema_is_split(schema)
                             ? g_strdup_printf("%s,cpu=\"%d\"", event, schema->entities[entity].id)
                             : g_strdup(event);
    }
}

static void take_schema(PmonSink *sink, const PmonSchema *schema)
{
    PmonPrometheus *prometheus = (PmonPrometheus *)sink;
    pmon_schema_set(&prometheus->schema, schema);
    g_array_set_size(prometheus->series, schema->n_entities * schema->n_columns);
    g_string_truncate(prometheus->text, 0);
    /* No series may come twice. */
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < schema->n_columns; i++) {
        char *event = event_label(&schema->columns[i]);
        label_column(prometheus, i, g_hash_table_add(seen, event) ? event : NULL);
    }
}

/* Each row is scaled by itself: a total that was scaled as a whole could fall. */
static void add_cell(Series *series, const PmonColumn *column, PmonCell cell, double seconds)
{
    gboolean is_weighted = column->averaging == PMON_AVERAGE_BY_WEIGHT;
    if (is_weighted && cell.verdict.reason && cell.verdict.reason->code == PMON_REASON_ZERO_DIVISOR)
        cell = (PmonCell){.counted = 1, .excess = cell.excess};
    series->verdict = isnan(cell.value) ? cell.verdict : PMON_VERDICT_OK;
    if (isnan(cell.value))
        return;
    double *figures = series->figures, weight = is_weighted ? cell.weight : 1;
    double gain = pmon_total_of(cell.value * weight + cell.excess, seconds);
    series->sum += g_str_equal(column->unit, "%") ? gain / 100 : gain;
    figures[TOTAL] = MAX(figures[TOTAL], series->sum);
    figures[DIVISOR] += MAX(weight, 0) * seconds;
    figures[LEVEL] = cell.value;
    figures[ENABLED] += seconds;
    figures[COUNTED] += seconds * cell.counted;
}

static void take_frame(PmonSink *sink, const PmonFrame *frame)
{
    PmonPrometheus *prometheus = (PmonPrometheus *)sink;
    double seconds = (double)(frame->end_ns - frame->start_ns) / PMON_NS_PER_S;
    for (guint i = 0; i < prometheus->series->len; i++)
        add_cell(series_at(prometheus, i), &prometheus->schema->columns[i % frame->n_columns],
                 frame->cells[i], seconds);
    g_string_truncate(prometheus->text, 0);
}

static void append_heading(GString *text, const char *name, const char *type, const char *help)
{
    g_string_append_printf(text, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static GString *begin_line(GString *text, const char *name, const char *labels)
{
    return g_string_append(g_string_append_c(g_string_append(text, name), '{'), labels);
}

static void append_family(const PmonPrometheus *prometheus, guint family)
{
    GString *text = prometheus->text;
    gsize length = text->len;
    for (guint i = 0; i < prometheus->series->len; i++) {
        const Series *series = series_at(prometheus, i);
        const PmonColumn *column = &prometheus->schema->columns[i % prometheus->schema->n_columns];
        /* The times go on, so that they show how much is missing. */
        gboolean is_due = families[family].form == AS_ANY ||
                          (families[family].form == form_of(column) && !series->verdict.reason);
        if (!series->labels || !is_due)
            continue;
        if (text->len == length)
            append_heading(text, families[family].name, families[family].type,
                           families[family].help);
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        g_ascii_formatd(number, sizeof number, "%.15g", series->figures[families[family].figure]);
        g_string_append(begin_line(text, families[family].name, series->labels), "} ");
        g_string_append_c(g_string_append(text, number), '\n');
    }
}

static void append_statuses(const PmonPrometheus *prometheus)
{
    GString *text = prometheus->text;
    append_heading(
        text, "perfmonitor_status", "gauge",
        "Always 1. A status other than ok stands in for a missing value, with its reason.");
    for (guint i = 0; i < prometheus->series->len; i++) {
        const Series *series = series_at(prometheus, i);
        if (!series->labels)
            continue;
        g_string_append(begin_line(text, "perfmonitor_status", series->labels), ",status=\"");
        g_string_append_c(g_string_append(text, pmon_verdict_status_name(series->verdict)), '"');
        if (series->verdict.reason)
            append_label(text, "reason", series->verdict.reason->name);
        g_string_append(text, "} 1\n");
    }
}

static void append_descriptions(const PmonPrometheus *prometheus)
{
    const PmonSchema *schema = prometheus->schema;
    GString *text = prometheus->text;
    append_heading(text, "perfmonitor_event_info", "gauge",
                   "Always 1. What an event or a metric is.");
    for (guint i = 0; i < schema->n_columns; i++) {
        const PmonColumn *column = &schema->columns[i];
        if (!series_at(prometheus, i)->labels)
            continue;
        g_autofree char *event = event_label(column);
        g_autofree char *unit = form_of(column) == AS_COUNT
                                    ? pmon_column_total_unit(column)
                                    : g_strdup(g_str_equal(column->unit, "%") ? "" : column->unit);
        begin_line(text, "perfmonitor_event_info", event);
        append_label(text, "title", column->title);
        append_label(text, "unit", unit);
        append_label(text, "scope", column->not_own ? "system" : pmon_scope_name(column->scope));
        append_label(text, "averaging", pmon_averaging_name(column->averaging));
        g_string_append(text, "} 1\n");
    }
    append_heading(text, "perfmonitor_target_info", "gauge", "Always 1. What is watched.");
    g_autofree char *cpus = schema->cpus ? pmon_cpus_format(schema->cpus) : NULL;
    const char *const facts[][2] = {{"version", PMON_VERSION},  {"processor", schema->processor},
                                    {"host", schema->host},     {"cpus", cpus},
                                    {"cgroup", schema->cgroup}, {"command", schema->command}};
    begin_line(text, "perfmonitor_target_info", "");
    for (guint i = 0; i < G_N_ELEMENTS(facts); i++) {
        if (facts[i][1])
            append_label(text, facts[i][0], facts[i][1]);
    }
    g_string_append(text, "} 1\n");
}

const GString *pmon_prometheus_text(PmonPrometheus *prometheus)
{
    if (prometheus->text->len)
        return prometheus->text;
    for (guint i = 0; i < G_N_ELEMENTS(families); i++)
        append_family(prometheus, i);
    append_statuses(prometheus);
    append_descriptions(prometheus);
    return prometheus->text;
}

static void series_clear(gpointer series)
{
    g_free(((Series *)series)->labels);
}

PmonPrometheus *pmon_prometheus_new(void)
{
    static const PmonSinkOps ops = {.schema = take_schema, .frame = take_frame};
    PmonPrometheus *prometheus = g_new(PmonPrometheus, 1);
    *prometheus = (PmonPrometheus){.sink = {&ops},
                                   .series = g_array_new(FALSE, TRUE, sizeof(Series)),
                                   .text = g_string_new(NULL)};
    g_array_set_clear_func(prometheus->series, series_clear);
    return prometheus;
}

void pmon_prometheus_free(PmonPrometheus *prometheus)
{
    g_clear_pointer(&prometheus->schema, pmon_schema_unref);
    g_array_unref(prometheus->series);
    g_string_free(prometheus->text, TRUE);
    g_free(prometheus);
}

PmonSink *pmon_prometheus_sink(PmonPrometheus *prometheus)
{
    return &prometheus->sink;
}
