/* The functions and lines of a store's locations, copied for a ranking as they are needed. */
#pragma once

#include "dataset/function.h"
#include "dataset/sample_names.h"

#define PMON_NO_FUNCTION G_MAXUINT32

/* A function at one address. Several sites can be on one line. */
typedef struct {
    const char *file; /* NULL where the line is not known; equal ones have one address */
    guint32 line, function;
} PmonSite;

typedef struct {
    GArray *sites;        /* the first has PMON_NO_FUNCTION */
    GPtrArray *functions; /* of PmonFunction, whose amounts are still zero */
    GStringChunk *text;
} PmonCallSites;

void pmon_call_sites_clear(PmonCallSites *sites);

static inline const PmonSite *pmon_site_at(const PmonCallSites *sites, guint32 site)
{
    return &g_array_index(sites->sites, PmonSite, site);
}

static inline PmonFunction *pmon_site_function(const PmonCallSites *sites, guint32 site)
{
    return sites->functions->pdata[pmon_site_at(sites, site)->function];
}

/* The sites of one location: that of its symbol, and then those inlined into it. */
typedef struct {
    guint32 first, count;
} PmonSiteRun;

typedef struct PmonSiteMaker PmonSiteMaker;

/* Fills in @sites. @names must stand still until the maker is freed. */
PmonSiteMaker *pmon_site_maker_new(PmonCallSites *sites, const PmonSampleNames *names);
void pmon_site_maker_free(PmonSiteMaker *maker);
/* Each call makes new sites. */
PmonSiteRun pmon_site_maker_add_location(PmonSiteMaker *maker, guint32 slot);
/* The one site of a function that stands for no code. Its @name is told apart by its address. */
guint32 pmon_site_maker_without_code(PmonSiteMaker *maker, const char *name, PmonFunctionKind kind);
