#include "monitor/rig.h"

#include <time.h>

#define POLL_MS 10

static double rate_of(const struct perf_event_attr *attr, int cpu)
{
    if (attr->type == PERF_TYPE_HARDWARE && (guint32)attr->config == PERF_COUNT_HW_CPU_CYCLES)
        return 2e6;
    return 1e6 * (1 + MAX(cpu, 0));
}

static void call(const char *const *argv)
{
    int status = -1;
    g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, &status,
                 NULL);
    g_assert_cmpint(status, ==, 0);
}

static void frame_clear(gpointer frame)
{
    g_free((gpointer)((PmonFrame *)frame)->cells);
}

Rig *rig_new(const char *machine, FakeClockKind clock)
{
    Rig *rig = g_new0(Rig, 1);
    g_autofree char *tree = g_test_build_filename(G_TEST_BUILT, "machines", machine, NULL);
    rig->root = g_dir_make_tmp("pmon-rig-XXXXXX", NULL);
    call(SPECS("cp", "-rT", tree, rig->root));
    rig->kernel = fake_kernel_new(rig->root, clock);
    rig_allow_samples(rig, RIG_ALLOWANCE);
    fake_kernel_set_rates(rig->kernel, rate_of);
    rig->host = pmon_host_new(rig->root, fake_kernel_get(rig->kernel));
    rig->machine = pmon_machine_read(rig->host, NULL);
    rig->catalog = pmon_catalog_new(rig->machine, rig->root);
    rig->backends = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    rig->frames = g_array_new(FALSE, FALSE, sizeof(PmonFrame));
    g_array_set_clear_func(rig->frames, frame_clear);
    return rig;
}

void rig_free(Rig *rig)
{
    g_clear_pointer(&rig->monitor, pmon_monitor_free);
    g_array_unref(rig->frames);
    g_hash_table_unref(rig->backends);
    pmon_catalog_free(rig->catalog);
    pmon_machine_free(rig->machine);
    pmon_host_free(rig->host);
    fake_kernel_free(rig->kernel);
    call(SPECS("rm", "-r", rig->root));
    g_free(rig->root);
    g_free(rig);
}

static void keep_frame(const PmonFrame *frame, gpointer data)
{
    Rig *rig = data;
    g_assert_cmpint(frame->end_ns, >, frame->start_ns);
    if (rig->frames->len)
        g_assert_cmpint(frame->start_ns, ==, rig_frame(rig, -1)->end_ns);
    for (guint i = 0; i < frame->n_entities * frame->n_columns; i++)
        g_assert_true(!isfinite(frame->cells[i].value) == (frame->cells[i].verdict.reason != NULL));
    PmonFrame copy = *frame;
    copy.cells = g_memdup2(frame->cells, sizeof(PmonCell) * frame->n_entities * frame->n_columns);
    g_array_append_val(rig->frames, copy);
}

void rig_watch(Rig *rig, const char *cpus, PmonRequest request)
{
    g_autoptr(PmonCpus) watched = pmon_cpus_parse(cpus);
    g_clear_pointer(&rig->monitor, pmon_monitor_free);
    g_hash_table_remove_all(rig->backends);
    g_array_set_size(rig->frames, 0);
    request.target = (PmonTarget){watched ? PMON_TARGET_CPUS : PMON_TARGET_THREAD, watched};
    request.interval_ms = request.interval_ms ? request.interval_ms : PMON_DEFAULT_INTERVAL_MS;
    rig->monitor = pmon_monitor_new(rig->catalog, &request, keep_frame, rig);
}

void rig_stall(Rig *rig, guint duration_ms)
{
    /* The monitor has a thread for each CPU on which it ever had a stream. */
    const GPtrArray *streams = pmon_monitor_plan(rig->monitor)->streams;
    for (guint i = 0; i < streams->len; i++) {
        PmonAttachPoint at = ((PmonStream *)streams->pdata[i])->at;
        g_hash_table_add(rig->backends,
                         pmon_attach_key(at.kind == PMON_ATTACH_CPU ? at : PMON_AT_SYSTEM));
    }
    fake_kernel_advance(rig->kernel, duration_ms * PMON_NS_PER_MS,
                        g_hash_table_size(rig->backends));
}

void rig_run(Rig *rig, guint duration_ms)
{
    for (guint done_ms = 0; done_ms < duration_ms; done_ms += POLL_MS) {
        rig_stall(rig, MIN(POLL_MS, duration_ms - done_ms));
        pmon_monitor_poll(rig->monitor);
    }
}

void rig_write(const Rig *rig, const char *path, const char *text)
{
    g_autofree char *full = g_build_filename(rig->root, path, NULL);
    g_assert_true(
        g_file_set_contents_full(full, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0644, NULL));
}

void rig_allow_samples(Rig *rig, guint per_tick)
{
    struct timespec tick;
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    g_autofree char *rate =
        g_strdup_printf("%" G_GINT64_FORMAT, per_tick * PMON_NS_PER_S / tick.tv_nsec + 1);
    rig_write(rig, "proc/sys/kernel/perf_event_max_sample_rate", rate);
    fake_kernel_throttle_after(rig->kernel, per_tick);
}

void rig_set_online(Rig *rig, int cpu, gboolean is_online)
{
    g_autofree char *path = g_strdup_printf("sys/devices/system/cpu/cpu%d/online", cpu);
    rig_write(rig, path, is_online ? "1" : "0");
    fake_kernel_set_online(rig->kernel, cpu, is_online);
}

const PmonFrame *rig_frame(const Rig *rig, int index)
{
    guint position = index < 0 ? rig->frames->len + index : (guint)index;
    g_assert_cmpuint(position, <, rig->frames->len);
    return &g_array_index(rig->frames, PmonFrame, position);
}

PmonCell rig_last(const Rig *rig, guint entity, guint column)
{
    const PmonFrame *frame = rig_frame(rig, -1);
    g_assert_cmpuint(entity, <, frame->n_entities);
    return frame->cells[entity * frame->n_columns + column];
}

double rig_seconds(const PmonFrame *frame)
{
    return (double)(frame->end_ns - frame->start_ns) / PMON_NS_PER_S;
}

const char *rig_phases(const Rig *rig, guint column)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < rig->frames->len; i++) {
        PmonCell cell = rig_frame(rig, i)->cells[column];
        g_assert_true(!isnan(cell.value) == !cell.verdict.reason);
        const char *phase = isnan(cell.value) && cell.verdict.status == PMON_STATUS_OK
                                ? "gap"
                                : pmon_status_name(cell.verdict.status);
        if (!g_str_has_suffix(text->str, phase))
            g_string_append_printf(text, "%s%s", text->len ? " " : "", phase);
    }
    return g_intern_string(text->str);
}

double rig_assert_steady(const Rig *rig, guint column, double rate)
{
    double seconds = 0;
    for (guint i = 0; i < rig->frames->len; i++) {
        const PmonFrame *frame = rig_frame(rig, i);
        if (isnan(frame->cells[column].value))
            continue;
        assert_near(frame->cells[column].value, rate);
        seconds += rig_seconds(frame);
    }
    return seconds;
}
