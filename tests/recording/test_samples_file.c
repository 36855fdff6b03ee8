/* RECORDING.samples: written beside a table, and opened with it. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

#include "feed/file.h"
#include "recording/pieces.h"
#include "recording/sample_reader.h"
#include "recording/sample_writer.h"
#include "recording/save.h"
#include "rig.h"
#include "sample_rig.h"

#define ORIGIN_NS (5 * PMON_NS_PER_S)
#define ROW_NS (100 * PMON_NS_PER_MS)
#define TABLE rig_path("a.txt")
#define SAMPLES rig_path("a.txt.samples")
#define assert_has(text, part) g_assert_cmpstr(strstr(text, part) ? (part) : (text), ==, part)

/* A recording under way, whose rows are a few microseconds too long, as real ones are. */
typedef struct {
    int fd;
    PmonWriter *writer;
    PmonSampleWriter *samples;
    PmonSink *sink;
    gint64 now_ns, started_ns, excess_ns, wall_zero_us;
} Taking;

static Taking *taking_new(PmonFormat format)
{
    Taking *taking = g_new(Taking, 1);
    *taking = (Taking){.fd = open(TABLE, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666),
                       .samples = pmon_sample_writer_new(TABLE, PMON_SAMPLES_GROW_IN_PLACE),
                       .now_ns = ORIGIN_NS,
                       .started_ns = ORIGIN_NS,
                       .excess_ns = 13000,
                       .wall_zero_us = FIRST_WALL_US + 17 * G_USEC_PER_SEC};
    taking->writer = pmon_writer_new(taking->fd, TABLE, format);
    taking->sink = pmon_writer_sink(taking->writer);
    pmon_writer_keep_samples(taking->writer, pmon_sample_writer_inlet(taking->samples));
    g_autoptr(PmonSchema) schema = rig_schema(PMON_ENTITY_WHOLE, NULL, COLUMNS("a", "1/s"));
    pmon_sink_schema(taking->sink, schema);
    return taking;
}

static void taking_free(Taking *taking)
{
    pmon_writer_free(taking->writer);
    pmon_sample_writer_free(taking->samples);
    close(taking->fd);
    g_free(taking);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Taking, taking_free)

/* For the next row, with its sample at that row's end. */
static PmonSampleBatch *next_batch(const Taking *taking, const char *function)
{
    return plain_batch(taking->started_ns, taking->now_ns,
                       taking->now_ns + ROW_NS + taking->excess_ns, function);
}

/* Takes @batch, which may be NULL. */
static gboolean try_row(Taking *taking, PmonSampleBatch *batch, GError **error)
{
    g_autoptr(PmonSampleBatch) owned = batch;
    PmonFrame frame = {.start_ns = taking->now_ns,
                       .end_ns = taking->now_ns + ROW_NS + taking->excess_ns,
                       .n_entities = 1,
                       .n_columns = 1,
                       .cells = &(PmonCell){.value = 1, .counted = 1}};
    frame.wall_us = taking->wall_zero_us + frame.end_ns / 1000;
    taking->now_ns = frame.end_ns;
    if (owned)
        pmon_sink_samples(taking->sink, owned);
    pmon_sink_frame(taking->sink, &frame);
    return pmon_sink_flush(taking->sink, TRUE, error);
}

static void add_rows(Taking *taking, guint count, const char *function)
{
    while (count--)
        g_assert_true(try_row(taking, function ? next_batch(taking, function) : NULL, NULL));
}

static void finish(Taking *taking)
{
    g_assert_true(pmon_sample_writer_finish(taking->samples, NULL));
}

static void record(guint rows)
{
    g_autoptr(Taking) taking = taking_new(PMON_FORMAT_TSV);
    add_rows(taking, rows, "f");
    finish(taking);
}

typedef struct {
    PmonFeed *feed;
    PmonDataset *dataset;
    Ledger *ledger;
    GString *told;
} Opened;

