/* Only libdw's ELF helpers are used. Its libdwfl would ask debuginfod for what it cannot find. */
#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "host/code_files.h"
#include "host/late.h"
#include "profile/symbols.h"

#define LIBDW "libdw.so.1"
#define DEBUG_DIR "/usr/lib/debug"
#define MAX_CHECKSUM_BYTES (G_GINT64_CONSTANT(4) << 30)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

typedef struct {
    PmonSymbols *symbols;
    GArray *segments; /* of GElf_Phdr: the executable ones of the mapped file */
    char *build_id;
    GElf_Word debug_checksum;
} Reader;

static char *read_build_id(Elf *elf)
{
    const void *bytes;
    typeof(dwelf_elf_gnu_build_id) *find = pmon_late_function(LIBDW, "dwelf_elf_gnu_build_id");
    ssize_t size = find ? find(elf, &bytes) : 0;
    if (size < 2 || size > 64)
        return NULL;
    GString *text = g_string_new(NULL);
    for (ssize_t i = 0; i < size; i++)
        g_string_append_printf(text, "%02x", ((const guint8 *)bytes)[i]);
    return g_string_free(text, FALSE);
}

static void add_function(Reader *reader, const GElf_Sym *symbol, const char *name)
{
    for (guint i = 0; i < reader->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(reader->segments, GElf_Phdr, i);
        guint64 within = symbol->st_value - segment->p_vaddr;
        if (within >= segment->p_filesz)
            continue;
        g_autofree char *unversioned = g_strndup(name, strcspn(name, "@"));
        guint obscurity = 2 * strspn(name, "_") + (GELF_ST_BIND(symbol->st_info) == STB_LOCAL);
        pmon_symbols_add(reader->symbols, segment->p_offset + within, symbol->st_size, unversioned,
                         obscurity);
        return;
    }
}

/* FALSE when @elf has no table of @type. */
static gboolean add_table(Reader *reader, Elf *elf, GElf_Word type)
{
    GElf_Shdr header;
    Elf_Scn *section = NULL;
    do
        section = elf_nextscn(elf, section);
    while (section && (!gelf_getshdr(section, &header) || header.sh_type != type));
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    GElf_Ehdr file;
    if (!data || !gelf_getehdr(elf, &file))
        return FALSE;
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        int kind = GELF_ST_TYPE(symbol.st_info);
        if ((kind != STT_FUNC && kind != STT_GNU_IFUNC) || symbol.st_shndx == SHN_UNDEF)
            continue;
        if (file.e_machine == EM_ARM)
            symbol.st_value &= ~(GElf_Addr)1; /* the mark of Thumb code */
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if (name)
            add_function(reader, &symbol, name);
    }
    return TRUE;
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

/* Takes @fd, which may be -1. */
static gboolean add_debug_file(Reader *reader, int fd)
{
    if (fd < 0)
        return FALSE;
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    g_autofree char *build_id = elf ? read_build_id(elf) : NULL;
    gboolean belongs = elf && (reader->build_id ? !g_strcmp0(build_id, reader->build_id)
                                                : has_checksum(fd, reader->debug_checksum));
    gboolean added = belongs && add_table(reader, elf, SHT_SYMTAB);
    elf_end(elf);
    close(fd);
    return added;
}

static gboolean add_debug_symbols(Reader *reader, Elf *elf, const char *path, int root)
{
    g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
    if (reader->build_id)
        g_ptr_array_add(places, g_strdup_printf(DEBUG_DIR "/.build-id/%.2s/%s.debug",
                                                reader->build_id, reader->build_id + 2));
    typeof(dwelf_elf_gnu_debuglink) *find = pmon_late_function(LIBDW, "dwelf_elf_gnu_debuglink");
    const char *link = find ? find(elf, &reader->debug_checksum) : NULL;
    if (link && path && !strchr(link, '/')) {
        g_autofree char *folder = g_path_get_dirname(path);
        g_ptr_array_add(places, g_build_filename(folder, link, NULL));
        g_ptr_array_add(places, g_build_filename(folder, ".debug", link, NULL));
        g_ptr_array_add(places, g_build_filename(DEBUG_DIR, folder, link, NULL));
    }
    for (guint i = 0; i < places->len; i++) {
        if ((root >= 0 &&
             add_debug_file(reader, pmon_open_regular_under(root, places->pdata[i]))) ||
            add_debug_file(reader, pmon_open_regular(places->pdata[i])))
            return TRUE;
    }
    return FALSE;
}

static PmonSymbols *read_symbols(Elf *elf, const char *path, int root)
{
    size_t n_segments;
    if (elf_kind(elf) != ELF_K_ELF || elf_getphdrnum(elf, &n_segments))
        return NULL;
    g_autoptr(GArray) segments = g_array_new(FALSE, FALSE, sizeof(GElf_Phdr));
    GElf_Phdr segment;
    for (size_t i = 0; i < n_segments && gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X))
            g_array_append_val(segments, segment);
    }
    g_autofree char *build_id = read_build_id(elf);
    Reader reader = {pmon_symbols_new(), segments, build_id};
    if (!add_table(&reader, elf, SHT_SYMTAB) && !add_debug_symbols(&reader, elf, path, root))
        add_table(&reader, elf, SHT_DYNSYM);
    pmon_symbols_seal(reader.symbols, FALSE);
    return reader.symbols;
}

/* Before main(), since libelf keeps the version in an unguarded global. */
__attribute__((constructor)) static void start_libelf(void)
{
    elf_version(EV_CURRENT);
}

PmonSymbols *pmon_symbols_read_elf(int fd, const char *path, int root)
{
    /* Read, not mapped: a mapped file that someone truncates raises SIGBUS. */
    g_autoptr(Elf) elf = elf_begin(fd, ELF_C_READ, NULL);
    return read_symbols(elf, path, root);
}

PmonSymbols *pmon_symbols_read_vdso(void)
{
    gsize size;
    g_autofree char *image = pmon_copy_vdso(&size);
    if (!image)
        return NULL;
    g_autoptr(Elf) elf = elf_memory(image, size);
    return read_symbols(elf, NULL, -1);
}
