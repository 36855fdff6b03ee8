#include "recording/perf_line.h"

#include <math.h>

#include "model/text.h"
#include "recording/cells.h"

#define DIGITS "0123456789"

typedef struct {
    GPtrArray *cells;
    guint at;
    char separator, *mark;
} Fields;

void pmon_perf_line_clear(PmonPerfLine *line)
{
    g_free(line->place);
    g_free(line->event);
    g_free(line->unit);
    *line = (PmonPerfLine){0};
}

/* perf never groups digits in these forms, so a lone point or comma is the decimal mark; but a
 * spreadsheet that saved the file again may. */
static gboolean read_number(const char *text, char *mark, double *value)
{
    PmonNumberResult result = pmon_cell_number(text, mark, value);
    if (result == PMON_NUMBER_AMBIGUOUS && !strchr(text, ','))
        result = pmon_cell_number(text, &(char){'.'}, value);
    return result == PMON_NUMBER_OK && !isnan(*value);
}

/* It has a point in every locale, unless a spreadsheet saved it again. */
static gboolean read_time(const char *text, double *seconds)
{
    return read_number(text, &(char){strchr(text, '.') ? '.' : ','}, seconds) && *seconds >= 0;
}

static gboolean read_absence(const char *text, PmonPerfLine *line)
{
    line->count = NAN;
    line->is_unsupported = pmon_text_equal(text, "<not supported>");
    return line->is_unsupported || pmon_text_equal(text, "<not counted>");
}

static const char *peek(const Fields *fields, guint ahead)
{
    return fields->at + ahead < fields->cells->len ? fields->cells->pdata[fields->at + ahead] : "";
}

static gboolean is_digits(const char *text)
{
    return *text && !text[strspn(text, DIGITS)];
}

static gboolean is_number(const char *text)
{
    double value = NAN;
    return pmon_cell_number(text, &(char){0}, &value) != PMON_NUMBER_BAD && g_ascii_isdigit(*text);
}

/* With -x, in a locale with a decimal comma, perf writes 0,89 as two fields. */
static gboolean take_number(Fields *fields, double *value)
{
    gboolean is_split = fields->separator == ',' && is_digits(peek(fields, 0)) &&
                        is_digits(peek(fields, 1)) && strlen(peek(fields, 1)) == 2;
    g_autofree char *text =
        g_strjoin(".", peek(fields, 0), is_split ? peek(fields, 1) : NULL, NULL);
    fields->at += 1 + is_split;
    return read_number(text, is_split ? &(char){'.'} : fields->mark, value);
}

/* A socket, a die, a core or a node, after which comes the number of its CPUs. */
static gboolean is_aggregate(const char *place)
{
    return strchr("SNsn", *place) && g_ascii_isdigit(place[1]) &&
           !place[strspn(place, DIGITS "SDCLNIsdclni-")];
}

/* A name may hold the separator. It runs to the time of counting, and so takes in a cgroup. */
static char *take_event(Fields *fields)
{
    GString *event = g_string_new(peek(fields, 0));
    for (fields->at++; fields->at < fields->cells->len && !is_number(peek(fields, 0));
         fields->at++) {
        if (*peek(fields, 0) && !g_str_has_suffix(peek(fields, 0), "%"))
            g_string_append(g_string_append_c(event, fields->separator), peek(fields, 0));
    }
    return g_string_free(event, FALSE);
}

static gboolean has_no_count(const Fields *fields)
{
    return fields->cells->len > fields->at + 3 && !*peek(fields, 0) && !*peek(fields, 1) &&
           !*peek(fields, 2);
}