static void on_told(PmonFeed *feed, const char *text, gboolean is_error, gpointer told)
{
    g_assert_false(is_error);
    g_string_append(told, text);
}

static Opened *open_path(const char *path)
{
    Opened *opened = g_new(Opened, 1);
    *opened = (Opened){pmon_file_feed_new(path), pmon_dataset_new(FALSE), ledger_new(0),
                       g_string_new("")};
    pmon_feed_add_sink(opened->feed, pmon_dataset_sink(opened->dataset));
    pmon_feed_add_sink(opened->feed, &opened->ledger->sink);
    pmon_feed_listen(opened->feed, &(PmonFeedListener){.told = on_told, .data = opened->told});
    g_assert_true(pmon_feed_start(opened->feed, NULL, NULL));
    return opened;
}

/* As long after it was written; or with a negative @age_s, while it is. */
static Opened *open_at_age(int age_s)
{
    time_t when = time(NULL) - age_s;
    g_assert_no_errno(utime(TABLE, &(struct utimbuf){when, when}));
    return open_path(TABLE);
}

static Opened *open_later(void)
{
    return open_at_age(3600);
}

static void opened_free(Opened *opened)
{
    pmon_feed_free(opened->feed);
    pmon_dataset_free(opened->dataset);
    ledger_free(opened->ledger);
    g_string_free(opened->told, TRUE);
    g_free(opened);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Opened, opened_free)

/* With an empty @told, nothing may be said. */
static void assert_opens(guint rows, guint samples, const char *told)
{
    g_autoptr(Opened) opened = open_later();
    assert_has(opened->told->str, told);
    g_assert_cmpstr(*told ? "" : opened->told->str, ==, "");
    g_assert_cmpint(pmon_history_end_row(pmon_dataset_history(opened->dataset)), ==, rows);
    g_assert_cmpuint(opened->ledger->samples->len, ==, samples);
}

static GBytes *read_bytes(const char *path)
{
    char *bytes;
    gsize size;
    g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    return g_bytes_new_take(bytes, size);
}

static void write_bytes(const char *path, const void *bytes, gsize size)
{
    int fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
    g_assert_cmpint(write(fd, bytes, size), ==, size);
    close(fd);
}

static void test_times_line_up(void)
{
    for (PmonFormat format = PMON_FORMAT_TSV; format <= PMON_FORMAT_JSONL; format++) {
        g_autoptr(Taking) taking = taking_new(format);
        add_rows(taking, 3, "f");
        taking->wall_zero_us -= 1234 * G_USEC_PER_SEC;
        add_rows(taking, 1, "f");
        taking->now_ns += 3600 * PMON_NS_PER_S;
        add_rows(taking, 2, "f");
        finish(taking);

        g_autoptr(Opened) opened = open_later();
        g_assert_cmpstr(opened->told->str, ==, "");
        g_assert_true(opened->ledger->sampling.paused);
        g_assert_cmpuint(opened->ledger->samples->len, ==, 6);
        for (guint i = 0; i < 6; i++) {
            const GPtrArray *words = opened->ledger->samples->pdata[i];
            PmonRowTime row =
                pmon_history_row_time(pmon_dataset_history(opened->dataset), i < 4 ? i : i + 1);
            g_assert_cmpint(g_ascii_strtoll(words->pdata[0], NULL, 10), ==, row.end_ns);
        }
    }
}

static void test_no_file_without_samples(void)
{
    g_autoptr(Taking) taking = taking_new(PMON_FORMAT_TSV);
    g_assert_true(try_row(taking, pmon_sample_batch_new(), NULL));
    finish(taking);
    g_assert_false(g_file_test(SAMPLES, G_FILE_TEST_EXISTS));
    assert_opens(1, 0, "");
}

