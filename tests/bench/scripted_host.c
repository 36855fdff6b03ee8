/* Linked into a copy of a front end, this gives the machine of its --sysroot a scripted kernel. */
#include "fakes/fake_kernel.h"
#include "host/host.h"

PmonHost *__real_pmon_host_new(const char *root, PmonKernel *kernel);
PmonHost *__wrap_pmon_host_new(const char *root, PmonKernel *kernel);

PmonHost *__wrap_pmon_host_new(const char *root, PmonKernel *kernel)
{
    /* One for all hosts, since each has a thread whose time would count as the program's. */
    static FakeKernel *fake;
    if (root && !kernel) {
        fake = fake ? fake : fake_kernel_new(root, FAKE_CLOCK_REAL);
        kernel = fake_kernel_get(fake);
    }
    return __real_pmon_host_new(root, kernel);
}
