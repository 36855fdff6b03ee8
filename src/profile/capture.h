/* What the kernel gave of a thread's stack. It is dropped as soon as it has been unwound. */
#pragma once

#include <string.h>

#include "profile/registers.h"

/* Reads a process's memory. Returns how many bytes it got. */
typedef gsize (*PmonMemoryFunc)(guint64 address, void *bytes, gsize size, gconstpointer data);

/* One block of memory, for g_free(). */
typedef struct {
    /* The kernel's own walk, innermost first: its frames, and then those by frame pointer. */
    guint n_kernel, n_user;
    const guint64 *chain;
    gboolean is_of_other_abi; /* a 32-bit program's */
    PmonRegisters registers;  /* of user mode; none are known for a thread that has none */
    gsize n_bytes;            /* from the stack pointer on */
    guint8 *bytes;
    PmonMemoryFunc read_memory; /* NULL unless the thread is there to be looked at */
    gconstpointer memory;
    guint64 room[];
} PmonCapture;

/* For the caller to fill in. The chain is at the start of the room. */
static inline PmonCapture *pmon_capture_new(gsize chain_length, gsize n_bytes)
{
    PmonCapture *capture = g_malloc(sizeof *capture + chain_length * sizeof(guint64) + n_bytes);
    *capture = (PmonCapture){
        .chain = capture->room,
        .n_bytes = n_bytes,
        .bytes = (guint8 *)(capture->room + chain_length),
    };
    return capture;
}

/* FALSE if the word at @address is not in the copy. */
static inline gboolean pmon_capture_read(const PmonCapture *capture, guint64 address, guint64 *word)
{
    guint64 offset = address - capture->registers.values[PMON_REGISTER_SP];
    if (offset >= capture->n_bytes || capture->n_bytes - offset < sizeof *word)
        return FALSE;
    memcpy(word, capture->bytes + offset, sizeof *word);
    return TRUE;
}