static void test_cut_at_every_byte(void)
{
    enum { ROWS = 4 };
    gsize sizes[ROWS];
    g_autoptr(Taking) taking = taking_new(PMON_FORMAT_TSV);
    for (guint i = 0; i < ROWS; i++) {
        add_rows(taking, 1, "f");
        struct stat status;
        g_assert_no_errno(stat(SAMPLES, &status));
        sizes[i] = status.st_size;
    }
    finish(taking);
    assert_opens(ROWS, ROWS, "");
    g_autoptr(GBytes) whole = read_bytes(SAMPLES);
    guint flushed = ROWS;
    for (gsize size = g_bytes_get_size(whole); size-- > 0;) {
        flushed -= flushed && size < sizes[flushed - 1];
        g_assert_no_errno(truncate(SAMPLES, (off_t)size));
        assert_opens(ROWS, flushed, flushed ? "is unfinished" : "a.txt.samples");
    }
}

static void test_damage_at_every_byte(void)
{
    record(3);
    g_autoptr(Opened) sound = open_later();
    g_autofree char *all = ledger_samples(sound->ledger);
    gsize size;
    g_autofree guint8 *bytes = g_bytes_unref_to_data(read_bytes(SAMPLES), &size);
    for (gsize i = 0; i < size; i++) {
        bytes[i] ^= 1 << i % 8;
        write_bytes(SAMPLES, bytes, size);
        bytes[i] ^= 1 << i % 8;
        g_autoptr(Opened) opened = open_later();
        g_autofree char *got = ledger_samples(opened->ledger);
        assert_has(opened->told->str, i >= 12 && i < 16 ? "newer PerfMonitor" : "is damaged");
        g_assert_true(g_str_has_prefix(all, got));
        g_assert_cmpint(pmon_history_end_row(pmon_dataset_history(opened->dataset)), ==, 3);
    }
}

static void append_piece(const char *kind)
{
    int fd = open(SAMPLES, O_RDWR | O_APPEND | O_CLOEXEC);
    g_autoptr(GString) content = g_string_new(NULL), bytes = g_string_new(NULL);
    PmonPiecePlace place = {0};
    while (pmon_piece_read(fd, &place, NULL, &(PmonPiece){.content = content}) == PMON_PIECE_READ)
        continue;
    pmon_piece_append(bytes, &place, kind, content);
    g_assert_cmpint(write(fd, bytes->str, bytes->len), ==, bytes->len);
    close(fd);
}

static void test_pieces_of_later_releases(void)
{
    static const char *const cases[][2] = {{"note", ""}, {"MUST", "newer PerfMonitor"}};
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Taking) taking = taking_new(PMON_FORMAT_TSV);
        add_rows(taking, 2, "f");
        append_piece(cases[i][0]);
        append_piece(PMON_PIECE_END);
        assert_opens(2, 2, cases[i][1]);
    }
}

static void test_what_is_no_samples_file(void)
{
    record(2);
    write_bytes(SAMPLES, "elapsed_s", 9);
    assert_opens(2, 0, "is no samples file");
    g_assert_no_errno(unlink(SAMPLES));
    g_assert_no_errno(mkfifo(SAMPLES, 0600));
    assert_opens(2, 0, "is no samples file");
    g_assert_no_errno(unlink(SAMPLES));
    g_assert_no_errno(symlink(SAMPLES, SAMPLES));
    assert_opens(2, 0, "Cannot read");
}

static void test_another_recording(void)
{
    static const struct {
        gint64 excess_ns, later_us;
    } cases[] = {{14000, 0}, {13000, 50000}, {13000, 7 * G_TIME_SPAN_DAY}, {PMON_NS_PER_S, 0}};
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        record(5);
        g_autoptr(Taking) taking = taking_new(PMON_FORMAT_TSV);
        taking->excess_ns = cases[i].excess_ns;
        taking->wall_zero_us += cases[i].later_us;
        add_rows(taking, 5, NULL);
        finish(taking);
        assert_opens(5, 0, "belongs to another recording");
    }
}

