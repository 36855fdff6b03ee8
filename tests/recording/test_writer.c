#include <fcntl.h>
#include <json-glib/json-glib.h>
#include <unistd.h>

#include "recording/header.h"
#include "recording/writer.h"
#include "rig.h"

static void test_table(void)
{
    g_autoptr(PmonSchema) schema =
        rig_schema(PMON_ENTITY_WHOLE, NULL, COLUMNS("ipc", "", "l2", "%", "page-faults", "1/s"));
    schema->columns[2].user_only = TRUE;
    PmonCell cells[] = {{1.842131, 1}, pmon_cell_gap(PMON_REASON_NO_TURN), {419.95, 1}};
    PmonFrame frames[] = {rig_frame(schema, 0, cells), rig_frame(schema, 1100, cells)};
    g_autofree char *text = rig_write(PMON_FORMAT_TSV, schema, frames, 2);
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
        g_autoptr(PmonSchema) schema =
            rig_schema(PMON_ENTITY_WHOLE, NULL, COLUMNS(cases[i][0], ""));
        g_autofree char *tsv = rig_write(PMON_FORMAT_TSV, schema, NULL, 0);
        g_autofree char *csv = rig_write(PMON_FORMAT_CSV, schema, NULL, 0);
        g_assert_cmpstr(g_strchomp(tsv) + strlen("time\telapsed_s\t"), ==, cases[i][1]);
        g_assert_cmpstr(g_strchomp(csv) + strlen("time,elapsed_s,"), ==, cases[i][2]);
    }
}

static void test_counted_columns_for_each_cpu(void)
{
    g_autoptr(PmonSchema) schema =
        rig_schema(PMON_ENTITY_CPU, "2,6", COLUMNS("ipc", "", "cycles", "1/s"));
    schema->share = TRUE;
    PmonCell cells[] = {{2, 0.5}, {3e9, 1}, pmon_cell_gap(PMON_REASON_NO_TURN), {0, 0.25}};
    PmonFrame frame = rig_frame(schema, 0, cells);
    g_autofree char *text = rig_write(PMON_FORMAT_CSV, schema, &frame, 1);
    g_assert_cmpstr(
        text, ==,
        "time,elapsed_s,cpu,ipc,cycles [1/s],ipc counted [%],cycles counted [%]\n" FIRST_TIME
        ",0.100000,2,2.00000,3000000000,50.0000,100.000\n" FIRST_TIME ",0.100000,6,,0,,25.0000\n");
}

static void test_no_time_of_day_is_made_up(void)
{
    g_autoptr(PmonSchema) schema = rig_schema(PMON_ENTITY_CORE, "1", COLUMNS("a", ""));
    schema->has_wall_time = FALSE;
    PmonFrame frame = rig_frame(schema, 0, &(PmonCell){2, 1});
    g_autofree char *csv = rig_write(PMON_FORMAT_CSV, schema, &frame, 1);
    g_assert_cmpstr(csv, ==, "elapsed_s,core_index,a\n0.100000,1,2.00000\n");
    g_autofree char *json = rig_write(PMON_FORMAT_JSONL, schema, &frame, 1);
    g_assert_cmpstr(strchr(json, '\n') + 1, ==,
                    "{\"elapsed_s\":0.100000,\"cpu\":2,\"core\":1,\"values\":[2.00000],"
                    "\"statuses\":[\"ok\"]}\n");
}

static void test_json_lines(void)
{
    g_autoptr(PmonSchema) schema =
        rig_schema(PMON_ENTITY_CPU, "3", COLUMNS("a\"\n", "", "cycles", "1/s"));
    schema->columns[0].formula = g_strdup("{x}/{y}");
    schema->share = TRUE;
    PmonCell cells[] = {{1e-7, 0.5}, pmon_cell_absent(pmon_verdict(PMON_REASON_CPU_OFFLINE, "3"))};
    PmonFrame frames[] = {rig_frame(schema, 0, cells), rig_frame(schema, 200, cells)};
    g_autofree char *text = rig_write(PMON_FORMAT_JSONL, schema, frames, 2);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_assert_cmpuint(g_strv_length(lines), ==, 5);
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
                    "\"statuses\":[\"ok\",\"offline\"],\"reasons\":[null,{\"code\":\"cpu-offline\","
                    "\"arguments\":[\"3\"],\"text\":\"Logical CPU 3 is offline.\"}]}");
    g_assert_cmpstr(
        strstr(lines[2], "\"statuses"), ==,
        "\"statuses\":[\"gap\",\"gap\"],\"reasons\":[{\"code\":\"not-watched\",\"text\":"
        "\"This was not being counted then.\"},{\"code\":\"not-watched\"}]}");
    g_assert_cmpstr(strstr(lines[3], "\"reasons"), ==,
                    "\"reasons\":[null,{\"code\":\"cpu-offline\",\"arguments\":[\"3\"]}]}");
}

static void test_header_waits_for_a_unit(void)
{
    g_autoptr(PmonSchema) early = rig_schema(PMON_ENTITY_WHOLE, NULL, COLUMNS("app", ""));
    g_autoptr(PmonSchema) late = rig_schema(PMON_ENTITY_WHOLE, NULL, COLUMNS("app", "B/s"));
    early->columns[0].unit_may_come = late->columns[0].unit_may_come = TRUE;
    int fd = open(rig_path("file"), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    g_autoptr(PmonWriter) writer = pmon_writer_new(fd, "file", PMON_FORMAT_CSV);
    PmonSink *sink = pmon_writer_sink(writer);
    pmon_sink_schema(sink, early);
    g_assert_true(pmon_sink_flush(sink, FALSE, NULL));
    pmon_sink_schema(sink, late);
    g_assert_true(pmon_sink_flush(sink, TRUE, NULL));
    close(fd);
    g_autofree char *text = rig_read(rig_path("file"));
    g_assert_cmpstr(text, ==, "time,elapsed_s,app [B/s]\n");
}

static void test_one_warning_when_the_threads_of_a_file_outgrow_a_reader(void)
{
    enum { N_COLUMNS = 4, AT_ONCE = PMON_MAX_FILE_CELLS / N_COLUMNS / 2 };
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(PmonSchema) schema = pmon_schema_new(AT_ONCE, N_COLUMNS);
    for (int round = 0; round < 4; round++) {
        for (int i = 0; i < AT_ONCE; i++)
            schema->entities[i] =
                (PmonEntity){.kind = PMON_ENTITY_THREAD, .id = round * AT_ONCE + i};
        g_autofree char *warning = pmon_header_warn_of_size(seen, schema);
        g_assert_cmpint(warning != NULL, ==, round == 2);
    }
}

int main(int argc, char **argv)
{
    rig_init(&argc, &argv);
    g_test_add_func("/writer/table", test_table);
    g_test_add_func("/writer/titles", test_titles_stay_text);
    g_test_add_func("/writer/counted", test_counted_columns_for_each_cpu);
    g_test_add_func("/writer/no-time-of-day", test_no_time_of_day_is_made_up);
    g_test_add_func("/writer/json-lines", test_json_lines);
    g_test_add_func("/writer/late-unit", test_header_waits_for_a_unit);
    g_test_add_func("/writer/too-wide",
                    test_one_warning_when_the_threads_of_a_file_outgrow_a_reader);
    return g_test_run();
}
