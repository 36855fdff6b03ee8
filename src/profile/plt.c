/* Linkers order the stubs as they like, so each is decoded: it jumps through a slot, and the slot's
 * relocation has the name. */
#include "profile/plt.h"

#include <string.h>

#define USUAL_STUB_BYTES 16
#define MAX_SECTION_BYTES (16 << 20)

typedef struct {
    guint64 slot; /* first, so that the stub is its own key */
    guint64 offset, size;
} Stub;

static guint32 read_word(const guint8 *bytes)
{
    guint32 word;
    memcpy(&word, bytes, sizeof word);
    return GUINT32_FROM_LE(word);
}

/* These two give the slot of the stub of @size bytes at @address, or 0. */

static guint64 slot_on_x86(const guint8 *code, gsize size, guint64 address)
{
    enum { ENDBR64 = 0xfa1e0ff3, BND = 0xf2, JUMP_BYTES = 6 };
    gsize at = read_word(code) == ENDBR64 ? 4 : 0;
    at += code[at] == BND;
    if (at + JUMP_BYTES > size || code[at] != 0xff || code[at + 1] != 0x25) /* jmp *slot(%rip) */
        return 0;
    return address + at + JUMP_BYTES + (gint32)read_word(code + at + 2);
}

static guint64 slot_on_arm64(const guint8 *code, gsize size, guint64 address)
{
    guint32 page = read_word(code), load = read_word(code + 4);
    /* adrp x16, page; ldr x17, [x16, within] */
    if ((page & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
        return 0;
    gint64 pages = (gint32)((page >> 5) << 13 | (page >> 29 & 3) << 11) >> 11;
    return (address & ~(guint64)0xfff) + pages * 0x1000 + (guint64)(load >> 10 & 0xfff) * 8;
}

static void find_stubs(GHashTable *stubs, Elf *elf, const char *section_name, gboolean is_x86)
{
    GElf_Shdr header;
    Elf_Scn *section = pmon_elf_find_section(elf, section_name, &header);
    const Elf_Data *data =
        section && header.sh_size <= MAX_SECTION_BYTES ? elf_rawdata(section, NULL) : NULL;
    if (!data)
        return;
    gsize size = is_x86 && header.sh_entsize == 8 ? 8 : USUAL_STUB_BYTES;
    /* With pointer authentication, arm64's stubs are longer than the section says. */
    for (gsize at = 0; at + size <= data->d_size; at += is_x86 ? size : 4) {
        Stub stub = {
            .slot = (is_x86 ? slot_on_x86 : slot_on_arm64)((const guint8 *)data->d_buf + at, size,
                                                           header.sh_addr + at),
            .offset = header.sh_offset + at,
            .size = size,
        };
        if (stub.slot)
            g_hash_table_add(stubs, g_memdup2(&stub, sizeof stub));
    }
}

static void name_stubs(PmonSymbols *symbols, GHashTable *stubs, Elf *elf, Elf_Scn *relocations,
                       Elf_Scn *table)
{
    GElf_Shdr header;
    if (!gelf_getshdr(table, &header) || header.sh_type != SHT_DYNSYM)
        return;
    Elf_Data *entries = elf_getdata(relocations, NULL), *imports = elf_getdata(table, NULL);
    GElf_Rela entry;
    for (int i = 0; g_hash_table_size(stubs) && gelf_getrela(entries, i, &entry); i++) {
        const Stub *stub = g_hash_table_lookup(stubs, &entry.r_offset);
        GElf_Sym import;
        const char *name = stub && gelf_getsym(imports, GELF_R_SYM(entry.r_info), &import)
                               ? elf_strptr(elf, header.sh_link, import.st_name)
                               : NULL;
        if (!name || !*name)
            continue;
        g_autofree char *marked = g_strconcat(name, "@plt", NULL);
        pmon_symbols_add(symbols, stub->offset, stub->size, marked, G_MAXUINT);
        g_hash_table_remove(stubs, stub);
    }
}

void pmon_symbols_add_plt(PmonSymbols *symbols, Elf *elf)
{
    GElf_Ehdr file;
    if (!gelf_getehdr(elf, &file) || (file.e_machine != EM_X86_64 && file.e_machine != EM_AARCH64))
        return;
    g_autoptr(GHashTable) stubs = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    static const char *const sections[] = {".plt", ".plt.sec", ".plt.got"};
    for (guint i = 0; i < G_N_ELEMENTS(sections); i++)
        find_stubs(stubs, elf, sections[i], file.e_machine == EM_X86_64);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; pmon_elf_next_section(elf, &section, &header);) {
        if (header.sh_type == SHT_RELA && header.sh_size <= MAX_SECTION_BYTES)
            name_stubs(symbols, stubs, elf, section, elf_getscn(elf, header.sh_link));
    }
}