static void test_edited_recording(void)
{
    static const struct {
        const char *pattern, *replacement;
        guint rows;
        const char *told;
    } edits[] = {
        {"^.*:2[4-9]\\..*\n", "", 18, ""},                         /* the end */
        {"^.*:2[23]\\..*\n", "", 22, "rows start late"},           /* the top */
        {"^.*:22\\.[456].*\n", "", 37, ""},                        /* the middle */
        {"^[^\t]*\t", "", 40, ""},                                 /* no time */
        {"^2026-01-01T01(:00):.*?\t", "1/1/2026 19\\1\t", 40, ""}, /* another zone */
        {"\\d\\d(\\+01:00)", "\\1", 40, ""},                       /* tenths of a second */
        {"(\t\\d\\.\\d\\d)\\d+\t", "\\1\t", 40, ""},               /* rounded */
        {"^[^\t]*\t(elapsed_s|\\d\\.\\d\\d)\\d*", "\\1", 40, "may be another"}, /* and no time */
    };
    record(40);
    g_autofree char *text = rig_read(TABLE);
    for (guint i = 0; i < G_N_ELEMENTS(edits); i++) {
        g_autoptr(GRegex) regex = g_regex_new(edits[i].pattern, G_REGEX_MULTILINE, 0, NULL);
        g_autofree char *edited =
            g_regex_replace(regex, text, -1, 0, edits[i].replacement, 0, NULL);
        g_assert_cmpstr(edited, !=, text);
        write_bytes(TABLE, edited, strlen(edited));
        assert_opens(edits[i].rows, 40, edits[i].told);
    }
}

static void test_names_of_the_pair(void)
{
    record(2);
    g_assert_no_errno(symlink(TABLE, rig_path("link")));
    g_autoptr(Opened) linked = open_path(rig_path("link"));
    g_assert_cmpuint(linked->ledger->samples->len, ==, 2);
    g_assert_no_errno(rename(TABLE, rig_path("b")));
    g_assert_no_errno(rename(SAMPLES, rig_path("b.samples")));
    g_autofree char *path = pmon_recording_path(rig_path("b.samples"), NULL);
    g_assert_cmpstr(path, ==, rig_path("b"));
    g_autoptr(Opened) renamed = open_path(path);
    g_assert_cmpuint(renamed->ledger->samples->len, ==, 2);

    g_autoptr(GError) error = NULL;
    g_assert_no_errno(rename(rig_path("b.samples"), rig_path("c")));
    g_assert_null(pmon_recording_path(rig_path("c"), &error));
    assert_has(error->message, "holds the samples of a recording");
}

static void test_only_its_owner_reads_it(void)
{
    int (*const ways[])(const char *, const char *) = {symlink, link};
    rig_append(rig_path("victim"), "older");
    g_assert_no_errno(chmod(rig_path("victim"), 0666));
    for (guint i = 0; i < G_N_ELEMENTS(ways); i++) {
        g_assert_no_errno(ways[i](rig_path("victim"), SAMPLES));
        record(1);
        struct stat status;
        g_assert_no_errno(lstat(SAMPLES, &status));
        g_assert_cmpuint(status.st_mode, ==, S_IFREG | 0600);
        g_autofree char *text = rig_read(rig_path("victim"));
        g_assert_cmpstr(text, ==, "older");
        g_assert_no_errno(unlink(SAMPLES));
    }
}

static void test_full_disk(void)
{
    g_autoptr(Taking) taking = taking_new(PMON_FORMAT_TSV);
    g_autoptr(GError) error = NULL;
    struct rlimit limit;
    g_assert_no_errno(getrlimit(RLIMIT_FSIZE, &limit));
    signal(SIGXFSZ, SIG_IGN);
    g_assert_no_errno(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, limit.rlim_max}));
    guint whole = 0;
    while (try_row(taking, next_batch(taking, "f"), &error))
        whole++;
    g_assert_no_errno(setrlimit(RLIMIT_FSIZE, &limit));
    assert_has(error->message, "a.txt.samples: File too large");
    g_assert_false(pmon_sample_writer_finish(taking->samples, NULL));
    g_assert_cmpuint(whole, >, 3);
    assert_opens(whole + 1, whole, "is unfinished");
}

