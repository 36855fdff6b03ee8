#include "model/descriptor.h"

#include <errno.h>
#include <unistd.h>

int pmon_write_all(int fd, const char *bytes, gsize size)
{
    for (gsize done = 0; done < size;) {
        gssize written = write(fd, bytes + done, size - done);
        if (written >= 0)
            done += written;
        else if (errno == EAGAIN)
            g_poll(&(GPollFD){.fd = fd, .events = G_IO_OUT}, 1, -1);
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}
