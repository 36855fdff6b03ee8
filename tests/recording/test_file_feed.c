/* Files that are finished, files that grow, and pipes. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

#include "feed/file.h"
#include "rig.h"

#define HEADER "elapsed_s\ta\n"
/* Meson's time limit ends a wait that would not end. */
#define run_until(condition)                                                                       \
    while (!(condition))                                                                           \
    g_main_context_iteration(NULL, TRUE)

typedef struct {
    PmonFeed *feed;
    PmonDataset *dataset;
    GString *told;
    gboolean has_failed, stops_when_told;
    guint n_deliveries;
} Watch;

static void on_told(PmonFeed *feed, const char *text, gboolean is_error, gpointer data)
{
    Watch *watch = data;
    g_string_append(watch->told, text);
    watch->has_failed |= is_error;
    if (watch->stops_when_told)
        pmon_feed_stop(feed);
}

static void on_delivered(PmonFeed *feed, gpointer watch)
{
    ((Watch *)watch)->n_deliveries++;
}

static Watch *watch_new(const char *path, GError **error)
{
    Watch *watch = g_new(Watch, 1);
    *watch = (Watch){pmon_file_feed_new(path), pmon_dataset_new(FALSE), g_string_new(NULL)};
    pmon_feed_add_sink(watch->feed, pmon_dataset_sink(watch->dataset));
    pmon_feed_listen(watch->feed, &(PmonFeedListener){on_delivered, on_told, watch});
    g_assert_cmpint(pmon_feed_start(watch->feed, NULL, error), ==, !error);
    return watch;
}

static void watch_free(Watch *watch)
{
    pmon_feed_free(watch->feed);
    pmon_dataset_free(watch->dataset);
    g_string_free(watch->told, TRUE);
    g_free(watch);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Watch, watch_free)

static gboolean shows(const Watch *watch, const char *rows)
{
    return g_str_equal(rig_rows(watch->dataset), rows);
}

/* @age_s is how long ago it seems to have been written; in the future, it stays fresh under load.
 */
static const char *make_file(const char *name, const char *text, int age_s)
{
    time_t when = time(NULL) - age_s;
    rig_append(rig_path(name), text);
    g_assert_no_errno(utime(rig_path(name), &(struct utimbuf){when, when}));
    return rig_path(name);
}

static gboolean has_timer(void)
{
    int priority, timeout_ms;
    GMainContext *context = g_main_context_default();
    g_assert_true(g_main_context_acquire(context));
    g_main_context_prepare(context, &priority);
    g_main_context_query(context, G_MAXINT, &timeout_ms, NULL, 0);
    g_main_context_release(context);
    return timeout_ms >= 0;
}

static void test_finished_file(void)
{
    g_autoptr(Watch) watch = watch_new(make_file("file", HEADER "0.1\t1\n0.2\t2", 3600), NULL);
    g_assert_cmpstr(rig_rows(watch->dataset), ==, "100:1 200:-");
    g_assert_nonnull(strstr(watch->told->str, "last number of line 3"));
    g_assert_false(watch->has_failed);
    g_assert_false(pmon_feed_is_flowing(watch->feed));
    g_assert_false(has_timer());
}

static void test_what_is_no_recording(void)
{
    const char *const cases[][2] = {
        {make_file("empty", "", 0), "is empty"},
        {make_file("text", "a,b\n1,2", 0), "line 1: This is not a recording"},
        {make_file("damaged", HEADER "0.2\t1\n0.1\t1\n", 0), "line 3: elapsed_s goes back"},
        {rig_path("absent"), "Cannot open"},
        {rig_path(""), "Is a directory"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Watch) watch = watch_new(cases[i][0], &error);
        g_assert_nonnull(strstr(error->message, cases[i][1]));
    }
}

static void test_growing_file(void)
{
    const char *path = make_file("file", HEADER "0.1\t1\n0.2\t2", -3600);
    g_assert_no_errno(symlink(path, rig_path("link")));
    g_autoptr(Watch) watch = watch_new(rig_path("link"), NULL);
    g_assert_cmpstr(rig_rows(watch->dataset), ==, "100:1");
    rig_append(path, "5\n0.3\t");
    rig_append(path, "3\n");
    run_until(shows(watch, "100:1 200:25 300:3"));
    g_assert_true(pmon_feed_is_flowing(watch->feed));
    run_until(!pmon_feed_is_flowing(watch->feed));
    run_until(!has_timer());
    rig_append(path, "0.4\t4\n");
    run_until(shows(watch, "100:1 200:25 300:3 400:4"));
    g_assert_true(pmon_feed_is_flowing(watch->feed));
    g_assert_cmpstr(watch->told->str, ==, "");
}

static void test_writer_that_stalls_within_a_line(void)
{
    const char *path = make_file("file", HEADER "0.1\t1\n", -3600);
    g_autoptr(Watch) watch = watch_new(path, NULL);
    rig_append(path, "0.2\t2\n0.3\t3");
    run_until(shows(watch, "100:1 200:2"));
    run_until(!pmon_feed_is_flowing(watch->feed));
    rig_append(path, "4\n");
    run_until(shows(watch, "100:1 200:2 300:34"));
    g_assert_cmpstr(watch->told->str, ==, "");
}

static void test_line_that_stays_half_written(void)
{
    const char *path = make_file("file", HEADER "0.1\t1\n0.", -3600);
    g_autoptr(Watch) watch = watch_new(path, NULL);
    g_assert_cmpstr(watch->told->str, ==, "");
    run_until(watch->told->len);
    rig_append(path, "2\t2\n");
    run_until(shows(watch, "100:1 200:2"));
    g_assert_cmpstr(watch->told->str, ==, "Line 3 is cut off, and was left out.");
}

