/* What the What Ran panel says of its ranking, or of the lack of one, and what can be done next. */
#pragma once

#include "ui/inquiry.h"

typedef struct {
    char *text;         /* paragraphs; NULL where there is nothing to say */
    char *remedy;       /* a button's label, or NULL */
    const char *action; /* what it does */
    int pid;            /* its argument, or 0 */
} PmonRemark;

void pmon_remark_clear(PmonRemark *remark);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmonRemark, pmon_remark_clear)
/* Hides @button if there is no remedy. */
void pmon_remark_show_remedy(const PmonRemark *remark, GtkButton *button);

/* Why there is nothing to show. The table of threads @ignores_filter. */
PmonRemark pmon_what_ran_emptiness(PmonInquiry *inquiry, gboolean ignores_filter);
/* These two need a ranking. What it is of, and what else a reader must know. */
char *pmon_what_ran_summary(PmonInquiry *inquiry);
PmonRemark pmon_what_ran_notes(PmonInquiry *inquiry);
/* What to do while it runs along; else NULL. */
const char *pmon_what_ran_hint(PmonInquiry *inquiry);
