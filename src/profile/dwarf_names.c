/* Most functions come with their symbol's name. GCC gives none to those of C++ that are local to a
 * file, so theirs is put together from scopes and types, as the demangler would write it. */
#include "profile/dwarf_names.h"

#include "model/sample.h"
#include "profile/demangle.h"
#include "profile/symbols.h"

#define MAX_NESTING 32

struct PmonDwarfNames {
    /* Both by the address of an entry. */
    GHashTable *functions;
    GHashTable *children; /* arrays of Dwarf_Die */
};

typedef struct {
    PmonDwarfNames *names;
    GString *text;
    gboolean is_cpp;
    guint depth;
} Writer;

/* GCC's words, longest first, and the demangler's. */
static const char *const spellings[][2] = {
    {"long long unsigned int", "unsigned long long"}, {"long long int", "long long"},
    {"long unsigned int", "unsigned long"},           {"long int", "long"},
    {"short unsigned int", "unsigned short"},         {"short int", "short"},
    {"__int128 unsigned", "unsigned __int128"},
};

PmonDwarfNames *pmon_dwarf_names_new(void)
{
    PmonDwarfNames *names = g_new(PmonDwarfNames, 1);
    names->functions = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    names->children = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    return names;
}

void pmon_dwarf_names_free(PmonDwarfNames *names)
{
    g_hash_table_unref(names->functions);
    g_hash_table_unref(names->children);
    g_free(names);
}

Dwarf_Die pmon_die_declaration(Dwarf_Die die)
{
    for (guint i = 0; i < MAX_NESTING && (pmon_die_follow(&die, DW_AT_abstract_origin) ||
                                          pmon_die_follow(&die, DW_AT_specification));)
        i++;
    return die;
}

static const GArray *children_of(PmonDwarfNames *names, Dwarf_Die *parent)
{
    GArray *children = g_hash_table_lookup(names->children, parent->addr);
    if (children)
        return children;
    children = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    Dwarf_Die child;
    PMON_FOR_EACH_CHILD (&child, parent)
        g_array_append_val(children, child);
    g_hash_table_insert(names->children, parent->addr, children);
    return children;
}

/* An entry has no link to its parent, but lies between it and the parent's next sibling. */
static gboolean find_parent(PmonDwarfNames *names, Dwarf_Die *die, Dwarf_Die *parent)
{
    if (!pmon_dw.diecu(die, parent, NULL, NULL))
        return FALSE;
    for (;;) {
        const GArray *children = children_of(names, parent);
        const Dwarf_Die *all = (const Dwarf_Die *)children->data;
        guint low = 0;
        for (guint high = children->len; low < high;) {
            guint middle = low + (high - low) / 2;
            if (all[middle].addr <= die->addr)
                low = middle + 1;
            else
                high = middle;
        }
        if (!low || all[low - 1].addr == die->addr)
            return low > 0;
        *parent = all[low - 1];
    }
}

static gboolean is_class(int tag)
{
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type ||
           tag == DW_TAG_enumeration_type;
}

/* With -g1 a unit tells of no types, and so of no parameters. */
static gboolean knows_types(PmonDwarfNames *names, Dwarf_Die *die)
{
    Dwarf_Die unit;
    const GArray *children =
        pmon_dw.diecu(die, &unit, NULL, NULL) ? children_of(names, &unit) : NULL;
    for (guint i = 0; children && i < children->len; i++) {
        int tag = pmon_dw.tag(&g_array_index(children, Dwarf_Die, i));
        if (tag == DW_TAG_base_type || tag == DW_TAG_imported_unit || is_class(tag))
            return TRUE;
    }
    return FALSE;
}

static void write_name(Writer *writer, Dwarf_Die die);
static void write_parameters(Writer *writer, Dwarf_Die *function);

/* Replaces @die by its type, without typedefs and, if so asked, qualifiers. FALSE for void. */
static gboolean follow_type(Dwarf_Die *die, gboolean is_unqualified)
{
    for (guint i = 0; i < MAX_NESTING && pmon_die_follow(die, DW_AT_type); i++) {
        int tag = pmon_dw.tag(die);
        Dwarf_Die meant = *die;
        /* A class without a name is known by its typedef's. */
        if (tag == DW_TAG_typedef && pmon_die_follow(&meant, DW_AT_type) &&
            is_class(pmon_dw.tag(&meant)) && !pmon_dw.diename(&meant))
            return TRUE;
        if (tag != DW_TAG_typedef && tag != DW_TAG_restrict_type &&
            !(is_unqualified && (tag == DW_TAG_const_type || tag == DW_TAG_volatile_type)))
            return TRUE;
    }
    return FALSE;
}

static const char *type_suffix(int tag)
{
    switch (tag) {
    case DW_TAG_pointer_type:
        return "*";
    case DW_TAG_reference_type:
        return "&";
    case DW_TAG_rvalue_reference_type:
        return "&&";
    case DW_TAG_const_type:
        return " const";
    case DW_TAG_volatile_type:
        return " volatile";
    case DW_TAG_array_type:
        return " []";
    default:
        return NULL;
    }
}

static gboolean may_go_deeper(const Writer *writer)
{
    return writer->depth < MAX_NESTING && writer->text->len <= PMON_MAX_NAME_BYTES;
}

