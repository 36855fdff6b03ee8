/* The units are indexed by their own ranges, since Clang writes no .debug_aranges. A unit's
 * functions and inlined calls are indexed when the first address falls in it. */
#include "profile/dwarf_lines.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "profile/dwarf_names.h"
#include "profile/elf_sections.h"
#include "profile/symbols.h"

#define MAX_NESTING 512
#define NO_SCOPE G_MAXUINT

typedef struct {
    guint64 start, end;
    guint64 reach; /* the highest end of this range and those before it */
    guint owner;   /* the index of a unit or a scope */
} Range;

/* A function, or a call that is inlined in its parent. It comes after its parent. */
typedef struct {
    Dwarf_Die die;
    guint parent;
} Scope;

typedef struct {
    Dwarf_Die die;
    GArray *scopes, *ranges; /* NULL until they are needed */
    /* The linker puts code that it drops at 0, and libdw mixes its lines with those up to here. */
    guint64 dropped_end;
} Unit;

typedef struct {
    int fd;
    Elf *elf;
    Dwarf *dwarf;
} File;

struct PmonDwarfLines {
    File main, alternate;
    GArray *units, *ranges;
    PmonDwarfNames *names;
    GHashTable *paths; /* by the address of libdw's text */
};

/* libdw would unpack all sections, and go on without one that fails. */
static gboolean unpack_what_is_needed(Elf *elf)
{
    static const char *const unneeded[] = {".debug_loc",      ".debug_loclists", ".debug_macro",
                                           ".debug_macinfo",  ".debug_frame",    ".debug_aranges",
                                           ".debug_pubnames", ".debug_pubtypes", NULL};
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; pmon_elf_next_section(elf, &section, &header);) {
        const char *name = pmon_elf_section_name(elf, &header);
        if (g_strv_contains(unneeded, name)) {
            header.sh_type = SHT_NOBITS;
            gelf_update_shdr(section, &header);
        } else if ((header.sh_flags & SHF_COMPRESSED) && elf_compress(section, 0, 0) < 0) {
            return FALSE;
        }
    }
    return TRUE;
}

/* Mapped, so that of gigabytes only the pages that are needed are read. */
static gboolean open_file(File *file)
{
    file->elf = elf_begin(file->fd, ELF_C_READ_MMAP, NULL);
    if (file->elf && unpack_what_is_needed(file->elf))
        file->dwarf = pmon_dw.begin_elf(file->elf, DWARF_C_READ, NULL);
    return file->dwarf != NULL;
}

static void close_file(File *file)
{
    if (file->dwarf)
        pmon_dw.end(file->dwarf);
    elf_end(file->elf);
    if (file->fd >= 0)
        close(file->fd);
}

/* FALSE if @die has no code. */
static gboolean add_ranges(GArray *ranges, Dwarf_Die *die, guint owner, Unit *unit)
{
    guint before = ranges->len;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = pmon_dw.ranges(die, next, &base, &start, &end)) > 0;) {
        if (!start)
            unit->dropped_end = MAX(unit->dropped_end, end);
        else if (start < end)
            g_array_append_vals(ranges, &(Range){start, end, .owner = owner}, 1);
    }
    return ranges->len > before;
}

