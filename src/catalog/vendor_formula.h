/* The vendors' formulas, put into our own syntax.
 *
 * Theirs are over counts and a duration, and ours over rates, so the duration becomes one second.
 * What cannot be had becomes an operand that is refused, since it may lie in a branch that is
 * never taken: {?NAME}, or {EVENT:R} for a retire latency. */
#pragma once

#include "catalog/resolver.h"

/* @resolver is the one for @metric's own formula. NULL if that is longer than 1 MiB. */
char *pmon_vendor_formula_translate(const PmonResolver *resolver, const PmonVendorMetric *metric);

/* The spec for an event as Intel's metrics spell it, such as UOPS_ISSUED.ANY:c1. */
char *pmon_vendor_formula_spec(const char *name);
