#include "profile/debug_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "host/code_files.h"
#include "host/late.h"
#include "host/resources.h"

#define DEBUG_DIR "/usr/lib/debug"
#define MAX_CHECKSUM_BYTES (G_GINT64_CONSTANT(4) << 30)

typedef struct {
    char *build_id;
    GElf_Word checksum; /* serves where there is no build ID */
} Identity;

static char *format_build_id(const guint8 *bytes, gssize size)
{
    if (size < 2 || size > 64)
        return NULL;
    GString *text = g_string_new(NULL);
    for (gssize i = 0; i < size; i++)
        g_string_append_printf(text, "%02x", bytes[i]);
    return g_string_free(text, FALSE);
}

static char *read_build_id(Elf *elf)
{
    const void *bytes = NULL;
    typeof(dwelf_elf_gnu_build_id) *find = pmon_late_function(PMON_LIBDW, "dwelf_elf_gnu_build_id");
    ssize_t size = find ? find(elf, &bytes) : 0;
    return format_build_id(bytes, size);
}

static gboolean has_checksum(int fd, GElf_Word expected)
{
    guint8 block[1 << 16];
    uLong checksum = 0;
    gint64 offset = 0;
    for (ssize_t size;
         offset < MAX_CHECKSUM_BYTES && (size = pread(fd, block, sizeof block, offset)) > 0;
         offset += size)
        checksum = crc32(checksum, block, size);
    return checksum == expected;
}

static gboolean is_same_file(int left, int right)
{
    struct stat a, b;
    return !fstat(left, &a) && !fstat(right, &b) && a.st_ino == b.st_ino && a.st_dev == b.st_dev;
}

/* Takes @fd, which may be -1, and returns it if it is the file that is sought. */
static int keep_if_sought(int fd, const Identity *sought, const PmonFileOrigin *origin)
{
    if (fd < 0)
        return -1;
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    g_autofree char *build_id = elf ? read_build_id(elf) : NULL;
    /* A debug link may have the name of the program itself. */
    gboolean is_sought = elf && !is_same_file(fd, origin->fd) &&
                         (sought->build_id ? !g_strcmp0(build_id, sought->build_id)
                                           : has_checksum(fd, sought->checksum));
    elf_end(elf);
    if (!is_sought)
        close(fd);
    return is_sought ? fd : -1;
}

static GPtrArray *places_by_build_id(const char *build_id)
{
    GPtrArray *places = g_ptr_array_new_with_free_func(g_free);
    if (build_id)
        g_ptr_array_add(
            places, g_strdup_printf(DEBUG_DIR "/.build-id/%.2s/%s.debug", build_id, build_id + 2));
    return places;
}

static int open_first(const GPtrArray *places, const Identity *sought, const PmonFileOrigin *origin)
{
    int fd = -1;
    for (guint i = 0; i < places->len && fd < 0; i++) {
        if (origin->root >= 0)
            fd = keep_if_sought(pmon_open_regular_under(origin->root, places->pdata[i]), sought,
                                origin);
        if (fd < 0)
            fd = keep_if_sought(pmon_open_regular(places->pdata[i]), sought, origin);
    }
    return fd;
}

int pmon_open_separate_debug_file(Elf *elf, const PmonFileOrigin *origin)
{
    g_autofree char *build_id = read_build_id(elf);
    Identity sought = {build_id};
    g_autoptr(GPtrArray) places = places_by_build_id(build_id);
    typeof(dwelf_elf_gnu_debuglink) *find =
        pmon_late_function(PMON_LIBDW, "dwelf_elf_gnu_debuglink");
    const char *link = find ? find(elf, &sought.checksum) : NULL;
    if (link && origin->path && !strchr(link, '/')) {
        g_autofree char *folder = g_path_get_dirname(origin->path);
        g_ptr_array_add(places, g_build_filename(folder, link, NULL));
        g_ptr_array_add(places, g_build_filename(folder, ".debug", link, NULL));
        g_ptr_array_add(places, g_build_filename(DEBUG_DIR, folder, link, NULL));
    }
    return open_first(places, &sought, origin);
}

gboolean pmon_elf_has_dwarf(Elf *elf)
{
    GElf_Shdr header;
    return pmon_elf_find_section(elf, ".debug_info", &header) ||
           pmon_elf_find_section(elf, ".zdebug_info", &header);
}

/* @link, in the file @fd, has a path and then a build ID. */
static int open_alternate(Elf_Scn *link, int fd, const PmonFileOrigin *origin)
{
    const Elf_Data *data = elf_getdata(link, NULL);
    const char *path = data ? data->d_buf : NULL;
    gsize length = path ? strnlen(path, data->d_size) + 1 : 0;
    g_autofree char *build_id =
        path ? format_build_id((const guint8 *)path + length, data->d_size - length) : NULL;
    if (!build_id)
        return -1;
    g_autoptr(GPtrArray) places = places_by_build_id(build_id);
    g_autofree char *folder = g_path_is_absolute(path) ? g_strdup("/") : pmon_folder_of_file(fd);
    if (folder)
        g_ptr_array_add(places, g_build_filename(folder, path, NULL));
    return open_first(places, &(Identity){build_id}, origin);
}

static gboolean may_keep(int fd)
{
    return fd >= 0 && (!pmon_descriptor_is_reserved(fd) || pmon_raise_descriptor_limit());
}

PmonDebugFile *pmon_debug_file_new(Elf *elf, int fd, const PmonFileOrigin *origin, GArray *segments)
{
    static guint last_id;
    GElf_Shdr header;
    Elf_Scn *link = pmon_elf_find_section(elf, ".gnu_debugaltlink", &header);
    PmonDebugFile *file = g_atomic_rc_box_new(PmonDebugFile);
    *file = (PmonDebugFile){
        .id = g_atomic_int_add(&last_id, 1) + 1,
        .fd = fcntl(fd, F_DUPFD_CLOEXEC, 0),
        .alternate_fd = link ? open_alternate(link, fd, origin) : -1,
        .segments = g_array_ref(segments),
    };
    if (fstat(fd, &file->status) || !may_keep(file->fd) || (link && !may_keep(file->alternate_fd)))
        g_clear_pointer(&file, pmon_debug_file_unref);
    return file;
}

PmonDebugFile *pmon_debug_file_ref(PmonDebugFile *file)
{
    return g_atomic_rc_box_acquire(file);
}

static void clear(gpointer data)
{
    PmonDebugFile *file = data;
    if (file->fd >= 0)
        close(file->fd);
    if (file->alternate_fd >= 0)
        close(file->alternate_fd);
    g_array_unref(file->segments);
}

void pmon_debug_file_unref(PmonDebugFile *file)
{
    g_atomic_rc_box_release_full(file, clear);
}

guint64 pmon_debug_file_address(const PmonDebugFile *file, guint64 offset)
{
    for (guint i = 0; i < file->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(file->segments, GElf_Phdr, i);
        if (offset - segment->p_offset < segment->p_filesz)
            return segment->p_vaddr + offset - segment->p_offset;
    }
    return 0;
}

gboolean pmon_file_has_changed(int fd, const struct stat *status)
{
    struct stat now;
    return fstat(fd, &now) || now.st_size != status->st_size ||
           now.st_mtim.tv_sec != status->st_mtim.tv_sec ||
           now.st_mtim.tv_nsec != status->st_mtim.tv_nsec;
}
