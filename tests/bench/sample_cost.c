/* sample_cost compiler|server: what storing and ranking made-up samples costs, as JSON. */
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>

#include "dataset/numbering.h"
#include "dataset/ranking.h"
#include "model/request.h"

#define HERTZ 997
#define PERIOD_NS (PMON_NS_PER_S / HERTZ)
#define HOUR (3600 * HERTZ)
#define BATCH (10 * HERTZ)
#define PLACES_IN_FUNCTION 12
#define MIN_DEPTH 22
#define MAX_DEPTH 38
#define PIXELS 1920

typedef struct {
    guint n_samples, n_stacks, n_functions;
    guint process_samples; /* after so many, a new process takes over */
    guint n_sleepers;      /* threads that only wait */
} Shape;

typedef struct {
    PmonCall call;
    guint depth;
} Link;

typedef struct {
    Shape shape;
    GRand *random;
    GArray *links; /* numbered from 1 on */
    guint32 *stacks;
} Program;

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

/* Low numbers come more often, as a program has its hot parts. */
static guint pick(const Program *program, guint count)
{
    double part = g_rand_double(program->random);
    return (guint)(part * part * count);
}

static Link link_at(const Program *program, guint32 number)
{
    return g_array_index(program->links, Link, number);
}

/* Each stack shares all but its last few calls with an earlier one. */
static void make_stacks(Program *program)
{
    g_array_set_size(program->links, 1);
    for (guint i = 0; i < program->shape.n_stacks; i++) {
        guint32 link = i ? program->stacks[pick(program, i)] : PMON_NO_CALL;
        guint depth = g_rand_int_range(program->random, MIN_DEPTH, MAX_DEPTH + 1);
        for (guint tries = 0; i && tries < 8 && link_at(program, link).depth < depth; tries++)
            link = program->stacks[pick(program, i)];
        for (guint kept = depth - g_rand_int_range(program->random, 1, 7);
             link_at(program, link).depth > kept;)
            link = link_at(program, link).call.caller;
        while (link_at(program, link).depth < depth) {
            guint32 location = 1 + pick(program, program->shape.n_functions * PLACES_IN_FUNCTION);
            Link next = {{.caller = link, .location = location}, link_at(program, link).depth + 1};
            link = g_array_append_val(program->links, next)->len - 1;
        }
        program->stacks[i] = link;
    }
}

/* Every fourth is in a function that was inlined. */
static void define_location(PmonSampleBatch *batch, PmonNumbering *defined, guint32 id)
{
    guint32 number, function = id / PLACES_IN_FUNCTION;
    if (!pmon_numbering_add(defined, id, &number))
        return;
    char name[64], inlined[32], file[32];
    g_snprintf(name, sizeof name, "function_%u(tree_node*, gimple*, bool)", function);
    g_snprintf(inlined, sizeof inlined, "helper_%u", id % 1000);
    g_snprintf(file, sizeof file, "../../src/file_%u.cc", function / 20);
    const PmonSourceLine lines[] = {{inlined, "helpers.h", 1 + id % 1000}, {NULL, file, id}};
    pmon_sample_batch_define_location(batch, (PmonLocation){.id = id,
                                                            .offset = id,
                                                            .module = "program",
                                                            .function = name,
                                                            .lines = id % 4 ? lines + 1 : lines,
                                                            .n_lines = id % 4 ? 1 : 2});
}

typedef struct {
    PmonSampleBatch *batch;
    PmonNumbering locations;
    guint32 *call_of_link;
} Delivery;

/* NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it */
static guint32 define_calls(const Program *program, Delivery *delivery, guint32 link)
{
    if (link && !delivery->call_of_link[link]) {
        PmonCall call = link_at(program, link).call;
        call.caller = define_calls(program, delivery, call.caller);
        define_location(delivery->batch, &delivery->locations, call.location);
        delivery->call_of_link[link] = g_array_append_val(delivery->batch->calls, call)->len;
    }
    return delivery->call_of_link[link];
}

