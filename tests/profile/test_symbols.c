/* The readers of symbols, on made-up and damaged input. */
#include <glib/gstdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "host/code_files.h"
#include "profile/elf_symbols.h"

static int file_with(const char *bytes, gssize size)
{
    int fd = memfd_create("symbols", MFD_CLOEXEC);
    g_assert_cmpint(write(fd, bytes, size), ==, size);
    return fd;
}

static PmonSymbols *read_kallsyms(const char *text)
{
    int fd = file_with(text, strlen(text));
    PmonSymbols *symbols = pmon_symbols_read_kallsyms(fd);
    close(fd);
    return symbols;
}

#define assert_name(symbols, address, expected)                                                    \
    g_assert_cmpstr(pmon_symbols_name(symbols, address), ==, expected)

static void test_kallsyms(void)
{
    g_autoptr(PmonSymbols) symbols = read_kallsyms(
        "1000 T _stext\n1000 T start\n1100 t last\n1200 T _etext\n1300 D data\n2000 T init\n"
        "3100 t ext4_last\t[ext4]\n3000 t ext4_first\t[ext4]\n"
        "4000 t bpf_prog_1\t[bpf]\n5000 t bpf_prog_2\t[bpf]\n");
    assert_name(symbols, 0x1010, "start");
    assert_name(symbols, 0x11ff, "last");
    assert_name(symbols, 0x3010, "ext4_first");
    const guint64 unknown[] = {0x1210, 0x1310, 0x2800, 0x3800, 0x4800, 0x6000};
    for (guint i = 0; i < G_N_ELEMENTS(unknown); i++)
        assert_name(symbols, unknown[i], NULL);

    g_autoptr(PmonSymbols) hidden = read_kallsyms("0 T a\n0 T b\n");
    assert_name(hidden, 0x1010, NULL);
}

static void test_vdso(void)
{
    if (!getauxval(AT_SYSINFO_EHDR)) {
        g_test_skip("This process has no vDSO.");
        return;
    }
    g_autoptr(PmonSymbols) symbols = pmon_symbols_read_vdso();
    gboolean found = FALSE;
    for (guint64 offset = 0; offset < 0x10000 && !found; offset++) {
        const char *name = pmon_symbols_name(symbols, offset);
        found = name && g_str_has_suffix(name, "clock_gettime");
    }
    g_assert_true(found);
}

static void test_damaged_files(void)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program);
    g_autofree char *path = g_build_filename(folder, "libprofiled.so", NULL);
    g_autofree char *bytes = NULL;
    gsize size;
    g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    for (gsize kept = 0; kept < size; kept += 97) {
        int fd = file_with(bytes, kept);
        PmonDebugFile *debug_file;
        g_autoptr(PmonSymbols) symbols =
            pmon_symbols_read_elf(&(PmonFileOrigin){fd, .root = -1}, &debug_file);
        g_clear_pointer(&debug_file, pmon_debug_file_unref);
        close(fd);
        if (symbols)
            assert_name(symbols, 0, NULL);
    }
}

static void test_only_the_mapped_file(void)
{
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    struct stat status;
    g_assert_no_errno(stat(path, &status));
    PmonMapping mapping = {
        .device = status.st_dev, .inode = status.st_ino, .wall_us = g_get_real_time(), path};
    g_assert_no_errno(close(pmon_open_mapped(getpid(), &mapping, &status)));

    mapping.inode++;
    g_assert_cmpint(pmon_open_mapped(getpid(), &mapping, &status), ==, -1);
    /* The same inode, but written after it was mapped. */
    mapping.inode--;
    mapping.wall_us -= 60 * G_USEC_PER_SEC;
    g_assert_cmpint(pmon_open_mapped(getpid(), &mapping, &status), ==, -1);

    g_assert_no_errno(g_unlink(path));
    g_assert_no_errno(mkfifo(path, 0600));
    g_assert_cmpint(pmon_open_regular(path), ==, -1);
    g_assert_no_errno(g_unlink(path));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/symbols/kallsyms", test_kallsyms);
    g_test_add_func("/symbols/vdso", test_vdso);
    g_test_add_func("/symbols/damaged-files", test_damaged_files);
    g_test_add_func("/symbols/only-the-mapped-file", test_only_the_mapped_file);
    return g_test_run();
}
