#include "sample_rig.h"

#include "model/printable.h"

#define N_THREADS 5
#define N_LOCATIONS 40
#define pick(dice, choices) (choices)[g_rand_int_range(dice, 0, G_N_ELEMENTS(choices))]

static const char *invent_name(GRand *dice)
{
    static const char *const names[] = {
        "main", "", "std::vector<int, A>::at(long) const", "größe", "a;b \"c\"", "x.c", "libc.so.6",
    };
    return pick(dice, names);
}

static const char *maybe_name(GRand *dice)
{
    return g_rand_int_range(dice, 0, 4) ? invent_name(dice) : NULL;
}

static PmonVerdict invent_verdict(GRand *dice)
{
    const PmonVerdict verdicts[] = {
        PMON_VERDICT_OK,
        pmon_verdict(PMON_REASON_STACKS_LOCKED),
        pmon_verdict(PMON_REASON_SAMPLES_SLOWED, "500", ""),
        pmon_verdict_within(PMON_REASON_SAMPLES_BY_CPU_TIME, NULL,
                            pmon_verdict(PMON_REASON_COUNTERS_TAKEN)),
        {.status = PMON_STATUS_OFFLINE,
         .is_exhausted = TRUE,
         .reason = pmon_reason_restore("future", (const char *[]){"1", "2", "3", "4", NULL}, NULL,
                                       "Of the future.")},
    };
    return pick(dice, verdicts);
}

static guint64 invent_number(GRand *dice, int bits)
{
    guint64 number = (guint64)g_rand_int(dice) << 32 | g_rand_int(dice);
    return number >> (64 - g_rand_int_range(dice, 1, bits + 1));
}

static void invent_names(GRand *dice, PmonSampleBatch *batch)
{
    for (guint32 id = 0; id < N_THREADS; id++)
        pmon_sample_batch_define_thread(batch, (PmonSampledThread){
                                                   .id = id * 1000,
                                                   .run = id / 2,
                                                   .pid = (pid_t)id - 1,
                                                   .tid = (pid_t)invent_number(dice, 31),
                                                   .program = invent_name(dice),
                                                   .name = invent_name(dice),
                                                   .advice = invent_verdict(dice).reason,
                                               });
    for (guint i = 0; i < N_LOCATIONS + 5; i++) {
        guint32 id = 1 + i % N_LOCATIONS;
        g_autoptr(GRand) same = g_rand_new_with_seed(id);
        GRand *own = g_rand_int_range(dice, 0, 5) ? same : dice;
        PmonSourceLine lines[PMON_MAX_LINES];
        guint n_lines = id == 1 ? PMON_MAX_LINES : g_rand_int_range(own, 0, 4);
        for (guint line = 0; line < n_lines; line++)
            lines[line] = (PmonSourceLine){.function = line + 1 < n_lines ? invent_name(own) : NULL,
                                           .file = maybe_name(own),
                                           .number = invent_number(own, 32)};
        pmon_sample_batch_define_location(batch, (PmonLocation){.id = id,
                                                                .offset = invent_number(own, 64),
                                                                .module = invent_name(own),
                                                                .function = maybe_name(own),
                                                                .lines = lines,
                                                                .n_lines = n_lines});
    }
}

static PmonSample invent_sample(GRand *dice, PmonSampleBatch *batch, gint64 from_ns, gint64 to_ns)
{
    const double weights[] = {1003009, 1003009, 0, g_rand_double_range(dice, 0, 1000),
                              (double)invent_number(dice, 20)};
    PmonSample sample = {
        .time_ns = to_ns - (gint64)(g_rand_double(dice) * (double)(to_ns - from_ns) / 2),
        .thread = g_rand_int_range(dice, 0, N_THREADS) * 1000,
        .location = g_rand_int_range(dice, 0, N_LOCATIONS + 1),
        .weight = pick(dice, weights),
        .count = g_rand_boolean(dice) ? 1 : invent_number(dice, 56),
        .state = g_rand_int_range(dice, 0, PMON_PREEMPTED + 1),
        .stack_end = g_rand_int_range(dice, 0, PMON_N_STACK_ENDS),
    };
    sample.by_cpu_time = sample.state == PMON_RUNNING && g_rand_boolean(dice);
    guint depth =
        g_rand_int_range(dice, 0, 500) ? g_rand_int_range(dice, 0, 6) : PMON_MAX_STACK_DEPTH - 1;
    while (depth--)
        sample.callers = pmon_sample_batch_define_call(
            batch, (PmonCall){.caller = sample.callers, .location = g_rand_int_range(dice, 0, 4)});
    return sample;
}

