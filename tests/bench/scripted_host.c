/* Linked into a copy of a front end, this gives the machine of its --sysroot a scripted kernel. */
#include "fakes/fake_kernel.h"
#include "host/host.h"

PmonHost *__real_pmon_host_new(const char *root, PmonKernel *kernel);
PmonHost *__wrap_pmon_host_new(const char *root, PmonKernel *kernel);

PmonHost *__wrap_pmon_host_new(const char *root, PmonKernel *kernel)
{
    if (root && !kernel)
        kernel = fake_kernel_get(fake_kernel_new(root, FAKE_CLOCK_REAL));
    return __real_pmon_host_new(root, kernel);
}
