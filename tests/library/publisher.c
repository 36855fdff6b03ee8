/* publisher PROGRAM [COMMAND]...: publishes the counter "requests" and the gauge "queue", and obeys
 * the commands, then those on standard input, where it answers each with a line.
 *
 *   add=N  set=N  threads=N (four threads add 1, N times each)  fork=N (a child adds N, and sets N)
 *   daemon (go on in a child)  close  crash  exit */
#include <errno.h>
#include <perfmonitor/publish.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static pmon_publisher *publisher;
static pmon_counter *requests;
static pmon_gauge *queue;

static void *add_ones(void *times)
{
    for (long i = 0; i < *(long *)times; i++)
        pmon_counter_add(requests, 1);
    return NULL;
}

static void run_threads(long times)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, add_ones, &times);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

static void run_child(long number)
{
    if (fork() == 0) {
        pmon_counter_add(requests, number);
        pmon_gauge_set(queue, number);
        _exit(0);
    }
    wait(NULL);
}

static int is(const char *command, const char *word)
{
    return !strncmp(command, word, strlen(word));
}

static void obey(const char *command)
{
    long number = strchr(command, '=') ? strtol(strchr(command, '=') + 1, NULL, 10) : 0;
    if (is(command, "add"))
        pmon_counter_add(requests, number);
    else if (is(command, "set"))
        pmon_gauge_set(queue, number);
    else if (is(command, "threads"))
        run_threads(number);
    else if (is(command, "fork"))
        run_child(number);
    else if (is(command, "crash"))
        raise(SIGKILL);
    else if (is(command, "close"))
        pmon_publisher_close(publisher);
    if (is(command, "close") || is(command, "exit") || (is(command, "daemon") && fork()))
        exit(0);
}

int main(int argc, char **argv)
{
    publisher = pmon_publisher_open(argv[1]);
    if (!publisher) {
        puts(strerrorname_np(errno));
        return 1;
    }
    requests = pmon_counter_declare(publisher, "requests", "req", "<b>Requests</b>\n& more");
    queue = pmon_gauge_declare(publisher, "queue", "jobs", "Jobs that wait");
    for (int i = 2; i < argc; i++)
        obey(argv[i]);
    for (char line[64]; puts("ready"), fflush(stdout), fgets(line, sizeof line, stdin);)
        obey(line);
    return 0;
}
