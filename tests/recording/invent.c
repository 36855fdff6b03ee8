#include "invent.h"

#include "rig.h"

#define SUMMER_TIME_END_US G_GINT64_CONSTANT(1792890000000000)
#define PICK(array) (array)[g_rand_int_range(random, 0, G_N_ELEMENTS(array))]

static gboolean one_in(GRand *random, int count)
{
    return g_rand_int_range(random, 0, count) == 0;
}

static char *invent_name(GRand *random, const PmonSchema *schema, guint index)
{
    static const char *const starts[] = {
        "a",  "a",  "cpu", "CPU", "core_index", "time", "elapsed_s", "=",    "#",  "'",
        "\"", "-1", "@",   "7",   "1,5",        "[%]",  "größe",     "命令", "NA", "counted"};
    static const char *const ends[] = {"\"",          ",",
                                       ";",           "|",
                                       ":u",          " [x]",
                                       " [%]",        " [1/s]",
                                       "]",           "\\",
                                       " counted",    " Counted",
                                       ";elapsed_s;", "'",
                                       " b",          " []",
                                       ",time",       "[",
                                       "}",           "\"\"",
                                       " counted on", " counted on cpu_core"};
    GString *name = g_string_new(index && one_in(random, 3)
                                     ? schema->columns[g_rand_int_range(random, 0, (int)index)].name
                                     : PICK(starts));
    while (one_in(random, 2))
        g_string_append(name, PICK(ends));
    for (gsize length = one_in(random, 40) ? 1000 : 0; name->len < length;)
        g_string_append_c(name, 'x');
    return g_string_free(name, FALSE);
}

static void invent_column(GRand *random, PmonSchema *schema, guint index)
{
    static const char *const units[] = {"",    "",   "%",       "%",       "1/s",      "1/s",
                                        "B/s", "µJ", "a [b]/s", "a,\"b\"", "per 1000", "[x]"};
    PmonColumn *column = &schema->columns[index];
    g_autofree char *name = invent_name(random, schema, index);
    g_autofree char *spec = g_strconcat(name, "={page-faults}", NULL);
    const char *unit = PICK(units);
    gboolean is_count = g_str_has_suffix(unit, "/s");
    pmon_column_clear(column);
    pmon_column_copy(column, &(PmonColumn){
                                 .spec = spec,
                                 .name = name,
                                 .title = name,
                                 .unit = (char *)unit,
                                 .explanation = name,
                                 .is_count = is_count,
                                 .averaging = is_count ? 0 : g_rand_int_range(random, 0, 3),
                                 .user_only = one_in(random, 5),
                                 .takes_turns = schema->share,
                                 .core_types = one_in(random, 6) ? "cpu_core+cpu_atom" : NULL,
                             });
}

static PmonSchema *invent_schema(GRand *random)
{
    static const char *const lists[] = {"0", "0,1", "3,5-7,4000"};
    const char *columns[2 * 6 + 1] = {NULL};
    for (int i = 2 * g_rand_int_range(random, 1, 7); i-- > 0;)
        columns[i] = "";
    PmonEntityKind kind = one_in(random, 2) ? PMON_ENTITY_WHOLE : g_rand_int_range(random, 1, 3);
    PmonSchema *schema = rig_schema(kind, kind == PMON_ENTITY_WHOLE ? NULL : PICK(lists), columns);
    schema->share = one_in(random, 3);
    schema->has_wall_time = !one_in(random, 4);
    for (guint i = 0; i < schema->n_columns; i++)
        invent_column(random, schema, i);
    return schema;
}

