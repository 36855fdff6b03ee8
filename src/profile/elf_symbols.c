#include "profile/elf_symbols.h"

#include <lzma.h>
#include <string.h>
#include <unistd.h>

#include "host/code_files.h"
#include "host/late.h"
#include "profile/plt.h"

/* Above what xz -9 needs. */
#define MAX_UNPACKER_BYTES (80 << 20)

typedef struct {
    PmonSymbols *symbols;
    GArray *segments; /* of GElf_Phdr: the executable ones of the mapped file */
} Reader;

/* Leaves out a version, and the hash with which LLVM keeps apart functions of one name. */
static char *bare_name(const char *name)
{
    char *bare = g_strndup(name, strcspn(name, "@")), *hash = strstr(bare, ".llvm.");
    if (hash) {
        const char *digits = hash + strlen(".llvm."), *rest = digits + strcspn(digits, ".");
        memmove(hash, rest, strlen(rest) + 1);
    }
    return bare;
}

static void add_function(Reader *reader, const GElf_Sym *symbol, const char *name)
{
    for (guint i = 0; i < reader->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(reader->segments, GElf_Phdr, i);
        guint64 within = symbol->st_value - segment->p_vaddr;
        if (within >= segment->p_filesz)
            continue;
        g_autofree char *bare = bare_name(name);
        guint obscurity = 2 * strspn(name, "_") + (GELF_ST_BIND(symbol->st_info) == STB_LOCAL);
        pmon_symbols_add(reader->symbols, segment->p_offset + within, symbol->st_size, bare,
                         obscurity);
        return;
    }
}

/* FALSE when @elf, which may be NULL, has no table of @type. */
static gboolean add_table(Reader *reader, Elf *elf, GElf_Word type)
{
    GElf_Shdr header;
    Elf_Scn *section = NULL;
    while (pmon_elf_next_section(elf, &section, &header) && header.sh_type != type)
        continue;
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

/* MiniDebugInfo is an xz-packed ELF file with the symbols that are not exported. */
static void add_mini_debug_info(Reader *reader, Elf *elf)
{
    GElf_Shdr header;
    Elf_Scn *section = pmon_elf_find_section(elf, ".gnu_debugdata", &header);
    const Elf_Data *packed =
        section && header.sh_size <= PMON_MAX_MINI_DEBUG_BYTES ? elf_rawdata(section, NULL) : NULL;
    if (!packed)
        return;
    typeof(lzma_stream_buffer_decode) *unpack =
        pmon_late_function("liblzma.so.5", "lzma_stream_buffer_decode");
    /* Only the pages that are written to take memory. */
    g_autofree guint8 *image = g_try_malloc(PMON_MAX_MINI_DEBUG_BYTES);
    size_t size = 0;
    if (!unpack || !image ||
        unpack(&(uint64_t){MAX_UNPACKER_BYTES}, 0, NULL, packed->d_buf, &(size_t){0},
               packed->d_size, image, &size, PMON_MAX_MINI_DEBUG_BYTES) != LZMA_OK)
        return;
    g_autoptr(Elf) inner = elf_memory((char *)image, size);
    add_table(reader, inner, SHT_SYMTAB);
}

/* NULL if @elf is none. */
static GArray *read_segments(Elf *elf)
{
    size_t n_segments;
    if (elf_kind(elf) != ELF_K_ELF || elf_getphdrnum(elf, &n_segments))
        return NULL;
    GArray *segments = g_array_new(FALSE, FALSE, sizeof(GElf_Phdr));
    GElf_Phdr segment;
    for (size_t i = 0; i < n_segments && gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X))
            g_array_append_val(segments, segment);
    }
    return segments;
}

static PmonSymbols *read_symbols(Elf *elf, const PmonFileOrigin *origin, PmonDebugFile **debug_file)
{
    g_autoptr(GArray) segments = read_segments(elf);
    if (!segments)
        return NULL;
    Reader reader = {pmon_symbols_new(), segments};
    gboolean has_table = add_table(&reader, elf, SHT_SYMTAB), has_dwarf = pmon_elf_has_dwarf(elf);
    int fd = has_table && has_dwarf ? -1 : pmon_open_separate_debug_file(elf, origin);
    Elf *separate = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ, NULL);
    if (!has_table && !add_table(&reader, separate, SHT_SYMTAB)) {
        add_table(&reader, elf, SHT_DYNSYM);
        add_mini_debug_info(&reader, elf);
    }
    pmon_symbols_add_plt(reader.symbols, elf);
    pmon_symbols_seal(reader.symbols);
    if (debug_file && has_dwarf)
        *debug_file = pmon_debug_file_new(elf, origin->fd, origin, segments);
    else if (debug_file && pmon_elf_has_dwarf(separate))
        *debug_file = pmon_debug_file_new(separate, fd, origin, segments);
    elf_end(separate);
    if (fd >= 0)
        close(fd);
    return reader.symbols;
}

PmonSymbols *pmon_symbols_read_elf(const PmonFileOrigin *origin, PmonDebugFile **debug_file)
{
    /* Read, not mapped: a mapped file that someone truncates raises SIGBUS. */
    g_autoptr(Elf) elf = elf_begin(origin->fd, ELF_C_READ, NULL);
    *debug_file = NULL;
    return read_symbols(elf, origin, debug_file);
}

PmonSymbols *pmon_symbols_read_vdso(void)
{
    gsize size;
    g_autofree char *image = pmon_copy_vdso(&size);
    if (!image)
        return NULL;
    g_autoptr(Elf) elf = elf_memory(image, size);
    return read_symbols(elf, &(PmonFileOrigin){.fd = -1, .root = -1}, NULL);
}