PmonSampleBatch *invent_batch(GRand *dice, gint64 started_ns, gint64 from_ns, gint64 to_ns)
{
    PmonSampleBatch *batch = pmon_sample_batch_new();
    batch->from_ns = from_ns;
    batch->sampling = (PmonSampling){
        .started_ns = started_ns,
        .event = g_intern_string(maybe_name(dice)),
        .hertz = invent_number(dice, 31),
        .paused = g_rand_boolean(dice),
        .by_cpu_time = g_rand_boolean(dice),
        .user_only = g_rand_boolean(dice),
        .has_waits = g_rand_boolean(dice),
        .fallback = invent_verdict(dice).reason,
        .slowed = invent_verdict(dice).reason,
        .imprecise = invent_verdict(dice).reason,
        .stacks = g_rand_int_range(dice, 0, PMON_STACKS_UNWOUND + 1),
        .verdict = invent_verdict(dice),
        .no_stacks = invent_verdict(dice),
        .no_waits = invent_verdict(dice),
        .no_wait_stacks = invent_verdict(dice),
    };
    PmonSampledSpan span = {g_rand_boolean(dice) ? started_ns : from_ns, to_ns,
                            g_rand_boolean(dice), g_rand_boolean(dice)};
    g_array_append_val(batch->spans, span);
    PmonSampleLoss loss = {from_ns,
                           to_ns,
                           invent_number(dice, 56),
                           invent_verdict(dice).reason,
                           g_rand_boolean(dice),
                           g_rand_boolean(dice)};
    if (loss.reason)
        g_array_append_val(batch->losses, loss);
    invent_names(dice, batch);
    for (guint count = g_rand_int_range(dice, 0, 40); count > 0; count--) {
        PmonSample sample = invent_sample(dice, batch, from_ns, to_ns);
        g_array_append_val(batch->samples, sample);
    }
    return batch;
}

PmonSampleBatch *plain_batch(gint64 started_ns, gint64 from_ns, gint64 to_ns, const char *function)
{
    PmonSampleBatch *batch = pmon_sample_batch_new();
    batch->from_ns = from_ns;
    batch->sampling = (PmonSampling){
        .started_ns = started_ns, .by_cpu_time = TRUE, .stacks = PMON_STACKS_UNWOUND};
    PmonSampledSpan span = {.from_ns = started_ns, .to_ns = to_ns, .by_cpu_time = TRUE};
    g_array_append_val(batch->spans, span);
    pmon_sample_batch_define_thread(
        batch, (PmonSampledThread){.id = 1, .pid = 7, .tid = 8, .program = "app", .name = "t"});
    pmon_sample_batch_define_location(batch,
                                      (PmonLocation){.id = 1, .module = "app", .function = "main"});
    pmon_sample_batch_define_location(
        batch, (PmonLocation){.id = 2, .module = "app", .function = function});
    PmonSample sample = {.time_ns = to_ns,
                         .thread = 1,
                         .location = 2,
                         .callers = pmon_sample_batch_define_call(batch, (PmonCall){.location = 1}),
                         .weight = 1000,
                         .count = 1,
                         .by_cpu_time = TRUE};
    pmon_sample_batch_add(batch, &sample);
    return batch;
}

