/* The limits of --fail-if: "instructions>+2%". */
#pragma once

#include "dataset/comparison.h"

typedef struct {
    char *text, *name;
    double percent;
    gboolean is_upper;
    /* Once it is checked. */
    PmonLimitResult result;
    char *finding;
} PmonLimit;

/* An array of PmonLimit. @texts may be NULL. */
GArray *pmon_limits_parse(char *const *texts, GError **error);
/* Gives the gravest result. What cannot be compared is undecided. */
PmonLimitResult pmon_limits_check(GArray *limits, const PmonComparison *comparison);
