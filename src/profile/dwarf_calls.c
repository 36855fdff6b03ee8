#include "profile/dwarf_calls.h"

#include "host/late.h"

PmonDwarfCalls pmon_dw;

gboolean pmon_dwarf_load(void)
{
    gboolean has_all = TRUE;
#define LOAD(name)                                                                                 \
    has_all &= (pmon_dw.name = pmon_late_function(PMON_LIBDW, "dwarf_" #name)) != NULL;
    PMON_DWARF_CALLS(LOAD)
    return has_all;
}

guint64 pmon_die_number(Dwarf_Die *die, guint attribute)
{
    Dwarf_Attribute found;
    Dwarf_Word number;
    return pmon_dw.formudata(pmon_dw.attr_integrate(die, attribute, &found), &number) ? 0 : number;
}

const char *pmon_die_text(Dwarf_Die *die, guint attribute)
{
    Dwarf_Attribute found;
    return pmon_dw.formstring(pmon_dw.attr_integrate(die, attribute, &found));
}

gboolean pmon_die_follow(Dwarf_Die *die, guint attribute)
{
    Dwarf_Attribute found;
    Dwarf_Die target;
    if (!pmon_dw.formref_die(pmon_dw.attr(die, attribute, &found), &target))
        return FALSE;
    *die = target;
    return TRUE;
}
