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
    const char *end = bytes + size;
    for (const char *at = bytes; (at = memmem(at, end - at, WORDS, strlen(WORDS)));) {
        const char *digits = at += strlen(WORDS);
        int number = 0;
        for (; at < end && at < digits + MAX_DIGITS && g_ascii_isdigit(*at); at++)
            number = 10 * number + *at - '0';
        if (at > digits && at < end && *at == '\n')
            return number;
    }
    return -1;
}
