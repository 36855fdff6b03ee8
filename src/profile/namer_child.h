/* The process that demangles and reads DWARF for the namer, and the messages between the two. */
#pragma once

#include "profile/symbols.h"

#define PMON_NAMER_CHILD "pmon-names"
#define PMON_NAMER_MAX_BYTES (1 << 30)
#define PMON_QUESTION_ADDRESSES 128
#define PMON_ANSWER_PIECE_BYTES 32768

/* It carries the file's descriptor, and follows a message of one byte with the alternate's. */
typedef struct {
    guint32 file; /* its ID, or 0 for none */
    guint32 count;
    guint64 addresses[PMON_QUESTION_ADDRESSES];
    char symbols[2 * PMON_MAX_SYMBOL_NAME_BYTES]; /* one for each address, which may be empty */
} PmonNamerQuestion;

/* The answer is a row of strings. For each address: its demangled symbol; the number, function and
 * file of each line; and an empty one. It comes in pieces, of which the last is not full. Where a
 * file cannot be read, the child ends instead. */

/* Never returns if this process is that child. */
void pmon_namer_child_run(char **argv);
