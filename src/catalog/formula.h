/* Expressions: numbers, {specs}, #constants, arithmetic, comparisons and conditions. */
#pragma once

#include "catalog/measure.h"

/* What the names in a formula mean. */
typedef struct {
    /* A spec in braces. @offset characters came before it in what the user wrote. */
    PmonMeasure *(*operand)(const char *spec, guint offset, gconstpointer data);
    /* One that pmon_constant_exists(). NAN if this machine does not tell. */
    double (*constant)(const char *name, gconstpointer data);
    gconstpointer data;
    gboolean is_vendors; /* so it may be longer than a user's */
} PmonFormulaWords;

/* Appends @expression, which has @offset characters before it, to @measure, or refuses that.
 * Without @words it checks the syntax alone. A condition that is constant leaves the other branch's
 * events out. */
void pmon_formula_parse(const char *expression, guint offset, const PmonFormulaWords *words,
                        PmonMeasure *measure);
