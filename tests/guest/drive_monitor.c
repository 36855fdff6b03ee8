/* drive_monitor STEP...: uses the monitor on core 0 as the window does, all in one process.
 *
 *   watch NAME SPEC...   replaces the request, and records into NAME.jsonl
 *   frames COUNT         runs the main loop for that many frames
 *   pause                frees the monitor
 *   run SCRIPT           waits for a shell script
 */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "monitor/monitor.h"
#include "recording/writer.h"

#define INTERVAL_MS 100

typedef struct {
    PmonCatalog *catalog;
    PmonMonitor *monitor;
    PmonWriter *writer;
    int fd;
    gint64 frames_left;
} Driver;

static void on_frame(const PmonFrame *frame, gpointer data)
{
    Driver *driver = data;
    pmon_sink_frame(pmon_writer_sink(driver->writer), frame);
    g_assert_true(pmon_sink_flush(pmon_writer_sink(driver->writer), TRUE, NULL));
    driver->frames_left--;
}

static void release(Driver *driver)
{
    if (driver->writer)
        close(driver->fd);
    g_clear_pointer(&driver->writer, pmon_writer_free);
    g_clear_pointer(&driver->monitor, pmon_monitor_free);
}

static void watch(Driver *driver, const char *name, char **specs)
{
    const PmonMachine *machine = pmon_catalog_machine(driver->catalog);
    PmonCpus *cpus = pmon_core_among(machine->cores, 0, NULL)->cpus;
    PmonRequest request = {
        (const char **)specs, {PMON_TARGET_CPUS, cpus}, .interval_ms = INTERVAL_MS};
    release(driver);
    driver->monitor = pmon_monitor_new(driver->catalog, &request, on_frame, driver);
    g_autofree char *path = g_strconcat(name, ".jsonl", NULL);
    driver->fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
    driver->writer = pmon_writer_new(driver->fd, path, PMON_FORMAT_JSONL);
    pmon_sink_schema(pmon_writer_sink(driver->writer), pmon_monitor_schema(driver->monitor));
    pmon_monitor_attach(driver->monitor, NULL);
}

static void take_step(Driver *driver, const char *step)
{
    g_auto(GStrv) words = g_strsplit(step, " ", -1);
    if (g_str_equal(words[0], "watch")) {
        watch(driver, words[1], words + 2);
    } else if (g_str_equal(words[0], "frames")) {
        for (driver->frames_left = g_ascii_strtoll(words[1], NULL, 10); driver->frames_left > 0;)
            g_main_context_iteration(NULL, TRUE);
    } else if (g_str_equal(words[0], "pause")) {
        release(driver);
    } else {
        g_assert_cmpstr(words[0], ==, "run");
        int status = -1;
        g_spawn_sync(NULL, (char **)(const char *[]){"/bin/sh", "-c", step + strlen("run"), NULL},
                     NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL, NULL, &status, NULL);
        g_assert_cmpint(status, ==, 0);
    }
}

int main(int argc, char **argv)
{
    g_autoptr(PmonHost) host = pmon_host_new(NULL, NULL);
    g_autoptr(PmonMachine) machine = pmon_machine_read(host, NULL);
    g_autoptr(PmonCatalog) catalog = pmon_catalog_new(machine, NULL);
    Driver driver = {catalog};
    for (int i = 1; i < argc; i++)
        take_step(&driver, argv[i]);
    release(&driver);
    return 0;
}
