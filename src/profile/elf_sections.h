/* Finding things in an ELF file. */
#pragma once

#include <gelf.h>
#include <glib.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

/* Before main(), since libelf keeps the version in an unguarded global. */
__attribute__((constructor)) static void pmon_start_libelf(void)
{
    elf_version(EV_CURRENT);
}

/* Moves @section, which starts as NULL, to the next. FALSE after the last. */
static inline gboolean pmon_elf_next_section(Elf *elf, Elf_Scn **section, GElf_Shdr *header)
{
    do
        *section = elf_nextscn(elf, *section);
    while (*section && !gelf_getshdr(*section, header));
    return *section != NULL;
}

/* Empty if it has none. */
static inline const char *pmon_elf_section_name(Elf *elf, const GElf_Shdr *header)
{
    size_t names;
    const char *name =
        elf_getshdrstrndx(elf, &names) ? NULL : elf_strptr(elf, names, header->sh_name);
    return name ? name : "";
}

/* NULL unless the section is there and has bytes. */
static inline Elf_Scn *pmon_elf_find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; pmon_elf_next_section(elf, &section, header);) {
        if (header->sh_type != SHT_NOBITS && header->sh_size &&
            g_str_equal(pmon_elf_section_name(elf, header), name))
            return section;
    }
    return NULL;
}
