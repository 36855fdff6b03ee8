/* One step of a formula, in postfix order. */
#pragma once

#include <glib.h>
#include <math.h>

typedef enum {
    /* These put a value on the stack. */
    PMON_STEP_NUMBER,
    PMON_STEP_EVENT,
    /* These change the top one. */
    PMON_STEP_NEGATE,
    PMON_STEP_CLAMP_PERCENT,
    PMON_STEP_CHECK_PERCENT, /* clamps too, but withholds what is far out */
    /* These make one of two. */
    PMON_STEP_ADD,
    PMON_STEP_SUBTRACT,
    PMON_STEP_MULTIPLY,
    PMON_STEP_DIVIDE,
    PMON_STEP_MIN,
    PMON_STEP_MAX,
    PMON_STEP_LESS,
    PMON_STEP_AT_MOST,
    PMON_STEP_GREATER,
    PMON_STEP_AT_LEAST,
    PMON_STEP_EQUAL,
    PMON_STEP_UNEQUAL,
    PMON_STEP_AND,
    PMON_STEP_OR,
    /* One of three: the first if the second holds, else the third. */
    PMON_STEP_CHOOSE,
} PmonStepKind;

typedef struct {
    PmonStepKind kind;
    guint event;
    double number;
} PmonStep;

/* How many values it takes from the stack. It puts one back. */
static inline guint pmon_step_arity(PmonStepKind kind)
{
    return kind == PMON_STEP_CHOOSE ? 3 : kind >= PMON_STEP_ADD ? 2 : kind >= PMON_STEP_NEGATE;
}

/* For a step that makes one of two. NAN stands for a gap, and spreads unless the left decides. */
static inline double pmon_step_combine(PmonStepKind kind, double left, double right)
{
    if ((kind == PMON_STEP_AND && left == 0) || (kind == PMON_STEP_OR && fabs(left) > 0))
        return left != 0;
    if (isnan(left) || isnan(right))
        return NAN;
    switch (kind) {
    case PMON_STEP_ADD:
        return left + right;
    case PMON_STEP_SUBTRACT:
        return left - right;
    case PMON_STEP_MULTIPLY:
        return left * right;
    case PMON_STEP_DIVIDE:
        return right == 0 ? NAN : left / right;
    case PMON_STEP_MIN:
        return MIN(left, right);
    case PMON_STEP_MAX:
        return MAX(left, right);
    case PMON_STEP_LESS:
        return left < right;
    case PMON_STEP_AT_MOST:
        return left <= right;
    case PMON_STEP_GREATER:
        return left > right;
    case PMON_STEP_AT_LEAST:
        return left >= right;
    case PMON_STEP_EQUAL:
        return left == right;
    case PMON_STEP_UNEQUAL:
        return left != right;
    default:
        return right != 0;
    }
}
