#include "dataset/step_maker.h"

#include "dataset/numbering.h"
#include "dataset/stack_sums.h"

#define MIN_STEPS 256
#define STATE_BITS 2
/* How many stacks ahead memory is asked for. */
#define LOOK_AHEAD 12

typedef struct {
    guint32 top, step;
} KnownStep;

struct PmonStepMaker {
    PmonCallSteps *made;
    const PmonSampleStacks *stacks;
    PmonSiteMaker *sites;
    PmonSiteRun *sites_of_slot;
    PmonStackSums *sums; /* a group is a top and a state */

    PmonNewStep *steps;
    guint32 n_steps, room;
    /* For each stored call, its step under the first top that had it. Few are under others too. */
    KnownStep *step_of;
    PmonNumbering shared, markers;
    GArray *shared_steps, *marker_steps, *path;
};

static guint32 add_step(PmonStepMaker *maker, guint32 parent, guint32 site)
{
    if (maker->n_steps == maker->room) {
        maker->room = MAX(MIN_STEPS, 2 * maker->room);
        maker->steps = g_renew(PmonNewStep, maker->steps, maker->room);
    }
    maker->steps[maker->n_steps] = (PmonNewStep){.site = site, .parent = parent};
    return maker->n_steps++;
}

PmonStepMaker *pmon_step_maker_new(PmonCallSteps *steps, const PmonSampleStacks *stacks)
{
    PmonStepMaker *maker = g_new(PmonStepMaker, 1);
    *maker = (PmonStepMaker){
        .made = steps,
        .stacks = stacks,
        .sites = pmon_site_maker_new(&steps->code, stacks->names),
        .sites_of_slot =
            pmon_new_table(pmon_sample_names_n_slots(stacks->names), sizeof(PmonSiteRun)),
        .sums = pmon_stack_sums_new(stacks),
        .step_of = pmon_new_table(stacks->end, sizeof(KnownStep)),
        .shared_steps = g_array_new(FALSE, TRUE, sizeof(guint32)),
        .marker_steps = g_array_new(FALSE, TRUE, sizeof(guint32)),
        .path = g_array_new(FALSE, FALSE, sizeof(guint32)),
    };
    add_step(maker, PMON_ROOT_STEP, 0);
    return maker;
}

void pmon_step_maker_free(PmonStepMaker *maker)
{
    pmon_site_maker_free(maker->sites);
    pmon_numbering_clear(&maker->shared);
    pmon_numbering_clear(&maker->markers);
    g_array_unref(maker->shared_steps);
    g_array_unref(maker->marker_steps);
    g_array_unref(maker->path);
    g_free(maker->sites_of_slot);
    g_free(maker->steps);
    g_free(maker->step_of);
    g_free(maker);
}

static guint32 marker_step(PmonStepMaker *maker, guint32 parent, const char *name,
                           PmonFunctionKind kind)
{
    guint32 site = pmon_site_maker_without_code(maker->sites, name, kind);
    guint32 *step =
        pmon_numbering_element(&maker->markers, pmon_pair(parent, site), maker->marker_steps);
    if (!*step)
        *step = add_step(maker, parent, site);
    return *step;
}

guint32 pmon_step_maker_top(PmonStepMaker *maker, const PmonSampledThread *thread, gboolean is_cut)
{
    static const char cut[] = PMON_CUT_NAME;
    guint32 program = marker_step(maker, PMON_ROOT_STEP, thread->program, PMON_FUNCTION_PROGRAM);
    return is_cut ? marker_step(maker, program, cut, PMON_FUNCTION_CUT) : program;
}

void pmon_step_maker_add(PmonStepMaker *maker, guint32 top, const PmonStoredSample *sample)
{
    pmon_stack_sums_add(maker->sums, top << STATE_BITS | sample->state, sample);
}

static guint32 top_of(const PmonStackSum *sum)
{
    return sum->group >> STATE_BITS;
}

static PmonThreadState state_of(const PmonStackSum *sum)
{
    return sum->group % (1 << STATE_BITS);
}

static inline PmonSiteRun sites_of(PmonStepMaker *maker, guint32 slot)
{
    if (!maker->sites_of_slot[slot].count)
        maker->sites_of_slot[slot] = pmon_site_maker_add_location(maker->sites, slot);
    return maker->sites_of_slot[slot];
}

/* Where the step of @call under @top is noted; it is 0 until then. Valid until the next call. */
static inline guint32 *noted_step(PmonStepMaker *maker, guint32 top, guint32 call)
{
    KnownStep *known = &maker->step_of[call];
    if (!known->top)
        known->top = top;
    return known->top == top
               ? &known->step
               : pmon_numbering_element(&maker->shared, pmon_pair(top, call), maker->shared_steps);
}

