/* Expressions: numbers, {specs}, + - * / and parentheses. */
#pragma once

#include "catalog/measure.h"

/* What a spec in braces means. @offset characters came before it in what the user wrote. */
typedef PmonMeasure *(*PmonOperandFunc)(const char *spec, guint offset, gconstpointer data);

/* Appends @expression, which has @offset characters before it, to @measure, or refuses that.
 * Without @resolve it checks the syntax alone. */
void pmon_formula_parse(const char *expression, guint offset, PmonOperandFunc resolve,
                        gconstpointer data, PmonMeasure *measure);