static const char *shown(const char *text)
{
    g_assert_true(!text || pmon_is_printable(text));
    return text ? text : "-";
}

/* Not its sentence, which may be reworded. Interned. */
static const char *coded(const PmonReason *reason)
{
    if (!reason)
        return "-";
    g_autofree char *arguments = g_strjoinv(",", (char **)reason->arguments);
    g_autofree char *words = g_strdup_printf("%s(%s)%s%s", reason->name, arguments,
                                             reason->cause ? coded(reason->cause) : "",
                                             reason->foreign_text ? reason->foreign_text : "");
    return g_intern_string(shown(words));
}

static char *key_of(const Ledger *ledger, char kind, guint32 id)
{
    return g_strdup_printf("%c%" G_GINT64_FORMAT ":%u", kind, ledger->sampling.started_ns, id);
}

static void note_names(Ledger *ledger, const PmonSampleBatch *batch, GHashTable *defined)
{
    for (guint i = 0; i < batch->threads->len; i++) {
        const PmonSampledThread *thread = &g_array_index(batch->threads, PmonSampledThread, i);
        g_assert_true(thread->program && thread->name);
        g_hash_table_add(defined, key_of(ledger, 't', thread->id));
        g_hash_table_insert(ledger->names, key_of(ledger, 't', thread->id),
                            g_strdup_printf("%s/%s(%d,%d,%s)", shown(thread->program),
                                            shown(thread->name), thread->pid, thread->tid,
                                            coded(thread->advice)));
    }
    for (guint i = 0; i < batch->locations->len; i++) {
        const PmonLocation *location = &g_array_index(batch->locations, PmonLocation, i);
        g_assert_true(location->module && location->n_lines <= PMON_MAX_LINES);
        GString *name = g_string_new(NULL);
        g_string_printf(name, "%s@%s+%" G_GUINT64_FORMAT, shown(location->function),
                        shown(location->module), location->offset);
        for (guint line = 0; line < location->n_lines; line++)
            g_string_append_printf(name, "[%s,%s:%u]", shown(location->lines[line].function),
                                   shown(location->lines[line].file), location->lines[line].number);
        g_hash_table_add(defined, key_of(ledger, 'l', location->id));
        g_hash_table_insert(ledger->names, key_of(ledger, 'l', location->id),
                            g_string_free(name, FALSE));
    }
}

static void add_key(const Ledger *ledger, GPtrArray *words, GHashTable *defined, char kind,
                    guint32 id)
{
    gboolean is_none = kind == 'l' && id == PMON_NO_LOCATION;
    g_ptr_array_add(words, is_none ? g_strdup("-") : key_of(ledger, kind, id));
    g_assert_true(is_none || g_hash_table_contains(defined, words->pdata[words->len - 1]));
}

static void note_sample(Ledger *ledger, const PmonSampleBatch *batch, const PmonSample *sample,
                        GHashTable *defined)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(words,
                    g_strdup_printf("%" G_GINT64_FORMAT " %" G_GUINT64_FORMAT "x%.17g %d%d%d",
                                    sample->time_ns - ledger->origin_ns, (guint64)sample->count,
                                    sample->weight, sample->by_cpu_time, sample->state,
                                    sample->stack_end));
    add_key(ledger, words, defined, 't', sample->thread);
    add_key(ledger, words, defined, 'l', sample->location);
    for (guint32 number = sample->callers, above = batch->calls->len + 1; number;) {
        g_assert_cmpuint(number, <, above);
        add_key(ledger, words, defined, 'l', pmon_sample_batch_call(batch, number)->location);
        above = number;
        number = pmon_sample_batch_call(batch, number)->caller;
    }
    g_assert_cmpuint(words->len - 2, <=, PMON_MAX_STACK_DEPTH);
    g_ptr_array_add(ledger->samples, words);
}