/* A row of a new start, with the same IDs as every other. */
static void add_start(Taking *taking, const char *event, const char *function, gboolean has_waits)
{
    taking->started_ns = taking->now_ns;
    PmonSampleBatch *batch = next_batch(taking, function);
    batch->sampling.event = g_intern_string(event);
    batch->sampling.has_waits = has_waits;
    g_assert_true(try_row(taking, batch, NULL));
}

static void test_sampling_starts_afresh(void)
{
    g_autoptr(Taking) taking = taking_new(PMON_FORMAT_TSV);
    taking->excess_ns = 0;
    add_rows(taking, 1, NULL);
    add_start(taking, NULL, "first", FALSE);
    g_assert_true(try_row(taking, pmon_sample_batch_new(), NULL));
    add_start(taking, "page-faults", "second", TRUE);
    add_start(taking, "cycles", "third", TRUE);
    add_start(taking, "page-faults", "fourth", FALSE);
    finish(taking);

    g_autoptr(Opened) opened = open_later();
    g_autofree char *all = ledger_all(opened->ledger);
    assert_has(opened->told->str, "has samples by cycles");
    assert_has(all, "200000000 1x1000 100 app/t(7,8,-) first@app+0 main@app+0\n"
                    "400000000 1x1000 100 app/t(7,8,-) second@app+0 main@app+0\n"
                    "600000000 1x1000 100 app/t(7,8,-) fourth@app+0 main@app+0\n"
                    "lost 100000000-200000000 0 01 samples-without-waits");
    assert_has(all, "lost 400000000-500000000 0 00 samples-of-other-event(cycles)");
    assert_has(all, "lost 500000000-600000000 0 01 samples-without-waits");
    assert_has(all, "span 100000000-200000000 10\nspan 300000000-400000000 10\n"
                    "span 500000000-600000000 10\nstate page-faults");

    g_autoptr(Ledger) chosen = ledger_new(0);
    g_autoptr(PmonSampleReader) reader = pmon_sample_reader_new(TABLE, "cycles", &chosen->sink);
    pmon_sample_reader_forgo_rows(reader);
    pmon_sample_reader_read(reader, PMON_MORE_NEVER);
    g_autofree char *samples = ledger_samples(chosen);
    g_assert_cmpstr(samples, ==, "500000000 1x1000 100 app/t(7,8,-) third@app+0 main@app+0\n");
}

static void test_saving_a_period(void)
{
    record(10);
    g_autoptr(Opened) opened = open_later();
    struct rlimit limit;
    g_assert_no_errno(getrlimit(RLIMIT_FSIZE, &limit));
    signal(SIGXFSZ, SIG_IGN);
    g_assert_no_errno(setrlimit(RLIMIT_FSIZE, &(struct rlimit){150, limit.rlim_max}));
    gboolean is_saved = pmon_recording_save(opened->dataset, 0, 2 * ROW_NS, TABLE, NULL);
    g_assert_no_errno(setrlimit(RLIMIT_FSIZE, &limit));
    g_assert_false(is_saved);
    assert_opens(10, 10, "");

    g_assert_true(pmon_recording_save(opened->dataset, 350 * PMON_NS_PER_MS, 450 * PMON_NS_PER_MS,
                                      TABLE, NULL));
    g_autoptr(Opened) saved = open_later();
    g_autofree char *samples = ledger_samples(saved->ledger);
    g_assert_cmpstr(saved->told->str, ==, "");
    g_assert_cmpstr(samples, ==,
                    "0 1x1000 100 app/t(7,8,-) f@app+0 main@app+0\n"
                    "100013000 1x1000 100 app/t(7,8,-) f@app+0 main@app+0\n");
}

