/* sample_cost compiler|server: what storing, ranking and drawing made-up samples costs, as JSON. */
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>

#include "chart/flame_paint.h"
#include "dataset/ranking.h"
#include "made_up_samples.h"

#define BATCH (10 * HERTZ)

static const PmonFlameArea AREA = {.width = 1920, .height = 480, .row_height = 20, .text_size = 13};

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

static void draw(PmonFlame *flame, cairo_t *cr)
{
    pmon_flame_draw(flame, cr, &AREA, &(PmonStyle){0});
    cairo_surface_flush(cairo_get_target(cr));
}

/* A window that is open has its fonts and its pixels already. */
static cairo_t *open_canvas(void)
{
    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, AREA.width, AREA.height);
    cairo_t *cr = cairo_create(surface);
    cairo_surface_destroy(surface);
    cairo_paint(cr);
    g_autoptr(PangoLayout) layout =
        pmon_style_layout(&(PmonStyle){0}, cr, "Page faults", AREA.text_size, FALSE);
    pango_cairo_show_layout(cr, layout);
    return cr;
}

static void time_ranking(PmonSamples *samples, guint n_samples)
{
    cairo_t *cr = open_canvas();
    PmonFlame *flame = pmon_flame_new();
    double start = cpu_seconds();
    g_autoptr(PmonRanking) ranking =
        pmon_samples_query(samples, &(PmonSampleQuery){.from_ns = 1, .to_ns = PMON_SAMPLES_END});
    double ranked = cpu_seconds();
    pmon_flame_set_ranking(flame, ranking);
    draw(flame, cr);
    double drawn = cpu_seconds();
    pmon_flame_set_inverted(flame, TRUE);
    draw(flame, cr);
    if (ranking->samples != n_samples || ranking->incomplete)
        g_error("Not all samples were kept.");
    printf("\"rank_ms\": %f, \"flame_ms\": %f, \"invert_ms\": %f, ", 1e3 * (ranked - start),
           1e3 * (drawn - start), 1e3 * (cpu_seconds() - drawn));
    pmon_flame_free(flame);
    cairo_destroy(cr);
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
