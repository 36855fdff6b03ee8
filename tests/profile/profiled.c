/* profiled STEP...: takes the steps in order. See run_step() for what they are. */
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/sched.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spin.h"

#define CANNOT_RUN 77

void *WORK(void *unused);
void method(void) __asm__("_ZN6shapes6Circle4drawEi");
void template_code(void);
extern char __start_template[], __stop_template[];

__attribute__((noinline)) void *WORK(void *unused)
{
    FOR_A_WHILE
        count(1);
    return NULL;
}

__attribute__((noinline)) void method(void)
{
    FOR_A_WHILE
        count(2);
}

/* Calls nothing and uses no global, so a copy runs anywhere. */
__attribute__((used, section("template"))) void template_code(void)
{
    count(3);
}

static void run_generated_code(const char *name)
{
    size_t size = (size_t)__stop_template - (size_t)__start_template;
    char *code = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(code, __start_template, size);
    __builtin___clear_cache(code, code + size);
    if (mprotect(code, size, PROT_READ | PROT_EXEC))
        exit(CANNOT_RUN);
    if (*name) {
        char path[64];
        snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
        int map = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, 0600);
        dprintf(map, "%lx %zx %s\n", (unsigned long)code, size, name);
        close(map);
    }
    FOR_A_WHILE ((void (*)(void))code)
        ();
}

static void read_zeros(void)
{
    static char block[1 << 20];
    int fd = open("/dev/zero", O_RDONLY);
    FOR_A_WHILE {
        if (read(fd, block, sizeof block) < 0)
            abort();
    }
    close(fd);
}

static void ask_the_time(void)
{
    struct timespec time;
    FOR_A_WHILE {
        for (int i = 0; i < 1000; i++)
            clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    }
}

/* Runs one child here, and then @program under the same process ID. */
static void reuse_pid(const char *program)
{
    pid_t pid = fork();
    if (pid == 0) {
        WORK(NULL);
        _exit(0);
    }
    waitpid(pid, NULL, 0);
    struct clone_args args = {.exit_signal = SIGCHLD, .set_tid = (size_t)&pid, .set_tid_size = 1};
    long again = syscall(SYS_clone3, &args, sizeof args);
    if (again < 0)
        exit(CANNOT_RUN);
    if (again == 0)
        execl(program, program, "work", NULL);
    waitpid(pid, NULL, 0);
}

static void wait_for_test(void)
{
    char byte;
    if (write(STDOUT_FILENO, "\n", 1) != 1 || read(STDIN_FILENO, &byte, 1) != 1)
        exit(1);
}

static char **run_step(char **args);

static void *run_steps(void *args)
{
    for (char **rest = args; *rest;)
        rest = run_step(rest);
    exit(0);
}

/* Returns the steps that remain. */
static char **run_step(char **args)
{
    const char *step = *args++;
    pthread_t thread;
    if (!strcmp(step, "wait")) {
        wait_for_test();
    } else if (!strcmp(step, "work")) {
        WORK(NULL);
    } else if (!strcmp(step, "method")) {
        method();
    } else if (!strcmp(step, "kernel")) {
        read_zeros();
    } else if (!strcmp(step, "vdso")) {
        ask_the_time();
    } else if (!strcmp(step, "jit")) {
        run_generated_code(*args++);
    } else if (!strcmp(step, "library")) {
        ((void (*)(void))dlsym(dlopen(*args++, RTLD_NOW), "library_work"))();
    } else if (!strcmp(step, "rename")) {
        prctl(PR_SET_NAME, *args++);
    } else if (!strcmp(step, "reuse")) {
        reuse_pid(*args++);
    } else if (!strcmp(step, "thread")) { /* the rest is for a new thread */
        pthread_create(&thread, NULL, run_steps, args);
        pthread_join(thread, NULL);
    } else if (!strcmp(step, "fork")) { /* the rest is for a child */
        if (fork() > 0)
            exit(wait(NULL) < 0);
    } else { /* a program, and its arguments */
        execv(step, args - 1);
        abort();
    }
    return args;
}

int main(int argc, char **argv)
{
    run_steps(argv + 1);
}
