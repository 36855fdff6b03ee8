#include "profile/unwind_table.h"

#include <dwarf.h>
#include <gelf.h>
#include <stdlib.h>
#include <unistd.h>

#include "host/code_files.h"
#include "host/late.h"
#include "profile/elf_sections.h"

#define MAX_CACHED_OFFSETS (1 << 17)
/* The dynamic loader's and musl's entry code, which has no rules, is shorter than this. */
#define ENTRY_BYTES 96
#define STUB_BYTES 16
#define MAX_EXPORTS_BYTES (32 << 20)

typedef struct {
    guint64 offset, address, size;
} Extent;

/* .eh_frame_hdr, as every linker writes it. Addresses count from its own. */
typedef struct {
    guint8 version, pointer_encoding, count_encoding, entry_encoding;
    gint32 pointer;
    guint32 count;
    struct {
        gint32 start, description;
    } functions[];
} Index;

struct PmonUnwindTable {
    Elf *elf;
    char *image; /* the vDSO's */
    gsize image_size;
    Dwarf_CFI *cfi; /* or NULL */
    Elf_Scn *index_section;
    const Index *index; /* or NULL */
    guint64 index_address;
    GArray *segments, *stubs;
    guint64 entry;
    gsize bytes;
    Elf_Scn *debug_frame;
    Dwarf *dwarf; /* for that alone, in a program of Go's */
    PmonBareCode without_rule;
    gboolean is_python;
    GHashTable *by_offset; /* of a rule's bytes, or NULL */
    GHashTable *rules;     /* of GBytes: most instructions share theirs with many others */
};

static struct {
    typeof(dwarf_getcfi_elf) *open;
    typeof(dwarf_cfi_end) *close;
    typeof(dwarf_cfi_addrframe) *find;
    typeof(dwarf_begin_elf) *begin;
    typeof(dwarf_getcfi) *debug_frame;
    typeof(dwarf_end) *end;
    PmonFrameReader frames;
} libdw;

static gpointer load_libdw(gpointer data)
{
    libdw.open = pmon_late_function(PMON_LIBDW, "dwarf_getcfi_elf");
    libdw.close = pmon_late_function(PMON_LIBDW, "dwarf_cfi_end");
    libdw.find = pmon_late_function(PMON_LIBDW, "dwarf_cfi_addrframe");
    libdw.begin = pmon_late_function(PMON_LIBDW, "dwarf_begin_elf");
    libdw.debug_frame = pmon_late_function(PMON_LIBDW, "dwarf_getcfi");
    libdw.end = pmon_late_function(PMON_LIBDW, "dwarf_end");
    libdw.frames = (PmonFrameReader){
        .info = pmon_late_function(PMON_LIBDW, "dwarf_frame_info"),
        .cfa = pmon_late_function(PMON_LIBDW, "dwarf_frame_cfa"),
        .location = pmon_late_function(PMON_LIBDW, "dwarf_frame_register"),
    };
    return NULL;
}

static void read_segments(PmonUnwindTable *table)
{
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(table->elf, i, &header); i++) {
        Extent segment = {header.p_offset, header.p_vaddr, header.p_filesz};
        if (header.p_type == PT_LOAD && (header.p_flags & PF_X))
            g_array_append_val(table->segments, segment);
    }
}

static gboolean has_text(const char *texts, gsize size, const char *text)
{
    return memmem(texts, size, text, strlen(text) + 1) != NULL;
}

/* A runtime is known by what it exports, or imports from its own library. */
static void read_exports(PmonUnwindTable *table, int fd, const GElf_Shdr *header)
{
    gsize size = MIN(header->sh_size, MAX_EXPORTS_BYTES);
    g_autofree char *names = g_malloc(size);
    if (!size || pread(fd, names, size, header->sh_offset) != (gssize)size)
        return;
    table->is_python = has_text(names, size, "_PyEval_EvalFrameDefault");
    if (has_text(names, size, "v8dbg_SmiTag"))
        table->without_rule = PMON_BARE_V8;
}

/* Returns the size of what libdw will read. */
static guint64 read_sections(PmonUnwindTable *table, int fd)
{
    guint64 bytes = 0;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; pmon_elf_next_section(table->elf, &section, &header);) {
        const char *name = pmon_elf_section_name(table->elf, &header);
        if (g_str_equal(name, ".eh_frame_hdr")) {
            table->index_section = section;
            table->index_address = header.sh_addr;
        }
        if (g_str_has_prefix(name, ".eh_frame"))
            bytes += MIN(header.sh_size, G_MAXUINT32);
        else if (g_str_has_prefix(name, ".plt") || g_str_equal(name, ".iplt"))
            g_array_append_val(table->stubs,
                               ((Extent){header.sh_offset, header.sh_addr, header.sh_size}));
        else if (g_str_equal(name, ".go.buildinfo"))
            table->without_rule = PMON_BARE_GO;
        else if (g_str_equal(name, ".debug_frame"))
            table->debug_frame = section;
        else if (g_str_equal(name, ".dynstr") && fd >= 0)
            read_exports(table, fd, &header);
    }
    return bytes;
}

