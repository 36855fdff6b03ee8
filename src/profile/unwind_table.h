/* One file's .eh_frame, or Go's .debug_frame, and the rules that have been taken from it. Not
 * thread-safe. */
#pragma once

#include "profile/unwind_rule.h"

/* A file whose tables are larger gets none. */
#define PMON_MAX_UNWIND_TABLE_BYTES (64 << 20)

typedef struct PmonUnwindTable PmonUnwindTable;

/* Holds on to nothing of @fd. NULL for what is not this processor's code. */
PmonUnwindTable *pmon_unwind_table_read(int fd);
/* Of the vDSO that this process has. */
PmonUnwindTable *pmon_unwind_table_read_vdso(void);
void pmon_unwind_table_free(PmonUnwindTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonUnwindTable, pmon_unwind_table_free)
/* Without the rules that it keeps. */
gsize pmon_unwind_table_bytes(const PmonUnwindTable *table);

/* For the instruction at a file's @offset, or NULL. It lasts until the next call. */
const PmonUnwindRule *pmon_unwind_table_rule(PmonUnwindTable *table, guint64 offset);

void pmon_unwind_table_forget_rules(PmonUnwindTable *table);
/* Where the function that has a rule at @offset begins, as an offset too. FALSE if not known. */
gboolean pmon_unwind_table_function(PmonUnwindTable *table, guint64 offset, guint64 *start);

/* What is known of an instruction that has no rule. */
typedef enum {
    PMON_BARE_UNKNOWN,
    PMON_BARE_ENTRY, /* where the process began */
    PMON_BARE_STUB,  /* a linker's jump, which has no frame */
    PMON_BARE_V8,    /* its built-ins are like the code that it generates */
    PMON_BARE_GO,
    PMON_BARE_VDSO,          /* arm64's has no table */
    PMON_BARE_SIGNAL_RETURN, /* arm64's, in the vDSO */
} PmonBareCode;

PmonBareCode pmon_unwind_table_classify(const PmonUnwindTable *table, guint64 offset);
/* Whether the file is CPython's interpreter. */
gboolean pmon_unwind_table_is_python(const PmonUnwindTable *table);