static void add_sample(const Program *program, Delivery *delivery, PmonSample sample, guint32 stack)
{
    GArray *threads = delivery->batch->threads;
    PmonSampledThread thread = {.id = sample.thread,
                                .run = sample.thread,
                                .pid = sample.thread,
                                .tid = sample.thread,
                                .program = "program"};
    if (!threads->len ||
        g_array_index(threads, PmonSampledThread, threads->len - 1).id != thread.id)
        pmon_sample_batch_define_thread(delivery->batch, thread);
    PmonCall innermost = link_at(program, stack).call;
    sample.callers = define_calls(program, delivery, innermost.caller);
    sample.location = innermost.location;
    define_location(delivery->batch, &delivery->locations, sample.location);
    g_array_append_val(delivery->batch->samples, sample);
}

/* Each sleeper sends a piece of its wait every second. */
static void add_waits(const Program *program, Delivery *delivery, gint64 seconds)
{
    for (guint i = 0; i < program->shape.n_sleepers; i++) {
        PmonSample piece = {.time_ns = 1 + seconds * HERTZ * PERIOD_NS,
                            .thread = 1 + i,
                            .weight = HERTZ * PERIOD_NS,
                            .count = seconds == 1,
                            .state = PMON_BLOCKED};
        add_sample(program, delivery, piece, program->stacks[i % 8]);
    }
}

static void add_batch(const Program *program, PmonSamples *samples, gint64 first)
{
    const Shape *shape = &program->shape;
    g_autoptr(PmonSampleBatch) batch = pmon_sample_batch_new();
    g_autofree guint32 *call_of_link = g_new0(guint32, program->links->len);
    Delivery delivery = {.batch = batch, .call_of_link = call_of_link};
    gint64 end = MIN(first + BATCH, shape->n_samples);
    batch->sampling = (PmonSampling){
        .started_ns = 1, .by_cpu_time = TRUE, .stacks = PMON_STACKS_UNWOUND, .has_waits = TRUE};
    batch->from_ns = 1 + first * PERIOD_NS;
    PmonSampledSpan span = {.from_ns = 1, .to_ns = 1 + end * PERIOD_NS, .by_cpu_time = TRUE};
    g_array_append_val(batch->spans, span);
    for (gint64 i = first; i < end; i++) {
        PmonSample sample = {.time_ns = 1 + i * PERIOD_NS,
                             .thread = 1 + shape->n_sleepers + i / shape->process_samples,
                             .weight = PERIOD_NS,
                             .count = 1,
                             .by_cpu_time = TRUE};
        add_sample(program, &delivery, sample, program->stacks[pick(program, shape->n_stacks)]);
        if ((i + 1) % HERTZ == 0)
            add_waits(program, &delivery, (i + 1) / HERTZ);
    }
    pmon_samples_add(samples, batch);
    pmon_numbering_clear(&delivery.locations);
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
    const Shape compiler = {
        .n_samples = 1000000, .n_stacks = 150000, .n_functions = 6000, .process_samples = 2000};
    const Shape server = {.n_samples = HOUR,
                          .n_stacks = 30000,
                          .n_functions = 2000,
                          .process_samples = HOUR,
                          .n_sleepers = 200};
    Program program = {
        .shape = argc > 1 && g_str_equal(argv[1], "server") ? server : compiler,
        .random = g_rand_new_with_seed(1),
        .links = g_array_new(FALSE, TRUE, sizeof(Link)),
    };
    g_autofree guint32 *stacks = program.stacks = g_new(guint32, program.shape.n_stacks);
    make_stacks(&program);

    double before = peak_megabytes();
    g_autoptr(PmonSamples) samples = pmon_samples_new();
    for (guint first = 0; first < program.shape.n_samples; first += BATCH)
        add_batch(&program, samples, first);
    printf("{\"calls\": %u, \"MB\": %f, ", program.links->len, peak_megabytes() - before);
    time_ranking(samples, program.shape.n_samples);
    printf("\"intake_s\": %f}\n", time_intake(samples));
    return 0;
}
