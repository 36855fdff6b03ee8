/* The functions of a ranking, and how much of it they have. */
#pragma once

#include <glib.h>

#define PMON_CUT_NAME "[cut]"

typedef struct {
    double weight;   /* nanoseconds, or events; see pmon_ranking_share() */
    guint64 samples; /* or waits */
} PmonAmount;

static inline void pmon_amount_add(PmonAmount *sum, PmonAmount part)
{
    sum->weight += part.weight;
    sum->samples += part.samples;
}

typedef enum {
    PMON_FUNCTION_CALLED,
    PMON_FUNCTION_INLINED,
    /* The rest are frames that stand for no code, and have no module. */
    PMON_FUNCTION_PROGRAM,
    PMON_FUNCTION_CUT,       /* "[cut]", between a program and the stacks that lack their end */
    PMON_FUNCTION_BLOCKED,   /* "[blocked]", the innermost frame of a wait */
    PMON_FUNCTION_PREEMPTED, /* "[preempted]", likewise */
} PmonFunctionKind;

/* One for each name, module and kind, so their addresses tell them apart. */
typedef struct {
    const char *name;   /* or "MODULE+0xOFFSET", "[kernel]" or "[unknown]" */
    const char *module; /* a file's base name, "[kernel]", "[vdso]", "[jit]" or "[unknown]" */
    PmonFunctionKind kind;
    guint index;      /* in pmon_call_graph_functions() */
    PmonAmount self;  /* as the innermost code; what is inlined into it has its own */
    PmonAmount total; /* anywhere in a stack, once for each stack */
} PmonFunction;

static inline gboolean pmon_function_is_code(const PmonFunction *function)
{
    return function->kind <= PMON_FUNCTION_INLINED;
}

/* By name, and then by what else differs. */
int pmon_function_compare(const PmonFunction *left, const PmonFunction *right);
