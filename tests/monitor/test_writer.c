#include <json-glib/json-glib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "model/request.h"
#include "recording/writer.h"

#define FIRST_TIME "2026-01-01T01:00:00.120+01:00"

static PmonColumn column(const char *name, const char *unit)
{
    return (PmonColumn){(char *)name, (char *)name, (char *)"Title", (char *)unit};
}

static PmonFrame frame_at(gint64 start_ms, const PmonCell *cells, guint n_rows, guint n_columns)
{
    return (PmonFrame){(5000 + start_ms) * PMON_NS_PER_MS,
                       (5100 + start_ms) * PMON_NS_PER_MS,
                       G_GINT64_CONSTANT(1767225600120000) + start_ms * 1000,
                       n_rows,
                       n_columns,
                       cells};
}

static char *write_frames(PmonLayout layout, const PmonFrame *frames, guint count)
{
    int fd = memfd_create("recording", MFD_CLOEXEC);
    layout.processor = "A \"processor\"";
    g_autoptr(PmonWriter) writer = pmon_writer_new(fd, "recording", &layout);
    for (guint i = 0; i < count; i++)
        pmon_writer_add(writer, &frames[i]);
    gsize size = pmon_writer_pending(writer);
    g_assert_true(pmon_writer_flush(writer, NULL));
    char *text = g_malloc0(size + 1);
    g_assert_cmpint(pread(fd, text, size + 1, 0), ==, size);
    close(fd);
    return text;
}

static void test_table(void)
{
    PmonColumn columns[] = {column("ipc", ""), column("l2", "%"), column("page-faults", "1/s")};
    columns[2].user_only = TRUE;
    PmonCell cells[] = {{1.842131, 1}, pmon_cell_gap(PMON_REASON_NO_TURN), {419.95, 1}};
    PmonFrame frames[] = {frame_at(0, cells, 1, 3), frame_at(1100, cells, 1, 3)};
    g_autofree char *text = write_frames((PmonLayout){PMON_FORMAT_TSV, columns, 3}, frames, 2);
    g_assert_cmpstr(text, ==,
                    "time\telapsed_s\tipc\tl2 [%]\tpage-faults:u [1/s]\n" FIRST_TIME
                    "\t0.100000\t1.84213\t\t419.950\n"
                    "2026-01-01T01:00:01.120+01:00\t1.100000\t\t\t\n"
                    "2026-01-01T01:00:01.220+01:00\t1.200000\t1.84213\t\t419.950\n");
}

static void test_titles_stay_text(void)
{
    static const char *const cases[][3] = {
        {"cpu/event=1,umask=2/", "cpu/event=1,umask=2/", "\"cpu/event=1,umask=2/\""},
        {"a;b", "a;b", "\"a;b\""},
        {"\"a\" b", "\"\"\"a\"\" b\"", "\"\"\"a\"\" b\""},
        {"a\tb\r\nc", "a b  c", "a b  c"},
        {"=1+1", "'=1+1", "'=1+1"},
        {"+1", "'+1", "'+1"},
        {"-SUM(A1,A2)", "'-SUM(A1,A2)", "\"'-SUM(A1,A2)\""},
        {"@A1", "'@A1", "'@A1"},
        {"'a", "''a", "''a"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        PmonColumn one = column(cases[i][0], "");
        g_autofree char *tsv = write_frames((PmonLayout){PMON_FORMAT_TSV, &one, 1}, NULL, 0);
        g_autofree char *csv = write_frames((PmonLayout){PMON_FORMAT_CSV, &one, 1}, NULL, 0);
        g_assert_cmpstr(g_strchomp(tsv) + strlen("time\telapsed_s\t"), ==, cases[i][1]);
        g_assert_cmpstr(g_strchomp(csv) + strlen("time,elapsed_s,"), ==, cases[i][2]);
    }
}

static void test_counted_columns_for_each_cpu(void)
{
    g_autoptr(PmonCpus) cpus = pmon_cpus_parse("2,6");
    PmonColumn columns[] = {column("ipc", ""), column("cycles", "1/s")};
    PmonCell cells[] = {{2, 0.5}, {3e9, 1}, pmon_cell_gap(PMON_REASON_NO_TURN), {0, 0.25}};
    PmonFrame frame = frame_at(0, cells, 2, 2);
    g_autofree char *text = write_frames(
        (PmonLayout){PMON_FORMAT_CSV, columns, 2, .share = TRUE, .per_cpu = TRUE, cpus}, &frame, 1);
    g_assert_cmpstr(
        text, ==,
        "time,elapsed_s,cpu,ipc,cycles [1/s],ipc counted [%],cycles counted [%]\n" FIRST_TIME
        ",0.100000,2,2.00000,3000000000,50.0000,100.000\n" FIRST_TIME ",0.100000,6,,0,,25.0000\n");
}

static void test_json_lines(void)
{
    g_autoptr(PmonCpus) cpus = pmon_cpus_parse("3");
    PmonColumn columns[] = {column("a\"\n", ""), column("cycles", "1/s")};
    columns[0].formula = (char *)"{x}/{y}";
    PmonCell cells[] = {{1e-7, 0.5}, pmon_cell_absent(pmon_verdict(PMON_REASON_HELPER_STOPPED))};
    PmonFrame frame = frame_at(0, cells, 1, 2);
    g_autofree char *text = write_frames(
        (PmonLayout){PMON_FORMAT_JSONL, columns, 2, .share = TRUE, .per_cpu = TRUE, cpus}, &frame,
        1);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_assert_cmpuint(g_strv_length(lines), ==, 3);
    g_autoptr(JsonNode) root = json_from_string(lines[0], NULL);
    JsonObject *header = json_node_get_object(root);
    g_assert_cmpint(json_object_get_int_member(header, "version"), ==, 1);
    g_assert_cmpstr(json_object_get_string_member(header, "processor"), ==, "A \"processor\"");
    g_assert_cmpint(json_array_get_int_element(json_object_get_array_member(header, "cpus"), 0), ==,
                    3);
    JsonObject *first =
        json_array_get_object_element(json_object_get_array_member(header, "columns"), 0);
    g_assert_cmpstr(json_object_get_string_member(first, "name"), ==, "a\"\n");
    g_assert_cmpstr(json_object_get_string_member(first, "formula"), ==, "{x}/{y}");
    g_assert_cmpstr(lines[1], ==,
                    "{\"time\":\"" FIRST_TIME "\",\"elapsed_s\":0.100000,\"cpu\":3,"
                    "\"values\":[1.00000e-07,null],\"counted\":[50.0000,null],"
                    "\"statuses\":[\"ok\",\"denied\"]}");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_setenv("TZ", "CET-1", TRUE);
    g_test_add_func("/writer/table", test_table);
    g_test_add_func("/writer/titles", test_titles_stay_text);
    g_test_add_func("/writer/counted", test_counted_columns_for_each_cpu);
    g_test_add_func("/writer/json-lines", test_json_lines);
    return g_test_run();
}
