/* sample_cost compiler|server: what storing and ranking made-up samples costs, as JSON. */
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>

#include "dataset/ranking.h"
#include "made_up_samples.h"

#define BATCH (10 * HERTZ)
#define PIXELS 1920

static double cpu_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double peak_megabytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss * 1024 / 1e6;
}

/* As a flame graph walks them. */
static guint count_frames(const PmonRanking *ranking, gboolean inverted)
{
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    g_ptr_array_add(nodes, (gpointer)pmon_call_graph_root(ranking->graph, inverted));
    for (guint i = 0; i < nodes->len; i++) {
        for (guint c = 0; c < pmon_call_node_n_children(nodes->pdata[i]); c++) {
            const PmonCallNode *child = pmon_call_node_child(nodes->pdata[i], c);
            if (child->amount.weight * PIXELS >= ranking->weight)
                g_ptr_array_add(nodes, (gpointer)child);
        }
    }
    return nodes->len;
}

static void time_ranking(PmonSamples *samples, guint n_samples)
{
    double start = cpu_seconds();
    g_autoptr(PmonRanking) ranking =
        pmon_samples_query(samples, &(PmonSampleQuery){.from_ns = 1, .to_ns = PMON_SAMPLES_END});
    guint n_frames = count_frames(ranking, FALSE);
    double ranked = cpu_seconds();
    count_frames(ranking, TRUE);
    if (ranking->samples != n_samples || ranking->incomplete)
        g_error("Not all samples were kept.");
    printf("\"frames\": %u, \"flame_ms\": %f, \"invert_ms\": %f, ", n_frames,
           1e3 * (ranked - start), 1e3 * (cpu_seconds() - ranked));
}

typedef struct {
    PmonSink sink;
    PmonSamples *samples;
    double seconds;
} Intake;

static void take_batch(PmonSink *sink, const PmonSampleBatch *batch)
{
    Intake *intake = (Intake *)sink;
    if (batch->losses->len)
        g_error("Not all samples kept their times.");
    double start = cpu_seconds();
    pmon_samples_add(intake->samples, batch);
    intake->seconds += cpu_seconds() - start;
}

static double time_intake(PmonSamples *samples)
{
    static const PmonSinkOps ops = {.samples = take_batch};
    g_autoptr(PmonSamples) copy = pmon_samples_new_within(PMON_FILE_SAMPLE_LIMITS);
    Intake intake = {.sink = {&ops}, .samples = copy};
    pmon_samples_replay(samples, PMON_SAMPLES_START, PMON_SAMPLES_END, &intake.sink, NULL);
    return intake.seconds;
}

int main(int argc, char **argv)
{
    g_autoptr(Program) program = program_new(argc > 1 ? argv[1] : "compiler");
    guint n_samples = argc > 1 && g_str_equal(argv[1], "server") ? HOUR : 1000000;
    g_autoptr(PmonSamples) samples = pmon_samples_new();
    for (guint first = 0; first < n_samples; first += BATCH)
        program_send(program, pmon_samples_sink(samples), first, MIN(first + BATCH, n_samples));
    printf("{\"calls\": %u, \"MB\": %f, ", program_n_calls(program), peak_megabytes());
    time_ranking(samples, n_samples);
    printf("\"intake_s\": %f}\n", time_intake(samples));
    return 0;
}
