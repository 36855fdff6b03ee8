/* touch_pages PAGES [THREADS [CHILDREN]]: the main thread, each further thread and each child
 * process causes exactly PAGES page faults beyond its start-up. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define BATCH_PAGES 4096

static void *touch(void *pages)
{
    size_t page_size = sysconf(_SC_PAGESIZE);
    for (long left = *(long *)pages; left > 0; left -= BATCH_PAGES) {
        size_t size = (left < BATCH_PAGES ? left : BATCH_PAGES) * page_size;
        char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED)
            abort();
        madvise(memory, size, MADV_NOHUGEPAGE);
        for (size_t offset = 0; offset < size; offset += page_size)
            ((volatile char *)memory)[offset] = 1;
        munmap(memory, size);
    }
    return NULL;
}

static long argument(int argc, char **argv, int index)
{
    return index < argc ? strtol(argv[index], NULL, 10) : 0;
}

int main(int argc, char **argv)
{
    long pages = argument(argc, argv, 1);
    for (long i = 0; i < argument(argc, argv, 3); i++) {
        if (fork() == 0) {
            touch(&pages);
            _exit(0);
        }
    }
    for (long i = 0; i < argument(argc, argv, 2); i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, touch, &pages);
        pthread_join(thread, NULL);
    }
    touch(&pages);
    while (wait(NULL) > 0)
        continue;
    return 0;
}
