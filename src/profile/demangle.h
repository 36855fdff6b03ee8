/* The names that C++ and Rust give to symbols, as their programmers would write them. */
#pragma once

#include <glib.h>

gboolean pmon_is_mangled(const char *symbol);

/* Printable, of limited length, and without a compiler's hashes. A symbol that cannot be decoded
 * stays as it is. A made-up one can take years, so this is for the namer's child alone. */
char *pmon_demangle(const char *symbol);
