/* Libraries that are loaded when first needed. libpfm4, libdw, liblzma and libmicrohttpd would add
 * much to the time of `pmon stat -- true`, and most runs use none of them. */
#pragma once

#include <dlfcn.h>

#define PMON_LIBDW "libdw.so.1"

/* NULL if the library or the function is missing. The library stays loaded. */
static inline void *pmon_late_function(const char *soname, const char *name)
{
    void *library = dlopen(soname, RTLD_LAZY | RTLD_LOCAL);
    return library ? dlsym(library, name) : NULL;
}
