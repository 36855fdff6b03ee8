/* Conditions and numbers as people type them. */
#include "model/error.h"
#include "model/quantity.h"
#include "model/unit.h"
#include "sink/condition.h"
#include "support/datasets.h"

enum { FAULTS, IPC, BUSY, CLOCK, ODD, FREQUENCY, MEMORY, FAULTS_AGAIN, N_COLUMNS };

static PmonSchema *new_schema(void)
{
    static const char *const columns[N_COLUMNS][4] = {
        [FAULTS] = {"page-faults", "page-faults", "Page faults", "1/s"},
        [IPC] = {"ipc", "ipc", "Instructions per cycle", ""},
        [BUSY] = {"cpu-busy", "cpu-busy", "Busy", "%"},
        [CLOCK] = {"task-clock", "task-clock", "Busy", "ns/s"},
        [ODD] = {"x=a/b", "Wait <for> Ärger", "Odd", ""},
        [FREQUENCY] = {"frequency", "frequency", "Frequency", "Hz"},
        [MEMORY] = {"available", "available", "Available", "MiB"},
        [FAULTS_AGAIN] = {"page-faults", "page-faults", "Page faults", "1/s"},
    };
    PmonSchema *schema = pmon_schema_new(1, N_COLUMNS);
    for (guint i = 0; i < N_COLUMNS; i++)
        schema->columns[i] = (PmonColumn){.spec = g_strdup(columns[i][0]),
                                          .name = g_strdup(columns[i][1]),
                                          .title = g_strdup(columns[i][2]),
                                          .unit = g_strdup(columns[i][3]),
                                          .is_count = i == FAULTS,
                                          .user_only = i == FAULTS,
                                          .axis = i == BUSY ? PMON_AXIS_SHARE : PMON_AXIS_RATE};
    return schema;
}

static PmonCondition parse(const char *text)
{
    g_autoptr(PmonSchema) schema = new_schema();
    g_autoptr(GError) error = NULL;
    PmonCondition condition;
    pmon_condition_parse(text, schema, &condition, &error);
    g_assert_no_error(error);
    return condition;
}

static void test_spellings(void)
{
    static const struct {
        const char *text;
        guint column;
        double threshold, hold_ms;
    } cases[] = {
        {"ipc<0.5 for 200ms", IPC, 0.5, 200},
        {" IPC < 0,5  FOR 200 ms\r\n", IPC, 0.5, 200},
        {"instructions per cycle<.5for1s", IPC, 0.5, 1000},
        {"ipc<0,500 for 1,5 min", IPC, 0.5, 90000},
        {"ipc>−1 for 0", IPC, -1},
        {"page-faults>1e6", FAULTS, 1e6},
        {"page-faults>50k", FAULTS, 5e4},
        {"\"Page faults\" > 50 K/s", FAULTS, 5e4},
        {"page-faults:u [1/s]>1\u202f000\u00a0000", FAULTS, 1e6},
        {"page-faults:u>=1,000,000/s", FAULTS, 1e6},
        {"page-faults≥1,000.5", FAULTS, 1000.5},
        {"page-faults>2.5M", FAULTS, 2.5e6},
        {"cpu-busy>50%", BUSY, 50},
        {"cpu-busy > 50 % for 2 s", BUSY, 50, 2000},
        {"task-clock>500 ms/s", CLOCK, 5e8},
        {"task-clock>500M", CLOCK, 5e8},
        {"task-clock>500", CLOCK, 500},
        {"wait <FOR> ärger>3", ODD, 3},
        {"x=a/b<3", ODD, 3},
        {"frequency<1.5ghz", FREQUENCY, 1.5e9},
        {"available<2 GiB", MEMORY, 2048},
    };
    g_autoptr(PmonSchema) schema = new_schema();
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_test_message("%s", cases[i].text);
        PmonCondition condition = parse(cases[i].text);
        g_assert_cmpuint(condition.column, ==, cases[i].column);
        g_assert_cmpfloat(condition.threshold, ==, cases[i].threshold);
        g_assert_cmpfloat(condition.hold_ns, ==, cases[i].hold_ms * MS);
        g_autofree char *text = pmon_condition_text(&condition, schema);
        PmonCondition again = parse(text);
        g_assert_cmpfloat_with_epsilon(again.threshold, condition.threshold, 1e-6);
        g_assert_true(again.column == condition.column && again.hold_ns == condition.hold_ns &&
                      again.is_below == condition.is_below &&
                      again.is_inclusive == condition.is_inclusive);
    }
}

