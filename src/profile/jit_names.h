/* What the runtimes write in their maps of generated code, as names for people. */
#pragma once

#include <glib.h>

/* All of its text is untrusted. */
typedef struct {
    char *name;   /* the same for each tier of one function */
    char *file;   /* or NULL */
    guint32 line; /* on which the function starts, or 0 */
} PmonJitFunction;

/* Knows the forms of Node, Python and Java. Any other @text is the name as it is. */
PmonJitFunction *pmon_jit_function_parse(const char *text);
void pmon_jit_function_free(PmonJitFunction *function);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonJitFunction, pmon_jit_function_free)