static int compare_ranges(gconstpointer left, gconstpointer right)
{
    const Range *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static void seal_ranges(GArray *ranges)
{
    g_array_sort(ranges, compare_ranges);
    guint64 reach = 0;
    for (guint i = 0; i < ranges->len; i++) {
        Range *range = &g_array_index(ranges, Range, i);
        range->reach = reach = MAX(reach, range->end);
    }
}

/* The last owner of a range that holds @address: of scopes, the innermost. NO_SCOPE for none. */
static guint find_owner(const GArray *ranges, guint64 address)
{
    const Range *all = (const Range *)ranges->data;
    guint low = 0, owner = NO_SCOPE;
    for (guint high = ranges->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (all[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    while (low-- > 0 && all[low].reach > address) {
        if (all[low].end > address && (owner == NO_SCOPE || all[low].owner > owner))
            owner = all[low].owner;
    }
    return owner;
}

static void unit_clear(gpointer data)
{
    Unit *unit = data;
    g_clear_pointer(&unit->scopes, g_array_unref);
    g_clear_pointer(&unit->ranges, g_array_unref);
}

/* FALSE if the very first unit is damaged. */
static gboolean index_units(PmonDwarfLines *dwarf)
{
    Unit unit = {0};
    guint8 type;
    Dwarf_CU *at = NULL;
    int status;
    while (
        !(status = pmon_dw.get_units(dwarf->main.dwarf, at, &at, NULL, &type, &unit.die, NULL))) {
        unit.dropped_end = 0;
        if ((type == DW_UT_compile || type == DW_UT_skeleton) &&
            add_ranges(dwarf->ranges, &unit.die, dwarf->units->len, &unit))
            g_array_append_val(dwarf->units, unit);
    }
    seal_ranges(dwarf->ranges);
    return status > 0 || dwarf->units->len;
}

PmonDwarfLines *pmon_dwarf_lines_open(int fd, int alternate_fd)
{
    PmonDwarfLines *dwarf = g_new(PmonDwarfLines, 1);
    *dwarf = (PmonDwarfLines){
        .main.fd = fd,
        .alternate.fd = alternate_fd,
        .units = g_array_new(FALSE, FALSE, sizeof(Unit)),
        .ranges = g_array_new(FALSE, FALSE, sizeof(Range)),
        .names = pmon_dwarf_names_new(),
        .paths = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    g_array_set_clear_func(dwarf->units, unit_clear);
    /* The child runs in a constructor, perhaps before the one that starts libelf. */
    elf_version(EV_CURRENT);
    gboolean is_open = pmon_dwarf_load() && open_file(&dwarf->main) &&
                       (alternate_fd < 0 || open_file(&dwarf->alternate));
    if (is_open && dwarf->alternate.dwarf)
        pmon_dw.setalt(dwarf->main.dwarf, dwarf->alternate.dwarf);
    if (!is_open || !index_units(dwarf))
        g_clear_pointer(&dwarf, pmon_dwarf_lines_free);
    return dwarf;
}

void pmon_dwarf_lines_free(PmonDwarfLines *dwarf)
{
    g_hash_table_unref(dwarf->paths);
    pmon_dwarf_names_free(dwarf->names);
    g_array_unref(dwarf->ranges);
    g_array_unref(dwarf->units);
    close_file(&dwarf->main);
    close_file(&dwarf->alternate);
    g_free(dwarf);
}

/* A function may lie anywhere, as in a class within a function that has no code of its own. */
static void index_scopes(Unit *unit, Dwarf_Die *outer, guint parent, guint depth)
{
    Dwarf_Die die;
    PMON_FOR_EACH_CHILD (&die, outer) {
        int tag = pmon_dw.tag(&die);
        guint within = parent;
        if ((tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) &&
            add_ranges(unit->ranges, &die, unit->scopes->len, unit)) {
            Scope scope = {die, tag == DW_TAG_subprogram ? NO_SCOPE : parent};
            within = g_array_append_val(unit->scopes, scope)->len - 1;
        }
        if (depth < MAX_NESTING &&
            !(tag == DW_TAG_subprogram && pmon_dw.hasattr(&die, DW_AT_declaration)))
            index_scopes(unit, &die, within, depth + 1);
    }
}

static void index_unit(Unit *unit)
{
    unit->scopes = g_array_new(FALSE, FALSE, sizeof(Scope));
    unit->ranges = g_array_new(FALSE, FALSE, sizeof(Range));
    /* Split DWARF has the lines here, and the rest in a .dwo file. */
    Dwarf_Die split = {0};
    pmon_dw.cu_info(unit->die.cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
    index_scopes(unit, split.addr ? &split : &unit->die, NO_SCOPE, 0);
    seal_ranges(unit->ranges);
}

/* Takes out "." and "..". A distribution's paths are relative, and stay so. */
static char *tidy_path(const char *path)
{
    /* Before "..", a link leads elsewhere than it reads. */
    char *real = g_path_is_absolute(path) && strstr(path, "/../") ? realpath(path, NULL) : NULL;
    if (real || g_path_is_absolute(path))
        return real ? real : g_canonicalize_filename(path, NULL);
    static const char top[] = "/top/";
    g_autofree char *rooted = g_canonicalize_filename(path, top);
    return g_strdup(g_str_has_prefix(rooted, top) ? rooted + strlen(top) : path);
}

static const char *whole_path(PmonDwarfLines *dwarf, Unit *unit, const char *file)
{
    /* libdw's word for a file that the table lacks. */
    if (!file || g_str_equal(file, "???"))
        return NULL;
    char *path = g_hash_table_lookup(dwarf->paths, file);
    if (path)
        return path;
    const char *folder = pmon_die_text(&unit->die, DW_AT_comp_dir);
    gboolean is_whole = !folder || g_path_is_absolute(file) ||
                        (g_str_has_prefix(file, folder) && file[strlen(folder)] == '/');
    g_autofree char *joined = g_build_filename(is_whole ? "" : folder, file, NULL);
    g_autofree char *tidy = tidy_path(joined);
    g_hash_table_insert(dwarf->paths, (char *)file, path = pmon_name_for_samples(tidy));
    return path;
}

static PmonSourceLine line_of_call(PmonDwarfLines *dwarf, Unit *unit, Dwarf_Die *call)
{
    Dwarf_Files *files;
    const char *file =
        pmon_dw.hasattr(call, DW_AT_call_file) && !pmon_dw.getsrcfiles(&unit->die, &files, NULL)
            ? pmon_dw.filesrc(files, pmon_die_number(call, DW_AT_call_file), NULL, NULL)
            : NULL;
    return (PmonSourceLine){.file = whole_path(dwarf, unit, file),
                            .number = pmon_die_number(call, DW_AT_call_line)};
}

/* GCC splits a function, and may inline the part again, as if it were called by its own heading. */
static gboolean is_own_part(Scope *call, Scope *parent)
{
    return pmon_die_declaration(call->die).addr == pmon_die_declaration(parent->die).addr &&
           pmon_die_number(&call->die, DW_AT_call_line) ==
               pmon_die_number(&call->die, DW_AT_decl_line) &&
           pmon_die_number(&call->die, DW_AT_call_column) ==
               pmon_die_number(&call->die, DW_AT_decl_column);
}

guint pmon_dwarf_lines_find(PmonDwarfLines *dwarf, guint64 address,
                            PmonSourceLine lines[PMON_MAX_LINES])
{
    guint owner = find_owner(dwarf->ranges, address);
    if (owner == NO_SCOPE)
        return 0;
    Unit *unit = &g_array_index(dwarf->units, Unit, owner);
    if (!unit->scopes)
        index_unit(unit);
    Dwarf_Line *row = address < unit->dropped_end ? NULL : pmon_dw.getsrc_die(&unit->die, address);
    int number = 0;
    pmon_dw.lineno(row, &number);
    lines[0] = (PmonSourceLine){
        .file = row ? whole_path(dwarf, unit, pmon_dw.linesrc(row, NULL, NULL)) : NULL,
        .number = MAX(number, 0),
    };
    guint last = 0;
    Scope *scopes = (Scope *)unit->scopes->data;
    for (guint at = find_owner(unit->ranges, address);
         at != NO_SCOPE && scopes[at].parent != NO_SCOPE; at = scopes[at].parent) {
        if (is_own_part(&scopes[at], &scopes[scopes[at].parent]))
            continue;
        /* Of too many, the outer ones give way, but for the line in the function itself. */
        if (last < PMON_MAX_LINES - 1)
            lines[last++].function = pmon_dwarf_names_get(dwarf->names, scopes[at].die);
        lines[last] = line_of_call(dwarf, unit, &scopes[at].die);
    }
    return last || row ? last + 1 : 0;
}
