/* The functions of libdw that read debug information, loaded late as host/late.h says. */
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <glib.h>

/* clang-format off */
#define PMON_DWARF_CALLS(X) \
    X(attr) X(attr_integrate) X(begin_elf) X(child) X(cu_info) X(diecu) X(diename) X(end) \
    X(filesrc) X(formref_die) X(formstring) X(formudata) X(get_units) X(getsrc_die) \
    X(getsrcfiles) X(hasattr) X(lineno) X(linesrc) X(ranges) X(setalt) X(siblingof) X(srclang) \
    X(tag)
/* clang-format on */

typedef struct {
#define DECLARE(name) typeof(dwarf_##name) *name; /* NOLINT(bugprone-macro-parentheses) */
    PMON_DWARF_CALLS(DECLARE)
#undef DECLARE
} PmonDwarfCalls;

extern PmonDwarfCalls pmon_dw;

/* Fills in pmon_dw. FALSE if the library is missing. */
gboolean pmon_dwarf_load(void);

/* These two also look where @die is declared. They give 0 and NULL for what it lacks. */
guint64 pmon_die_number(Dwarf_Die *die, guint attribute);
const char *pmon_die_text(Dwarf_Die *die, guint attribute);
/* Replaces @die by what its own @attribute refers to. FALSE if it has none. */
gboolean pmon_die_follow(Dwarf_Die *die, guint attribute);

#define PMON_FOR_EACH_CHILD(inner, parent)                                                         \
    for (int more_ = !pmon_dw.child(parent, inner); more_; more_ = !pmon_dw.siblingof(inner, inner))
