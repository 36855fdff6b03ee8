/* known_loop INSTRUCTIONS: runs that many instructions in a loop. Linked statically, it needs few
 * others. */
#include <stdlib.h>

int main(int argc, char **argv)
{
    long turns = argc == 2 ? strtol(argv[1], NULL, 10) / 2 : 0;
    if (turns <= 0)
        return 2;
#if defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(turns) : : "cc");
#elif defined(__x86_64__) || defined(__i386__)
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
#else
    return 77;
#endif
    return 0;
}