static void write_type_of(Writer *writer, Dwarf_Die die, gboolean is_unqualified)
{
    if (!may_go_deeper(writer))
        return;
    if (!follow_type(&die, is_unqualified)) {
        g_string_append(writer->text, "void");
        return;
    }
    const char *suffix = type_suffix(pmon_dw.tag(&die));
    Dwarf_Die target = die;
    writer->depth++;
    if (!suffix) {
        write_name(writer, die);
    } else if (follow_type(&target, FALSE) && pmon_dw.tag(&target) == DW_TAG_subroutine_type) {
        write_type_of(writer, target, FALSE);
        g_string_append_printf(writer->text, " (%s)", suffix);
        write_parameters(writer, &target);
    } else {
        write_type_of(writer, die, FALSE);
        g_string_append(writer->text, suffix);
    }
    writer->depth--;
}

static gboolean points_at_const(Dwarf_Die pointer)
{
    return follow_type(&pointer, TRUE) && follow_type(&pointer, FALSE) &&
           pmon_dw.tag(&pointer) == DW_TAG_const_type;
}

static void write_parameters(Writer *writer, Dwarf_Die *function)
{
    const char *separator = "", *end = ")";
    g_string_append_c(writer->text, '(');
    Dwarf_Die child;
    PMON_FOR_EACH_CHILD (&child, function) {
        int tag = pmon_dw.tag(&child);
        if (tag != DW_TAG_formal_parameter && tag != DW_TAG_unspecified_parameters)
            continue;
        if (pmon_dw.hasattr(&child, DW_AT_artificial)) { /* this */
            end = points_at_const(child) ? ") const" : end;
            continue;
        }
        g_string_append(writer->text, separator);
        separator = ", ";
        if (tag == DW_TAG_formal_parameter)
            write_type_of(writer, child, TRUE);
        else
            g_string_append(writer->text, "...");
    }
    g_string_append(writer->text, end);
}

/* NULL for C's, where it is at most a label such as __GI_memcpy. */
static char *demangle_linkage_name(Dwarf_Die *die)
{
    const char *symbol = pmon_die_text(die, DW_AT_linkage_name);
    if (!symbol)
        symbol = pmon_die_text(die, DW_AT_MIPS_linkage_name);
    return symbol && pmon_is_mangled(symbol) &&
                   strnlen(symbol, PMON_MAX_SYMBOL_NAME_BYTES) < PMON_MAX_SYMBOL_NAME_BYTES
               ? pmon_demangle(symbol)
               : NULL;
}

static void write_scope_of(Writer *writer, Dwarf_Die die)
{
    for (Dwarf_Die parent; find_parent(writer->names, &die, &parent); die = parent) {
        int tag = pmon_dw.tag(&parent);
        if (tag == DW_TAG_namespace || tag == DW_TAG_subprogram || is_class(tag)) {
            write_name(writer, parent);
            g_string_append(writer->text, "::");
            return;
        }
    }
}

static void write_name(Writer *writer, Dwarf_Die die)
{
    int tag = pmon_dw.tag(&die);
    g_autofree char *symbol = tag == DW_TAG_subprogram ? demangle_linkage_name(&die) : NULL;
    if (symbol || !may_go_deeper(writer)) {
        g_string_append(writer->text, symbol ? symbol : "…");
        return;
    }
    pmon_die_follow(&die, DW_AT_signature);
    die = pmon_die_declaration(die);
    const char *name = pmon_dw.diename(&die);
    gsize start = writer->text->len;
    writer->depth++;
    write_scope_of(writer, die);
    gboolean is_c_function = writer->text->len == start && pmon_dw.hasattr(&die, DW_AT_external);
    g_string_append(writer->text, name                      ? name
                                  : tag == DW_TAG_namespace ? "(anonymous namespace)"
                                                            : "{unnamed type}");
    if (tag == DW_TAG_subprogram && writer->is_cpp && !is_c_function &&
        knows_types(writer->names, &die))
        write_parameters(writer, &die);
    writer->depth--;
}

/* The language is that of the declaration's unit, unless dwz has moved it to one without any. */
static gboolean is_cpp(Dwarf_Die *declaration, Dwarf_Die *call)
{
    Dwarf_Die unit;
    int language = pmon_dw.srclang(pmon_dw.diecu(declaration, &unit, NULL, NULL));
    if (language < 0)
        language = pmon_dw.srclang(pmon_dw.diecu(call, &unit, NULL, NULL));
    return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
           language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

static char *make_name(PmonDwarfNames *names, Dwarf_Die *call)
{
    char *symbol = demangle_linkage_name(call);
    if (symbol)
        return symbol;
    Dwarf_Die declaration = pmon_die_declaration(*call);
    if (!pmon_dw.diename(&declaration))
        return g_strdup(PMON_UNKNOWN_NAME);
    g_autoptr(GString) text = g_string_new(NULL);
    write_name(&(Writer){names, text, is_cpp(&declaration, call)}, declaration);
    for (guint i = 0; i < G_N_ELEMENTS(spellings); i++)
        g_string_replace(text, spellings[i][0], spellings[i][1], 0);
    return pmon_name_for_samples(text->str);
}

const char *pmon_dwarf_names_get(PmonDwarfNames *names, Dwarf_Die call)
{
    Dwarf_Die origin = call;
    pmon_die_follow(&origin, DW_AT_abstract_origin);
    char *name = g_hash_table_lookup(names->functions, origin.addr);
    if (!name)
        g_hash_table_insert(names->functions, origin.addr, name = make_name(names, &call));
    return name;
}
