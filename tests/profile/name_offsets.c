/* name_offsets FILE: names the offsets on each line of its input as the profiler would. It prints
 * for each its function and then the function, file and number of each line, all between tabs; then
 * the notes, each after a "!"; and then an empty line. */
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "profile/modules.h"

static void print_location(const PmonLocation *location)
{
    printf("=%s", location->function ? location->function : "");
    for (guint i = 0; i < location->n_lines; i++) {
        const PmonSourceLine *line = &location->lines[i];
        printf("\t%s\t%s\t%u", line->function ? line->function : "", line->file ? line->file : "",
               line->number);
    }
    printf("\n");
}

static void print_notes(PmonOutbox *outbox)
{
    g_autoptr(PmonSampleBatch) batch = pmon_outbox_take(outbox, &(gint64){0});
    for (guint i = 0; i < batch->losses->len; i++)
        printf("!%s\n", pmon_reason_text(g_array_index(batch->losses, PmonSampleLoss, i).reason));
}

int main(int argc, char **argv)
{
    struct stat status;
    g_assert_no_errno(stat(argv[1], &status));
    PmonMapping mapping = {
        .device = status.st_dev, .inode = status.st_ino, .wall_us = G_MAXINT64, .path = argv[1]};
    int wake = eventfd(0, EFD_CLOEXEC);
    PmonLoader *loader = pmon_loader_new(NULL, NULL, wake, &(PmonVerdict){0});
    PmonOutbox *outbox = pmon_outbox_new(1, PMON_MAX_OUTBOX_ENTRIES);
    PmonModules *modules = pmon_modules_new(loader, outbox);
    PmonModule *module = pmon_modules_for_mapping(modules, getpid(), &mapping);

    g_autofree char *line = NULL;
    for (size_t room = 0; getline(&line, &room, stdin) > 0;) {
        g_autoptr(GPtrArray) locations = g_ptr_array_new();
        for (char *at = line; *at != '\n';)
            g_ptr_array_add(locations,
                            &pmon_module_locate(module, g_ascii_strtoull(at, &at, 10))->value);
        guint64 requests = pmon_modules_requests(modules);
        while (pmon_modules_apply_symbols(modules) < requests)
            eventfd_read(wake, &(eventfd_t){0});
        for (guint i = 0; i < locations->len; i++)
            print_location(locations->pdata[i]);
        print_notes(outbox);
        printf("\n");
        fflush(stdout);
    }
    pmon_module_unref(module);
    pmon_modules_free(modules);
    pmon_loader_free(loader);
    pmon_outbox_free(outbox);
    return 0;
}
