#include <glib/gstdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "feed/source_files.h"

static char *folder;

static void remove_file(gpointer path)
{
    g_unlink(path);
}

static char *scratch(const char *name)
{
    char *path = g_build_filename(folder, name, NULL);
    g_test_queue_free(path);
    g_test_queue_destroy(remove_file, path);
    return g_strdup(path);
}

static char *write_file(const char *name, const char *text, gssize length)
{
    char *path = scratch(name);
    g_assert_true(g_file_set_contents(path, text, length, NULL));
    return path;
}

/* @caveat is a part of what must be said, or NULL for nothing. */
static void assert_line(const char *path, guint number, gint64 sampled_us, const char *expected,
                        const char *caveat)
{
    PmonQuote quote = {.path = path, .number = number};
    g_autofree char *said = pmon_source_files_quote(sampled_us, &quote, 1);
    g_autofree char *line = quote.text;
    g_assert_cmpstr(line, ==, expected);
    if (caveat)
        g_assert_nonnull(strstr(said, caveat));
    else
        g_assert_null(said);
}

static void test_lines_are_plain_text(void)
{
    g_autofree char *path = write_file("a.c", "\ufeffone\r\n\t two\tx \r\n/* caf\xe9 \x1b */", -1);
    assert_line(path, 1, 0, "one", NULL);
    assert_line(path, 2, 0, "two x", NULL);
    assert_line(path, 3, 0, "/* caf\ufffd \ufffd */", NULL);

    g_autofree char *letters = g_strnfill(399, 'a');
    g_autofree char *whole = g_strconcat(letters, "é and more", NULL);
    g_autofree char *cut = g_strconcat(letters, "…", NULL);
    g_autofree char *generated = write_file("b.c", whole, -1);
    assert_line(generated, 1, 0, cut, NULL);
}

static void test_another_source_is_told_of(void)
{
    g_autofree char *path = write_file("a.c", "one\n", -1);
    gint64 now_us = g_get_real_time();
    assert_line(path, 1, now_us + G_TIME_SPAN_HOUR, "one", NULL);
    assert_line(path, 1, now_us - G_TIME_SPAN_HOUR, "one", "has changed since sampling began");
    assert_line(path, 2, 0, NULL, "not what was profiled");
}

static void test_only_regular_files_within_bounds(void)
{
    g_autofree char *pipe = scratch("pipe"), *binary = write_file("binary", "a\0b", 3);
    g_autofree char *large = write_file("large", "one\n", -1), *missing = scratch("missing");
    g_assert_no_errno(mkfifo(pipe, 0600));
    g_assert_no_errno(truncate(large, PMON_MAX_SOURCE_BYTES + 1));
    assert_line(pipe, 1, 0, NULL, "not at hand");
    assert_line(missing, 1, 0, NULL, "not at hand");
    assert_line(folder, 1, 0, NULL, "not at hand");
    assert_line("build.ninja", 1, 0, NULL, "not at hand");
    assert_line(binary, 1, 0, NULL, "not text");
    assert_line(large, 1, 0, NULL, "larger than the limit");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    folder = g_dir_make_tmp("pmon-source-XXXXXX", NULL);
    g_test_add_func("/source-files/plain-text", test_lines_are_plain_text);
    g_test_add_func("/source-files/another-source", test_another_source_is_told_of);
    g_test_add_func("/source-files/bounds", test_only_regular_files_within_bounds);
    int status = g_test_run();
    g_rmdir(folder);
    return status;
}