static PmonCell invent_gap(GRand *random)
{
    PmonVerdict verdicts[] = {
        pmon_verdict(PMON_REASON_ZERO_DIVISOR),
        pmon_verdict(PMON_REASON_COUNTERS_TAKEN),
        pmon_verdict(PMON_REASON_CPU_OFFLINE, PMON_DECIMAL(g_rand_int_range(random, 0, 3))),
        pmon_verdict(PMON_REASON_CANNOT_READ, "\"],{\\ é\033\n", ""),
        pmon_verdict_within(PMON_REASON_ON_CORE_TYPE, "cpu_atom",
                            pmon_verdict(PMON_REASON_PARANOID, "3")),
        {PMON_STATUS_OFFLINE, .reason = pmon_reason_restore("new", COLUMNS("1"), NULL, "Soon.")},
    };
    return pmon_cell_absent(PICK(verdicts));
}

static PmonCell invent_cell(GRand *random, const PmonColumn *column)
{
    static const double scales[] = {0, 1e-280, 1e-7, 1e-4, 1, 1, 1e3, 1e6, 1e15, 1e18, 1e280};
    gboolean is_weighted = column->averaging == PMON_AVERAGE_BY_WEIGHT;
    PmonCell cell = {.value = PICK(scales) * g_rand_double_range(random, 0.5, 2), .counted = 1};
    if (one_in(random, 4))
        cell.value = round(cell.value);
    if (!is_weighted && one_in(random, 10))
        cell.value = -cell.value;
    if ((column->takes_turns || column->core_types) && one_in(random, 2))
        cell.counted = g_rand_double_range(random, 1e-6, 1);
    if (is_weighted)
        cell.weight = (float)pow(10, g_rand_double_range(random, -3, 12));
    if (one_in(random, 5))
        cell = invent_gap(random);
    if (is_weighted && one_in(random, 4))
        cell.excess = (float)pow(10, g_rand_double_range(random, -3, 12));
    return cell;
}

/* From a period of the library's to a night's suspend. */
static gint64 invent_length_ns(GRand *random)
{
    static const double lengths_ns[] = {40, 700, 5e3, 1e6, 8e6, 1e7, 1e8, 1e8, 1e9, 6e10, 3e13};
    return llround(PICK(lengths_ns) * g_rand_double_range(random, 0.95, 1.05));
}

static void invent_times(GRand *random, PmonFrame *frames, guint count)
{
    static const gint64 steps_us[] = {-3600000000, -1000000, 20000, 86400000000};
    gint64 now_ns = g_rand_int(random), interval_ns = invent_length_ns(random);
    gint64 zero_us = SUMMER_TIME_END_US - g_rand_int(random) - now_ns / 1000;
    for (PmonFrame *frame = frames; frame < frames + count; frame++) {
        if (one_in(random, 6))
            interval_ns = invent_length_ns(random);
        if (one_in(random, 8))
            now_ns += invent_length_ns(random);
        if (one_in(random, 10))
            zero_us += PICK(steps_us);
        frame->start_ns = now_ns;
        if (one_in(random, frame == frames ? 2 : 10))
            now_ns += invent_length_ns(random);
        else if (frame == frames || !one_in(random, 20))
            now_ns += interval_ns + g_rand_int_range(random, 0, 30);
        frame->end_ns = now_ns;
        frame->wall_us = zero_us + now_ns / 1000;
    }
}

Invention *invent_recording(GRand *random)
{
    PmonSchema *schema = invent_schema(random);
    guint n_frames = g_rand_int_range(random, 1, 20);
    gsize n_cells = (gsize)schema->n_entities * schema->n_columns;
    Invention invention = {
        .schema = schema,
        .frames = g_new(PmonFrame, n_frames),
        .n_frames = n_frames,
        .cells = g_new(PmonCell, n_frames * n_cells),
    };
    for (gsize i = 0; i < n_frames * n_cells; i++)
        invention.cells[i] = invent_cell(random, &schema->columns[i % schema->n_columns]);
    for (guint i = 0; i < n_frames; i++)
        invention.frames[i] = rig_frame(schema, 0, invention.cells + i * n_cells);
    invent_times(random, invention.frames, n_frames);
    return g_memdup2(&invention, sizeof invention);
}

void invention_free(Invention *invention)
{
    pmon_schema_unref(invention->schema);
    g_free(invention->frames);
    g_free(invention->cells);
    g_free(invention);
}
