#include "profile/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>
#include <string.h>

#include "profile/symbols.h"

/* Those of the C++ library's own demangler, which also refuses a symbol of over 1,024 bytes. */
#define CPP_OPTIONS (DMGL_PARAMS | DMGL_TYPES | DMGL_NO_RECURSE_LIMIT)

typedef int (*Decoder)(const char *symbol, int options, demangle_callbackref append, void *data);

typedef struct {
    GString *text;
    jmp_buf full;
} Output;

gboolean pmon_is_mangled(const char *symbol)
{
    /* Rust's paths start with one of these, and _Reader is a function of C. */
    return g_str_has_prefix(symbol, "_Z") ||
           (g_str_has_prefix(symbol, "_R") && symbol[2] && strchr("CIMNXY", symbol[2]));
}

/* A few hundred bytes of references can stand for terabytes of text. */
static void append(const char *piece, size_t length, void *data)
{
    Output *output = data;
    if (g_string_append_len(output->text, piece, length)->len > PMON_MAX_NAME_BYTES)
        longjmp(output->full, 1);
}

static gboolean decode(Decoder decoder, const char *symbol, int options, GString *text)
{
    Output output = {.text = g_string_truncate(text, 0)};
    if (setjmp(output.full))
        return TRUE;
    return decoder(symbol, options, append, &output);
}

char *pmon_demangle(const char *symbol)
{
    g_autofree char *bare = g_strndup(symbol, strcspn(symbol, "@"));
    g_autoptr(GString) text = g_string_new(NULL);
    /* Rust comes first, since its older names are also valid in C++. */
    if (!pmon_is_mangled(bare) || (!decode(rust_demangle_callback, bare, 0, text) &&
                                   !decode(cplus_demangle_v3_callback, bare, CPP_OPTIONS, text)))
        return pmon_name_for_samples(symbol);
    return pmon_name_for_samples(g_string_append(text, symbol + strlen(bare))->str);
}