static void test_saved_file_is_cut(void)
{
    record(50);
    g_autoptr(Opened) whole = open_later();
    g_assert_true(pmon_recording_save(whole->dataset, 0, G_MAXINT64, TABLE, NULL));
    g_autoptr(GBytes) bytes = read_bytes(SAMPLES);
    g_assert_no_errno(truncate(SAMPLES, g_bytes_get_size(bytes) * 3 / 4));
    g_autoptr(Opened) opened = open_later();
    guint count = opened->ledger->samples->len;
    g_assert_cmpuint(count, >=, 20);
    g_assert_cmpuint(count, <, 50);
    g_autofree char *end = g_strdup_printf("its samples end at about %.1f s", (count + 1) / 10.0);
    assert_has(opened->told->str, end);
}

static void test_following(void)
{
    g_autoptr(Taking) taking = taking_new(PMON_FORMAT_TSV);
    add_rows(taking, 3, NULL);
    g_autoptr(Opened) opened = open_at_age(-3600);
    for (guint count = 1; count <= 2; count++) {
        taking->started_ns = count == 1 ? taking->now_ns : taking->started_ns;
        g_assert_true(try_row(taking, next_batch(taking, NULL), NULL));
        while (opened->ledger->samples->len < count)
            g_main_context_iteration(NULL, TRUE);
    }
    g_autoptr(PmonSampleBatch) names = next_batch(taking, "late");
    g_array_set_size(names->samples, 0);
    pmon_sink_samples(taking->sink, names);
    finish(taking);
    pmon_feed_settle_now(opened->feed);
    g_autofree char *samples = ledger_samples(opened->ledger);
    g_assert_cmpstr(samples, ==,
                    "400052000 1x1000 100 app/t(7,8,-) late@app+0 main@app+0\n"
                    "500065000 1x1000 100 app/t(7,8,-) late@app+0 main@app+0\n");
}

/* These files were written when the format was made, and are never made again. */
static void test_version_1(void)
{
    g_autoptr(Opened) opened =
        open_path(g_test_get_filename(G_TEST_DIST, "recording", "version-1", "run.txt", NULL));
    g_autofree char *got = ledger_all(opened->ledger);
    g_autofree char *expected =
        rig_read(g_test_get_filename(G_TEST_DIST, "recording", "version-1", "expected.txt", NULL));
    g_assert_cmpstr(opened->told->str, ==, "");
    g_assert_cmpstr(got, ==, expected);
}

int main(int argc, char **argv)
{
    rig_init(&argc, &argv);
    g_test_add_func("/samples-file/times", test_times_line_up);
    g_test_add_func("/samples-file/none", test_no_file_without_samples);
    g_test_add_func("/samples-file/cut", test_cut_at_every_byte);
    g_test_add_func("/samples-file/damage", test_damage_at_every_byte);
    g_test_add_func("/samples-file/later-pieces", test_pieces_of_later_releases);
    g_test_add_func("/samples-file/other-files", test_what_is_no_samples_file);
    g_test_add_func("/samples-file/another-recording", test_another_recording);
    g_test_add_func("/samples-file/edited-recording", test_edited_recording);
    g_test_add_func("/samples-file/names", test_names_of_the_pair);
    g_test_add_func("/samples-file/owner", test_only_its_owner_reads_it);
    g_test_add_func("/samples-file/full-disk", test_full_disk);
    g_test_add_func("/samples-file/afresh", test_sampling_starts_afresh);
    g_test_add_func("/samples-file/save", test_saving_a_period);
    g_test_add_func("/samples-file/saved-and-cut", test_saved_file_is_cut);
    g_test_add_func("/samples-file/following", test_following);
    g_test_add_func("/samples-file/version-1", test_version_1);
    return g_test_run();
}
