#include "dataset/call_sites.h"

#include "dataset/numbering.h"

#define KIND_BITS 3

struct PmonSiteMaker {
    PmonCallSites *made;
    const PmonSampleNames *names;
    PmonNumbering texts, functions, without_code;
    GPtrArray *text_copies;
    GArray *sites_without_code;
    GString *room_for_name;
};

static guint32 add_site(PmonSiteMaker *maker, PmonSite site)
{
    return g_array_append_val(maker->made->sites, site)->len - 1;
}

PmonSiteMaker *pmon_site_maker_new(PmonCallSites *sites, const PmonSampleNames *names)
{
    *sites = (PmonCallSites){
        .sites = g_array_new(FALSE, FALSE, sizeof(PmonSite)),
        .functions = g_ptr_array_new_with_free_func(g_free),
        .text = g_string_chunk_new(1 << 14),
    };
    PmonSiteMaker *maker = g_new(PmonSiteMaker, 1);
    *maker = (PmonSiteMaker){
        .made = sites,
        .names = names,
        .text_copies = g_ptr_array_new(),
        .sites_without_code = g_array_new(FALSE, TRUE, sizeof(guint32)),
        .room_for_name = g_string_new(NULL),
    };
    add_site(maker, (PmonSite){.function = PMON_NO_FUNCTION});
    return maker;
}

void pmon_site_maker_free(PmonSiteMaker *maker)
{
    pmon_numbering_clear(&maker->texts);
    pmon_numbering_clear(&maker->functions);
    pmon_numbering_clear(&maker->without_code);
    g_ptr_array_unref(maker->text_copies);
    g_array_unref(maker->sites_without_code);
    g_string_free(maker->room_for_name, TRUE);
    g_free(maker);
}

void pmon_call_sites_clear(PmonCallSites *sites)
{
    g_array_unref(sites->sites);
    g_ptr_array_unref(sites->functions);
    g_string_chunk_free(sites->text);
}

/* Texts are told apart by their addresses. */
static guint32 text_number(PmonSiteMaker *maker, const char *text)
{
    guint32 number;
    if (pmon_numbering_add(&maker->texts, (guintptr)text, &number))
        g_ptr_array_add(maker->text_copies,
                        text ? g_string_chunk_insert(maker->made->text, text) : NULL);
    return number;
}

static guint32 function_number(PmonSiteMaker *maker, const char *name, const char *module,
                               PmonFunctionKind kind)
{
    guint32 name_number = text_number(maker, name), module_number = text_number(maker, module);
    guint32 number;
    if (pmon_numbering_add(&maker->functions,
                           pmon_pair(name_number, module_number << KIND_BITS | kind), &number)) {
        PmonFunction function = {
            .name = maker->text_copies->pdata[name_number],
            .module = maker->text_copies->pdata[module_number],
            .kind = kind,
            .index = number,
        };
        g_ptr_array_add(maker->made->functions, g_memdup2(&function, sizeof function));
    }
    return number;
}

static PmonSite site_of(PmonSiteMaker *maker, const PmonLocation *location, guint index)
{
    const char *name = pmon_location_function(location, index, maker->room_for_name);
    if (name == maker->room_for_name->str)
        name = g_string_chunk_insert_const(maker->made->text, name);
    PmonFunctionKind kind =
        index + 1 < location->n_lines ? PMON_FUNCTION_INLINED : PMON_FUNCTION_CALLED;
    PmonSite site = {.function = function_number(maker, name, location->module, kind)};
    const PmonSourceLine *line = location->n_lines ? &location->lines[index] : NULL;
    if (line && line->file && line->number) {
        guint32 file = text_number(maker, line->file);
        site.file = maker->text_copies->pdata[file];
        site.line = line->number;
    }
    return site;
}

PmonSiteRun pmon_site_maker_add_location(PmonSiteMaker *maker, guint32 slot)
{
    const PmonLocation *location = pmon_sample_names_location(maker->names, slot);
    PmonSiteRun run = {.first = maker->made->sites->len, .count = MAX(location->n_lines, 1)};
    for (guint i = run.count; i--;)
        add_site(maker, site_of(maker, location, i));
    return run;
}

guint32 pmon_site_maker_without_code(PmonSiteMaker *maker, const char *name, PmonFunctionKind kind)
{
    guint32 function = function_number(maker, name, NULL, kind);
    guint32 *site =
        pmon_numbering_element(&maker->without_code, function, maker->sites_without_code);
    if (!*site)
        *site = add_site(maker, (PmonSite){.function = function});
    return *site;
}
