/* What the profiler reads for names within its own process: the input as a map of generated code,
 * as a runtime's arguments, and as an ELF file. */
#include <sys/mman.h>
#include <unistd.h>

#include "profile/elf_symbols.h"
#include "profile/jit_map.h"
#include "profile/runtime_flags.h"
#include "rig.h"

#define NO_PROCESS G_MAXINT

static void read_as_map(int fd, size_t size)
{
    g_autoptr(PmonJitMap) map = pmon_jit_map_new();
    pmon_jit_map_read(map, fd, G_MAXINT, G_MAXINT);
    g_assert_no_errno(ftruncate(fd, size / 2));
    pmon_jit_map_read(map, fd, G_MAXINT, G_MAXINT);
    const PmonJitFunction *function = pmon_jit_map_latest(map, 0x100);
    g_assert_true(!function || *function->name);
}

static void read_as_arguments(const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, "\n", -1);
    for (PmonRuntimeKind kind = 0; *words && kind <= PMON_RUNTIME_OLD_PYTHON; kind++)
        pmon_runtime_advise(kind, NO_PROCESS,
                            pmon_runtime_flags_read(kind, NO_PROCESS, words, words), FALSE);
    pmon_runtime_kind_of(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = memfd_create("input", MFD_CLOEXEC);
    g_assert_cmpint(write(fd, data, size), ==, size);
    PmonDebugFile *debug_file;
    g_autoptr(PmonSymbols) symbols =
        pmon_symbols_read_elf(&(PmonFileOrigin){fd, .root = -1}, &debug_file);
    g_clear_pointer(&debug_file, pmon_debug_file_unref);
    read_as_map(fd, size);
    close(fd);
    g_autofree char *text = g_strndup((const char *)data, size);
    read_as_arguments(text);
    return 0;
}