static void assert_ends_with(Watch *watch, const char *words, const char *rows)
{
    run_until(watch->has_failed);
    g_assert_cmpstr(strstr(watch->told->str, words) ? words : watch->told->str, ==, words);
    g_assert_cmpstr(rig_rows(watch->dataset), ==, rows);
    g_assert_false(pmon_feed_is_flowing(watch->feed));
}

static void test_file_that_does_not_just_grow(void)
{
    const char *before = HEADER "0.1\t1\n", *longer = HEADER "0.1\t7\n0.2\t8\n";
    g_autoptr(Watch) truncated = watch_new(make_file("truncated", before, 0), NULL);
    g_assert_no_errno(truncate(rig_path("truncated"), 3));
    assert_ends_with(truncated, "truncated or overwritten", "100:1");

    g_autoptr(Watch) overwritten = watch_new(make_file("again", before, 0), NULL);
    g_assert_no_errno(truncate(rig_path("again"), 0));
    rig_append(rig_path("again"), longer);
    assert_ends_with(overwritten, "truncated or overwritten", "100:1");

    g_autoptr(Watch) replaced = watch_new(make_file("other", before, 0), NULL);
    g_assert_true(g_file_set_contents(rig_path("other"), longer, -1, NULL));
    assert_ends_with(replaced, "was replaced", "100:1");

    g_autoptr(Watch) damaged = watch_new(make_file("damaged", before, 0), NULL);
    damaged->stops_when_told = TRUE;
    rig_append(rig_path("damaged"), "0.2\t2\n0.3\tthree\n0.4\t4\n");
    assert_ends_with(damaged, "line 4", "100:1 200:2");
}

/* Returns once the feed has read it. */
static void send(Watch *watch, int fd, const char *text)
{
    guint before = watch->n_deliveries;
    g_assert_cmpint(write(fd, text, strlen(text)), ==, strlen(text));
    run_until(watch->n_deliveries > before && !g_main_context_pending(NULL));
}

static void test_standard_input(void)
{
    int ends[2];
    g_assert_no_errno(pipe2(ends, O_CLOEXEC));
    g_assert_no_errno(dup2(ends[0], STDIN_FILENO));
    close(ends[0]);
    g_autoptr(Watch) watch = watch_new("-", NULL);
    send(watch, ends[1], "elapsed_s\tip");
    g_assert_null(pmon_feed_schema(watch->feed));
    send(watch, ends[1], "c\n");
    g_assert_cmpstr(pmon_feed_schema(watch->feed)->columns[0].title, ==, "Instructions per cycle");
    g_assert_false(pmon_feed_is_flowing(watch->feed));
    send(watch, ends[1], "0.1\t1.50000\n0.2\t1.23456");
    g_assert_cmpstr(rig_rows(watch->dataset), ==, "100:1.5");
    run_until(!pmon_feed_is_flowing(watch->feed));
    send(watch, ends[1], "e-07\n0.");
    g_assert_cmpstr(rig_rows(watch->dataset), ==, "100:1.5 200:1.23456e-07");
    close(ends[1]);
    run_until(watch->told->len);
    g_assert_cmpstr(watch->told->str, ==, "Line 4 is cut off, and was left out.");
    g_assert_false(pmon_feed_is_flowing(watch->feed));
    g_assert_false(has_timer());
}

static void test_cpus_through_a_named_pipe(void)
{
    g_assert_no_errno(mkfifo(rig_path("pipe"), 0600));
    g_autoptr(Watch) watch = watch_new(rig_path("pipe"), NULL);
    g_assert_false(g_main_context_pending(NULL));
    int fd = open(rig_path("pipe"), O_WRONLY | O_CLOEXEC);
    send(watch, fd, "elapsed_s\tcpu\ta\n0.1\t0\t1\n0.1\t4\t2\n0.2\t0\t3\n");
    g_assert_cmpstr(rig_rows(watch->dataset), ==, "100:1,2");
    send(watch, fd, "0.2\t4\t4\n");
    g_assert_cmpstr(rig_rows(watch->dataset), ==, "100:1,2 200:3,4");
    g_assert_cmpint(pmon_feed_schema(watch->feed)->entities[1].id, ==, 4);
    close(fd);
}

static void test_pipe_without_a_recording(void)
{
    g_assert_no_errno(mkfifo(rig_path("pipe"), 0600));
    g_autoptr(Watch) watch = watch_new(rig_path("pipe"), NULL);
    close(open(rig_path("pipe"), O_WRONLY | O_CLOEXEC));
    assert_ends_with(watch, "is empty", "");
}

int main(int argc, char **argv)
{
    rig_init(&argc, &argv);
    g_test_add_func("/file-feed/finished", test_finished_file);
    g_test_add_func("/file-feed/no-recording", test_what_is_no_recording);
    g_test_add_func("/file-feed/growing", test_growing_file);
    g_test_add_func("/file-feed/stalls", test_writer_that_stalls_within_a_line);
    g_test_add_func("/file-feed/half-written", test_line_that_stays_half_written);
    g_test_add_func("/file-feed/not-just-growing", test_file_that_does_not_just_grow);
    g_test_add_func("/file-feed/standard-input", test_standard_input);
    g_test_add_func("/file-feed/named-pipe", test_cpus_through_a_named_pipe);
    g_test_add_func("/file-feed/empty-pipe", test_pipe_without_a_recording);
    return g_test_run();
}
