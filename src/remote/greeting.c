#include "remote/greeting.h"

#include "remote/protocol.h"

#define WORDS "\nPerfMonitor agent, protocol "
#define MAX_DIGITS 6

char *pmon_greeting_new(void)
{
    return g_strdup_printf(WORDS "%d\n", PMON_PROTOCOL);
}

int pmon_greeting_find(const char *bytes, gsize size)
{
    const char *words = memmem(bytes, size, WORDS, strlen(WORDS));
    if (!words)
        return -1;
    const char *digits = words + strlen(WORDS), *at = digits, *end = bytes + size;
    int number = 0;
    for (; at < end && at < digits + MAX_DIGITS && g_ascii_isdigit(*at); at++)
        number = 10 * number + *at - '0';
    return at > digits && at < end && *at == '\n' ? number : -1;
}