static guint32 add_stack(PmonStepMaker *maker, guint32 top, guint32 stack)
{
    guint32 step = 0, depth = 0;
    for (; stack && !(step = *noted_step(maker, top, stack));
         stack = pmon_sample_stacks_call(maker->stacks, stack).caller) {
        if (depth == maker->path->len)
            g_array_set_size(maker->path, depth + 1);
        g_array_index(maker->path, guint32, depth++) = stack;
    }
    step = step ? step : top;
    while (depth--) {
        guint32 call = g_array_index(maker->path, guint32, depth);
        PmonSiteRun run = sites_of(maker, pmon_sample_stacks_call(maker->stacks, call).location);
        for (guint32 site = run.first; site < run.first + run.count; site++)
            step = add_step(maker, step, site);
        *noted_step(maker, top, call) = step;
    }
    return step;
}

/* Calls that were stored together lie together, and only the one that they hang on is far away. */
static void look_ahead(const PmonStepMaker *maker, const GArray *sums, guint index)
{
    if (index + 2 * LOOK_AHEAD >= sums->len)
        return;
    guint32 far = g_array_index(sums, PmonStackSum, index + 2 * LOOK_AHEAD).stack;
    __builtin_prefetch(&maker->stacks->calls[far]);
    __builtin_prefetch(&maker->stacks->calls[far - MIN(far, 4)]);
    __builtin_prefetch(&maker->step_of[far]);
    for (guint32 stack = g_array_index(sums, PmonStackSum, index + LOOK_AHEAD).stack;; stack--) {
        PmonCall call = pmon_sample_stacks_call(maker->stacks, stack);
        __builtin_prefetch(&maker->sites_of_slot[call.location]);
        if (!call.caller || call.caller != stack - 1 || maker->step_of[call.caller].step) {
            __builtin_prefetch(&maker->step_of[call.caller]);
            return;
        }
    }
}

const PmonFunction *pmon_step_maker_symbol(PmonStepMaker *maker, guint32 top, guint32 slot)
{
    guint32 program = maker->steps[top].parent == PMON_ROOT_STEP ? top : maker->steps[top].parent;
    guint32 site = slot ? sites_of(maker, slot).first : maker->steps[program].site;
    return pmon_site_function(&maker->made->code, site);
}

static void add_own(PmonOwnAmount *sum, PmonOwnAmount part)
{
    pmon_amount_add(&sum->amount, part.amount);
    sum->preempted += part.preempted;
}

/* By slot first, since the way from a stack to its function leads all over memory. */
static PmonOwnAmount *add_up_own(PmonStepMaker *maker, const GArray *sums,
                                 const guint32 *slot_of_sum)
{
    const PmonCallSites *code = &maker->made->code;
    guint32 n_slots = pmon_sample_names_n_slots(maker->stacks->names);
    g_autofree PmonOwnAmount *slots = pmon_new_table(n_slots, sizeof *slots);
    PmonOwnAmount *symbols = g_new0(PmonOwnAmount, code->functions->len + 1);
    for (guint i = 0; i < sums->len; i++) {
        const PmonStackSum *sum = &g_array_index(sums, PmonStackSum, i);
        guint32 slot = slot_of_sum[i];
        __builtin_prefetch(&slots[slot_of_sum[MIN(i + LOOK_AHEAD, sums->len - 1)]]);
        PmonOwnAmount own = {
            .amount = sum->amount,
            .preempted = state_of(sum) == PMON_PREEMPTED ? sum->amount.weight : 0,
        };
        add_own(&slots[slot], own);
        if (!slot)
            add_own(&symbols[pmon_step_maker_symbol(maker, top_of(sum), slot)->index], own);
    }
    for (guint32 slot = 0; slot < n_slots; slot++) {
        PmonSiteRun run = maker->sites_of_slot[slot];
        if (!run.count)
            continue;
        pmon_amount_add(&pmon_site_function(code, run.first + run.count - 1)->self,
                        slots[slot].amount);
        if (slot)
            add_own(&symbols[pmon_site_function(code, run.first)->index], slots[slot]);
    }
    return symbols;
}

PmonOwnAmount *pmon_step_maker_finish(PmonStepMaker *maker)
{
    static const char blocked[] = "[blocked]", preempted[] = "[preempted]";
    g_autoptr(GArray) sums = pmon_stack_sums_finish(g_steal_pointer(&maker->sums));
    g_autofree guint32 *step_of_sum = g_new(guint32, sums->len);
    g_autofree guint32 *slot_of_sum = g_new0(guint32, sums->len);
    for (guint i = 0; i < sums->len; i++) {
        const PmonStackSum *sum = &g_array_index(sums, PmonStackSum, i);
        look_ahead(maker, sums, i);
        guint32 step = add_stack(maker, top_of(sum), sum->stack);
        PmonThreadState state = state_of(sum);
        if (state == PMON_BLOCKED)
            step = marker_step(maker, step, blocked, PMON_FUNCTION_BLOCKED);
        else if (state == PMON_PREEMPTED)
            step = marker_step(maker, step, preempted, PMON_FUNCTION_PREEMPTED);
        step_of_sum[i] = step;
        slot_of_sum[i] =
            pmon_sample_stacks_own_slot(maker->stacks, sum->stack, state != PMON_RUNNING);
    }
    PmonOwnAmount *symbols = add_up_own(maker, sums, slot_of_sum);
    g_clear_pointer(&maker->step_of, g_free);
    pmon_call_steps_arrange(maker->made, maker->steps, maker->n_steps, sums, step_of_sum);
    return symbols;
}
