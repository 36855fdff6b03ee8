#include "model/cpus.h"
#include "model/printable.h"
#include "model/unit.h"

static void test_cpu_lists(void)
{
    g_autoptr(PmonCpus) cpus = pmon_cpus_parse("8, 0-2,1,5-6");
    g_autofree char *text = pmon_cpus_format(cpus);
    g_assert_cmpstr(text, ==, "0-2, 5, 6, 8");
    const char *bad[] = {"a", "3-1", "1,,2", "-1", "0-99999", "1-2-3"};
    for (guint i = 0; i < G_N_ELEMENTS(bad); i++)
        g_assert_null(pmon_cpus_parse(bad[i]));
}

static void test_values_for_people(void)
{
    const struct {
        double value;
        const char *unit, *text;
    } cases[] = {
        {1.842, "", "1.84"},        {100 - 1e-13, "%", "100 %"},
        {97.24, "%", "97.2 %"},     {99.96, "%", "99.96 %"},
        {2.45e9, "Hz", "2.45 GHz"}, {999.7, "1/s", "1.00 k/s"},
        {0, "1/s", "0 /s"},         {1e9, "ns/s", "1000 ms/s"},
        {0.0042, "", "0.0042"},     {2048, "MiB/s", "2048 MiB/s"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = pmon_format_value(cases[i].value, cases[i].unit);
        g_assert_cmpstr(text, ==, cases[i].text);
    }
}

static void test_numbers_for_files(void)
{
    const struct {
        double value;
        const char *text;
    } cases[] = {
        {419.95, "419.950"},
        {1.842134, "1.84213"},
        {2450000123.4, "2450000123"},
        {0, "0"},
        {-0.00123456789, "-0.00123457"},
        {1.5e-9, "1.50000e-09"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        pmon_append_number(text, cases[i].value);
        g_assert_cmpstr(text->str, ==, cases[i].text);
    }
}

static void test_printable(void)
{
    const struct {
        const char *raw, *printable;
    } cases[] = {
        {"", ""},
        {"größe 命令 می\u200cشود 👩\u200d🔬 \\n", "größe 命令 می\u200cشود 👩\u200d🔬 \\n"},
        {"a\tb\r\nc\v\f\xc2\x85\u2028\u2029", "a b  c     "},
        {"\033[2J\a\b\x1f\x7f", "\uFFFD[2J\uFFFD\uFFFD\uFFFD\uFFFD"},
        {"\xc2\x9b|\x9b|\xc0\x9b", "\uFFFD|\uFFFD|\uFFFD\uFFFD"},
        {"\u202e1\u202c\u20672\u2069\u200f\u061c", "\uFFFD1\uFFFD\uFFFD2\uFFFD\uFFFD\uFFFD"},
        {"\xed\xa0\x80 \xe2\"\xe2\x80", "\uFFFD\uFFFD\uFFFD \uFFFD\"\uFFFD\uFFFD"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = pmon_printable(cases[i].raw);
        g_assert_cmpstr(text, ==, cases[i].printable);
        g_assert_true(pmon_is_printable(text));
        g_assert_cmpint(pmon_is_printable(cases[i].raw), ==, g_str_equal(text, cases[i].raw));
    }
    g_autofree char *lines = pmon_printable_lines("a\r\nb\033\n");
    g_assert_cmpstr(lines, ==, "a \nb\uFFFD\n");
    g_autofree char *field = pmon_printable_field("aö", 2);
    g_assert_cmpstr(field, ==, "a\uFFFD");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/model/cpu-lists", test_cpu_lists);
    g_test_add_func("/model/values-for-people", test_values_for_people);
    g_test_add_func("/model/numbers-for-files", test_numbers_for_files);
    g_test_add_func("/model/printable", test_printable);
    return g_test_run();
}