static PmonPerfLineKind parse_fields(Fields *fields, PmonPerfLine *line)
{
    while (fields->at < fields->cells->len && !*peek(fields, 0))
        fields->at++;
    const char *time = peek(fields, 0);
    if (!*time || *time == '#' || pmon_text_equal(time, "summary"))
        return PMON_PERF_ASIDE;
    fields->at++;
    if (!read_time(time, &line->time_s))
        return PMON_PERF_BAD;
    /* That settles which is the decimal mark, but for a point: perf has one in every locale. */
    if (strchr(time, ','))
        *fields->mark = ',';
    else if (fields->separator == ',')
        *fields->mark = '.';
    pmon_cells_find_mark(fields->cells, fields->at, fields->mark);
    const char *place = peek(fields, 0);
    if (*place && *place != '<' && !is_number(place)) {
        line->place = g_strdup(place);
        fields->at += 1 + (is_aggregate(place) && is_digits(peek(fields, 1)));
    }
    if (has_no_count(fields))
        return PMON_PERF_ASIDE;
    if (read_absence(peek(fields, 0), line))
        fields->at++;
    else if (!take_number(fields, &line->count))
        return PMON_PERF_BAD;
    line->unit = g_strdup(peek(fields, 0));
    fields->at++;
    line->event = take_event(fields);
    gboolean has_runtime = is_number(peek(fields, 0));
    fields->at++;
    if (!has_runtime || !*line->event || is_number(line->unit) || is_number(line->event) ||
        !take_number(fields, &line->counted))
        return PMON_PERF_BAD;
    line->counted = MIN(line->counted / 100, 1);
    line->is_no_count = pmon_text_equal(peek(fields, 1), PMON_PERF_NO_COUNT);
    return PMON_PERF_COUNT;
}

/* Not by a JSON parser: perf writes 100,00 with a decimal comma, and nan. NULL if there is none. */
static char *find_member(const char *text, const char *name)
{
    g_autofree char *key = g_strdup_printf("\"%s\"", name);
    for (const char *at = text; (at = strcasestr(at, key));) {
        at += strlen(key);
        at += strspn(at, " \t");
        if (*at != ':')
            continue;
        at += 1 + strspn(at + 1, " \t");
        if (*at == '"')
            return strchr(at + 1, '"') ? g_strndup(at + 1, strcspn(at + 1, "\"")) : NULL;
        gsize length = strspn(at, DIGITS ".,eE+-");
        return g_strndup(at, length - (length && at[length - 1] == ','));
    }
    return NULL;
}

static char *find_place(const char *text)
{
    static const char *const names[] = {"core",   "cluster", "cache", "die",
                                        "socket", "node",    "thread"};
    g_autofree char *cpu = find_member(text, "cpu");
    char *place = cpu ? g_strconcat("CPU", cpu, NULL) : NULL;
    for (guint i = 0; !place && i < G_N_ELEMENTS(names); i++)
        place = find_member(text, names[i]);
    return place;
}

static gboolean read_member(const char *text, double *value)
{
    return text && read_number(text, &(char){strchr(text, ',') ? ',' : '.'}, value);
}

static PmonPerfLineKind parse_json(const char *text, PmonPerfLine *line)
{
    text += strspn(text, " \t");
    if (!*text || *text == '#')
        return PMON_PERF_ASIDE;
    g_autofree char *time = find_member(text, "interval");
    g_autofree char *count = find_member(text, "counter-value");
    g_autofree char *counted = find_member(text, "pcnt-running");
    g_autofree char *event = find_member(text, "event");
    g_autofree char *cgroup = find_member(text, "cgroup");
    if (*text != '{' || !strchr(text, '}'))
        return PMON_PERF_BAD;
    if (!time || !count)
        return PMON_PERF_ASIDE;
    line->place = find_place(text);
    line->unit = find_member(text, "unit");
    line->counted = 100;
    if (!event || !*event || !line->unit || !read_time(time, &line->time_s) ||
        !(read_absence(count, line) || read_member(count, &line->count)) ||
        (counted && !read_member(counted, &line->counted)))
        return PMON_PERF_BAD;
    line->event = g_strjoin(",", event, cgroup && *cgroup ? cgroup : NULL, NULL);
    line->counted = MIN(line->counted / 100, 1);
    return PMON_PERF_COUNT;
}

PmonPerfLineKind pmon_perf_line_parse(const char *text, char separator, char *mark,
                                      PmonPerfLine *line)
{
    if (separator == PMON_PERF_JSON)
        return parse_json(text, line);
    g_autofree char *copy = g_strdup(text);
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    return pmon_cells_split(copy, separator, cells)
               ? parse_fields(&(Fields){.cells = cells, .separator = separator, .mark = mark}, line)
               : PMON_PERF_BAD;
}

char pmon_perf_line_separator(const char *text)
{
    static const char separators[] = {PMON_PERF_JSON, ';', '\t', '|', ',', ':', '@', '#', '!', '~'};
    for (guint i = 0; i < G_N_ELEMENTS(separators); i++) {
        g_auto(PmonPerfLine) line = {0};
        if (strchr(text, separators[i]) &&
            pmon_perf_line_parse(text, separators[i], &(char){0}, &line) == PMON_PERF_COUNT)
            return separators[i];
    }
    return 0;
}
