/* Apart, so that the library links nothing that prints. */
#include <stdio.h>

#include "model/printable.h"

void pmon_say(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = pmon_printable_vprintf(format, args);
    va_end(args);
    fprintf(stderr, "%s: %s\n", g_get_prgname(), message);
}