/* libdw would read and unpack every section of debug information that it finds. */
static void read_debug_frame(PmonUnwindTable *table)
{
    GElf_Shdr header;
    GElf_Chdr packing = {0};
    if (!gelf_getshdr(table->debug_frame, &header) ||
        header.sh_size > PMON_MAX_UNWIND_TABLE_BYTES ||
        ((header.sh_flags & SHF_COMPRESSED) && !gelf_getchdr(table->debug_frame, &packing)) ||
        packing.ch_size > PMON_MAX_UNWIND_TABLE_BYTES)
        return;
    table->bytes += MAX(header.sh_size, packing.ch_size);
    for (Elf_Scn *section = NULL; pmon_elf_next_section(table->elf, &section, &header);) {
        header.sh_type = SHT_NOBITS;
        if (section != table->debug_frame &&
            strstr(pmon_elf_section_name(table->elf, &header), "debug"))
            gelf_update_shdr(section, &header);
    }
    table->dwarf = libdw.begin(table->elf, DWARF_C_READ, NULL);
}

static const Index *read_index(Elf_Scn *section)
{
    const Elf_Data *data = elf_rawdata(section, NULL);
    const Index *index = data && data->d_size >= sizeof *index ? data->d_buf : NULL;
    return index && (guintptr)index % _Alignof(Index) == 0 &&
                   index->pointer_encoding == (DW_EH_PE_pcrel | DW_EH_PE_sdata4) &&
                   index->count_encoding == DW_EH_PE_udata4 &&
                   index->entry_encoding == (DW_EH_PE_datarel | DW_EH_PE_sdata4) &&
                   index->count <= (data->d_size - sizeof *index) / sizeof *index->functions
               ? index
               : NULL;
}

/* Takes @elf and @image. @size is the file's. */
static PmonUnwindTable *table_new(Elf *elf, int fd, char *image, guint64 size)
{
    static GOnce once = G_ONCE_INIT;
    g_once(&once, load_libdw, NULL);
    g_autoptr(PmonUnwindTable) table = g_new(PmonUnwindTable, 1);
    *table = (PmonUnwindTable){
        .elf = elf,
        .image = image,
        .image_size = image ? size : 0,
        .segments = g_array_new(FALSE, FALSE, sizeof(Extent)),
        .stubs = g_array_new(FALSE, FALSE, sizeof(Extent)),
        .by_offset = g_hash_table_new(NULL, NULL),
        .rules =
            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
    };
    GElf_Ehdr header;
    if (!libdw.open || !gelf_getehdr(elf, &header) || header.e_machine != PMON_UNWOUND_MACHINE ||
        header.e_ident[EI_CLASS] != ELFCLASS64)
        return NULL;
    table->entry = header.e_entry;
    read_segments(table);
    /* Without section headers, libdw reads up to the file's end. */
    guint64 bytes = elf_nextscn(elf, NULL) ? read_sections(table, fd) : size;
    if (bytes <= PMON_MAX_UNWIND_TABLE_BYTES) {
        table->bytes = bytes;
        table->cfi = libdw.open(elf);
        table->index = read_index(table->index_section);
    }
    if (table->without_rule == PMON_BARE_GO && table->debug_frame)
        read_debug_frame(table);
    elf_cntl(elf, ELF_C_FDDONE);
    return g_steal_pointer(&table);
}

PmonUnwindTable *pmon_unwind_table_read(int fd)
{
    struct stat status;
    /* Read, not mapped: a mapped file that someone truncates raises SIGBUS. */
    return fstat(fd, &status)
               ? NULL
               : table_new(elf_begin(fd, ELF_C_READ, NULL), fd, NULL, status.st_size);
}

PmonUnwindTable *pmon_unwind_table_read_vdso(void)
{
    gsize size;
    char *image = pmon_copy_vdso(&size);
    return image ? table_new(elf_memory(image, size), -1, image, size) : NULL;
}

void pmon_unwind_table_free(PmonUnwindTable *table)
{
    if (table->cfi)
        libdw.close(table->cfi);
    if (table->dwarf)
        libdw.end(table->dwarf);
    elf_end(table->elf);
    g_free(table->image);
    g_array_unref(table->segments);
    g_array_unref(table->stubs);
    g_hash_table_unref(table->by_offset);
    g_hash_table_unref(table->rules);
    g_free(table);
}

