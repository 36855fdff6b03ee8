/* Turns stored samples into the steps of a call graph. */
#pragma once

#include "dataset/call_steps.h"

/* What fell in a symbol, or in what is inlined into it. */
typedef struct {
    PmonAmount amount;
    double preempted;
} PmonOwnAmount;

typedef struct PmonStepMaker PmonStepMaker;

/* Fills in @steps. @stacks must stand still until the maker is freed. */
PmonStepMaker *pmon_step_maker_new(PmonCallSteps *steps, const PmonSampleStacks *stacks);
void pmon_step_maker_free(PmonStepMaker *maker);

/* What a stack of @thread's begins under; never 0. It must then get one. */
guint32 pmon_step_maker_top(PmonStepMaker *maker, const PmonSampledThread *thread, gboolean is_cut);
void pmon_step_maker_add(PmonStepMaker *maker, guint32 top, const PmonStoredSample *sample);
/* Completes the steps, and the functions' own amounts. Gives, for each function, what fell in it as
 * a symbol. */
PmonOwnAmount *pmon_step_maker_finish(PmonStepMaker *maker);
/* The symbol of a stack under @top that ends in @slot; or its program, where no more is known. */
const PmonFunction *pmon_step_maker_symbol(PmonStepMaker *maker, guint32 top, guint32 slot);
