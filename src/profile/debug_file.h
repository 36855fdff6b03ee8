/* The file that has a program's debug information, which may be the program's own. It is kept open,
 * and so outlasts its name. Nothing is fetched: libdwfl, which would ask debuginfod, is not used.
 */
#pragma once

#include <sys/stat.h>

#include "profile/elf_sections.h"

/* Where a file was mapped from. Others are sought under @root and under this process's own. */
typedef struct {
    int fd;
    const char *path; /* as the process sees it, or NULL */
    int root;         /* a descriptor of the process's, or -1 */
} PmonFileOrigin;

/* Counted by references, and never changed. */
typedef struct {
    guint id;
    int fd;
    int alternate_fd; /* of what dwz found several files to share, or -1 */
    struct stat status;
    GArray *segments; /* of GElf_Phdr: the executable ones of the mapped file */
} PmonDebugFile;

/* The separate debug file of @elf, by its build ID or its debug link; or -1. */
int pmon_open_separate_debug_file(Elf *elf, const PmonFileOrigin *origin);

gboolean pmon_elf_has_dwarf(Elf *elf);
/* For @elf, which has DWARF and was read from @fd. That stays the caller's. NULL if the alternate
 * file is missing, or descriptors are short. */
PmonDebugFile *pmon_debug_file_new(Elf *elf, int fd, const PmonFileOrigin *origin,
                                   GArray *segments);
PmonDebugFile *pmon_debug_file_ref(PmonDebugFile *file);
void pmon_debug_file_unref(PmonDebugFile *file);

/* What the debug information calls the code at @offset in the mapped file; 0 if there is none. */
guint64 pmon_debug_file_address(const PmonDebugFile *file, guint64 offset);
/* Whether @fd has been written to since it had @status. */
gboolean pmon_file_has_changed(int fd, const struct stat *status);
