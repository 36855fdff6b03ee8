#include "made_up_samples.h"

#include "dataset/numbering.h"
#include "model/sample.h"

#define PLACES_IN_FUNCTION 12
#define MIN_DEPTH 22
#define MAX_DEPTH 38

typedef struct {
    guint n_stacks, n_functions;
    guint process_samples; /* after so many, a new process takes over */
    guint n_sleepers;      /* threads that only wait */
} Shape;

typedef struct {
    PmonCall call;
    guint depth;
} Link;

struct Program {
    Shape shape;
    GRand *random;
    GArray *links; /* numbered from 1 on */
    guint32 *stacks;
};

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

Program *program_new(const char *kind)
{
    const Shape compiler = {.n_stacks = 150000, .n_functions = 6000, .process_samples = 2000};
    const Shape server = {
        .n_stacks = 30000, .n_functions = 2000, .process_samples = HOUR, .n_sleepers = 200};
    Program *program = g_new(Program, 1);
    *program = (Program){
        .shape = g_str_equal(kind, "server") ? server : compiler,
        .random = g_rand_new_with_seed(1),
        .links = g_array_new(FALSE, TRUE, sizeof(Link)),
    };
    program->stacks = g_new(guint32, program->shape.n_stacks);
    make_stacks(program);
    return program;
}

void program_free(Program *program)
{
    g_rand_free(program->random);
    g_array_unref(program->links);
    g_free(program->stacks);
    g_free(program);
}

guint program_n_calls(const Program *program)
{
    return program->links->len;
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

void program_send(const Program *program, PmonSink *sink, gint64 first, gint64 end)
{
    const Shape *shape = &program->shape;
    g_autoptr(PmonSampleBatch) batch = pmon_sample_batch_new();
    g_autofree guint32 *call_of_link = g_new0(guint32, program->links->len);
    Delivery delivery = {.batch = batch, .call_of_link = call_of_link};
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
    pmon_sink_samples(sink, batch);
    pmon_numbering_clear(&delivery.locations);
}
