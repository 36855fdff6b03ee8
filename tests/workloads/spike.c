/* spike PAGES: for each line of its input, causes exactly PAGES page faults in one function, and
 * then answers with a line. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

__attribute__((noinline)) static void cause_spike(volatile char *memory, size_t size,
                                                  size_t page_size)
{
    for (size_t offset = 0; offset < size; offset += page_size)
        memory[offset] = 1;
}

int main(int argc, char **argv)
{
    size_t page_size = sysconf(_SC_PAGESIZE);
    size_t size = argc == 2 ? strtoul(argv[1], NULL, 10) * page_size : 0;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return EXIT_FAILURE;
    madvise(memory, size, MADV_NOHUGEPAGE);
    setvbuf(stdout, NULL, _IOLBF, 0);
    puts("ready");
    for (char line[16]; fgets(line, sizeof line, stdin);) {
        cause_spike(memory, size, page_size);
        madvise(memory, size, MADV_DONTNEED);
        puts("done");
    }
    return EXIT_SUCCESS;
}