gsize pmon_unwind_table_bytes(const PmonUnwindTable *table)
{
    return table->bytes;
}

static const Extent *find_extent(const GArray *extents, guint64 offset)
{
    for (guint i = 0; i < extents->len; i++) {
        const Extent *extent = &g_array_index(extents, Extent, i);
        if (offset - extent->offset < extent->size)
            return extent;
    }
    return NULL;
}

static const PmonUnwindRule *read_rule(PmonUnwindTable *table, guint64 offset)
{
    const Extent *segment = find_extent(table->segments, offset);
    if (!segment)
        return NULL;
    guint64 address = offset - segment->offset + segment->address;
    Dwarf_Frame *frame;
    if (libdw.find(table->cfi, address, &frame) &&
        (!table->dwarf || libdw.find(libdw.debug_frame(table->dwarf), address, &frame)))
        return NULL;
    g_autoptr(GBytes) rule = pmon_unwind_rule_compile(&libdw.frames, frame);
    free(frame);
    if (!rule)
        return NULL;
    if (!g_hash_table_contains(table->rules, rule))
        g_hash_table_add(table->rules, g_bytes_ref(rule));
    return g_bytes_get_data(g_hash_table_lookup(table->rules, rule), NULL);
}

void pmon_unwind_table_forget_rules(PmonUnwindTable *table)
{
    g_hash_table_remove_all(table->by_offset);
    g_hash_table_remove_all(table->rules);
    /* libdw keeps each function that it was asked about. libelf still has the sections. */
    if (table->cfi) {
        libdw.close(table->cfi);
        table->cfi = libdw.open(table->elf);
    }
}

const PmonUnwindRule *pmon_unwind_table_rule(PmonUnwindTable *table, guint64 offset)
{
    gpointer rule;
    if (g_hash_table_lookup_extended(table->by_offset, GSIZE_TO_POINTER(offset), NULL, &rule))
        return rule;
    if (g_hash_table_size(table->by_offset) == MAX_CACHED_OFFSETS)
        pmon_unwind_table_forget_rules(table);
    rule = (gpointer)read_rule(table, offset);
    g_hash_table_insert(table->by_offset, GSIZE_TO_POINTER(offset), rule);
    return rule;
}

gboolean pmon_unwind_table_function(PmonUnwindTable *table, guint64 offset, guint64 *start)
{
    if (!table->index || !pmon_unwind_table_rule(table, offset))
        return FALSE;
    const Extent *segment = find_extent(table->segments, offset);
    gint64 place = offset - segment->offset + segment->address - table->index_address;
    guint low = 0, high = table->index->count;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (table->index->functions[middle].start <= place)
            low = middle + 1;
        else
            high = middle;
    }
    *start = low ? offset - place + table->index->functions[low - 1].start : 0;
    return low > 0;
}

/* "mov x8, #139" and "svc #0", at either of them or within the instruction before. */
static gboolean is_signal_return(const PmonUnwindTable *table, guint64 offset)
{
    static const guint32 code[] = {0xd2801168, 0xd4000001};
    guint64 start = (offset + 1) & ~(guint64)3;
    for (guint back = 0; back <= MIN(start, sizeof *code); back += sizeof *code) {
        if (start - back + sizeof code <= table->image_size &&
            !memcmp(table->image + start - back, code, sizeof code))
            return TRUE;
    }
    return FALSE;
}

PmonBareCode pmon_unwind_table_classify(const PmonUnwindTable *table, guint64 offset)
{
    if (PMON_IS_ARM64 && table->image)
        return is_signal_return(table, offset) ? PMON_BARE_SIGNAL_RETURN : PMON_BARE_VDSO;
    /* On x86-64 only a stub's first jump comes before its push. */
    const Extent *stubs = find_extent(table->stubs, offset);
    if (stubs &&
        (PMON_IS_ARM64 ? offset - stubs->offset >= 2 * STUB_BYTES
                       : (offset - stubs->offset) % STUB_BYTES == 0 && offset > stubs->offset))
        return PMON_BARE_STUB;
    const Extent *segment = find_extent(table->segments, offset);
    if (segment && table->entry &&
        offset - segment->offset + segment->address - table->entry < ENTRY_BYTES)
        return PMON_BARE_ENTRY;
    return stubs ? PMON_BARE_UNKNOWN : table->without_rule;
}

gboolean pmon_unwind_table_is_python(const PmonUnwindTable *table)
{
    return table->is_python;
}