static void take_batch(PmonSink *sink, const PmonSampleBatch *batch)
{
    Ledger *ledger = (Ledger *)sink;
    g_autoptr(GHashTable) defined = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ledger->sampling = batch->sampling;
    ledger->n_batches++;
    note_names(ledger, batch, defined);
    for (guint i = 0; i < batch->samples->len; i++)
        note_sample(ledger, batch, &g_array_index(batch->samples, PmonSample, i), defined);
    for (guint i = 0; i < batch->losses->len; i++) {
        const PmonSampleLoss *loss = &g_array_index(batch->losses, PmonSampleLoss, i);
        g_string_append_printf(
            ledger->losses,
            "lost %" G_GINT64_FORMAT "-%" G_GINT64_FORMAT " %" G_GUINT64_FORMAT " %d%d %s\n",
            loss->from_ns - ledger->origin_ns, loss->to_ns - ledger->origin_ns, loss->count,
            loss->spares_waits, loss->spares_running, coded(loss->reason));
    }
    for (guint i = 0; i < batch->spans->len; i++) {
        PmonSampledSpan span = g_array_index(batch->spans, PmonSampledSpan, i);
        GArray *spans = ledger->spans;
        while (spans->len &&
               g_array_index(spans, PmonSampledSpan, spans->len - 1).from_ns >= span.from_ns)
            g_array_set_size(spans, spans->len - 1);
        g_array_append_val(spans, span);
    }
}

Ledger *ledger_new(gint64 origin_ns)
{
    static const PmonSinkOps ops = {.samples = take_batch};
    Ledger *ledger = g_new(Ledger, 1);
    *ledger = (Ledger){
        .sink = {&ops},
        .origin_ns = origin_ns,
        .names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .samples = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
        .losses = g_string_new(NULL),
        .spans = g_array_new(FALSE, FALSE, sizeof(PmonSampledSpan)),
    };
    return ledger;
}

void ledger_free(Ledger *ledger)
{
    g_hash_table_unref(ledger->names);
    g_ptr_array_unref(ledger->samples);
    g_string_free(ledger->losses, TRUE);
    g_array_unref(ledger->spans);
    g_free(ledger);
}

char *ledger_samples(const Ledger *ledger)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < ledger->samples->len; i++) {
        const GPtrArray *words = ledger->samples->pdata[i];
        for (guint word = 0; word < words->len; word++) {
            const char *name = g_hash_table_lookup(ledger->names, words->pdata[word]);
            g_string_append(text, name ? name : words->pdata[word]);
            g_string_append_c(text, word + 1 < words->len ? ' ' : '\n');
        }
    }
    return g_string_free(text, FALSE);
}

static void append_verdict(GString *text, PmonVerdict verdict)
{
    g_string_append_printf(text, " %d%d%d%d:%s", verdict.status, verdict.unlockable,
                           verdict.is_contended, verdict.is_exhausted, coded(verdict.reason));
}

char *ledger_all(const Ledger *ledger)
{
    g_autofree char *samples = ledger_samples(ledger);
    GString *text = g_string_append(g_string_new(samples), ledger->losses->str);
    for (guint i = 0; i < ledger->spans->len; i++) {
        const PmonSampledSpan *span = &g_array_index(ledger->spans, PmonSampledSpan, i);
        g_string_append_printf(text, "span %" G_GINT64_FORMAT "-%" G_GINT64_FORMAT " %d%d\n",
                               span->from_ns - ledger->origin_ns, span->to_ns - ledger->origin_ns,
                               span->by_cpu_time, span->user_only);
    }
    const PmonSampling *state = &ledger->sampling;
    g_string_append_printf(text, "state %s %u %d%d%d%d%d %s %s", shown(state->event), state->hertz,
                           state->paused, state->by_cpu_time, state->user_only, state->has_waits,
                           state->stacks, coded(state->fallback), coded(state->slowed));
    append_verdict(text, state->verdict);
    append_verdict(text, state->no_stacks);
    append_verdict(text, state->no_waits);
    append_verdict(text, state->no_wait_stacks);
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}