static void test_refusals(void)
{
    static const char *const cases[][2] = {
        {"", "not a condition"},
        {"ipc", "not a condition"},
        {"ipc<", "not a condition"},
        {">5", "not a condition"},
        {"ipc=1", "not a condition"},
        {"ipc<\xff", "UTF-8"},
        {"cycles>5", "names no column. The columns are: page-faults, ipc"},
        {"ipc<1 and ipc>0", "names no column"},
        {"busy>5", "could be cpu-busy or task-clock"},
        {"ipc<fast", "not a number"},
        {"ipc<nan", "not a number"},
        {"ipc<1e999", "not a number"},
        {"ipc<1.2.3", "not a number"},
        {"ipc<1 2", "not a number"},
        {"ipc<50%", "without a unit"},
        {"page-faults>5m", "not a value in 1/s"},
        {"page-faults>50,000", "could group thousands"},
        {"available<2G", "not a value in MiB"},
        {"ipc<1 for", "not a number"},
        {"ipc<1 for 200", "needs a unit"},
        {"ipc<1 for -1s", "from 0 to 3600 s"},
        {"ipc<1 for 2h", "from 0 to 3600 s"},
    };
    g_autoptr(PmonSchema) schema = new_schema();
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_test_message("%s", cases[i][1]);
        g_autoptr(GError) error = NULL;
        g_assert_false(pmon_condition_parse(cases[i][0], schema, &(PmonCondition){0}, &error));
        g_assert_error(error, PMON_ERROR, PMON_ERROR_USAGE);
        if (!strstr(error->message, cases[i][1]))
            g_test_fail_printf("%s", error->message);
    }
}

static void test_reads_what_a_graph_shows(void)
{
    const char *units[] = {"", "1/s", "%", "B/s", "ns/s", "ns", "Hz", "MiB", "W", "°C", "per 1000"};
    for (guint i = 0; i < G_N_ELEMENTS(units); i++) {
        for (int power = -3; power < 14; power++) {
            double value = 1.25 * pow(10, power), read;
            g_autofree char *shown = pmon_format_value(value, units[i]);
            if (!pmon_parse_value(shown, units[i], &read, NULL) || fabs(read / value - 1) > 0.05)
                g_test_fail_printf("%s", shown);
        }
    }
}

static void test_meaning(void)
{
    PmonCondition above = parse("ipc>1"), at_most = parse("ipc<=1");
    g_assert_true(pmon_condition_is_met(&above, 2) && pmon_condition_is_met(&at_most, 1));
    g_assert_false(pmon_condition_is_met(&above, 1) || pmon_condition_is_met(&at_most, 2));
    g_assert_false(pmon_condition_is_met(&above, NAN) || pmon_condition_is_met(&at_most, NAN));

    g_autoptr(PmonSchema) schema = new_schema();
    const char *texts[] = {"page-faults<0", "cpu-busy>100", "page-faults<=0", "cpu-busy>99",
                           "ipc<0"};
    for (guint i = 0; i < G_N_ELEMENTS(texts); i++) {
        PmonCondition condition = parse(texts[i]);
        g_assert_cmpint(pmon_condition_is_out_of_range(&condition, schema), ==, i < 2);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/condition/spellings", test_spellings);
    g_test_add_func("/condition/refusals", test_refusals);
    g_test_add_func("/condition/reads-what-a-graph-shows", test_reads_what_a_graph_shows);
    g_test_add_func("/condition/meaning", test_meaning);
    return g_test_run();
}
