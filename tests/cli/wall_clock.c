/* Preloaded: sets one process's wall clock back a day while the file $SET_BACK_IF exists. */
#include <stdint.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

int64_t g_get_real_time(void);

int64_t g_get_real_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const char *flag = getenv("SET_BACK_IF");
    if (flag && access(flag, F_OK) == 0)
        now.tv_sec -= 86400;
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}
