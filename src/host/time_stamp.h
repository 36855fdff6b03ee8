/* x86's time-stamp counter. */
#pragma once

/* Its rate, which the first call measures for 2 ms: no file of the kernel's tells it, and cpuid
 * does not in most virtual machines. NAN on other processors. */
double pmon_time_stamp_hertz(void);
