#include "profile/wait_stack.h"

#include <errno.h>

#include "host/sleepers.h"

#define LOOKED_BYTES (32 << 10)

PmonWaitStack *pmon_wait_stack_unwind(PmonProcesses *processes, const PmonRecord *sample)
{
    PmonStack stack;
    pmon_processes_unwind(processes, sample, &stack);
    gsize size = stack.n_frames * sizeof *stack.addresses;
    PmonWaitStack *kept = g_malloc(sizeof *kept + size);
    *kept = (PmonWaitStack){
        .n_kernel = stack.n_kernel,
        .n_frames = stack.n_frames,
        .end = stack.end == PMON_STACK_NOT_TAKEN ? PMON_CUT_WAIT_UNSEEN : stack.end,
    };
    memcpy(kept->addresses, stack.addresses, size);
    return kept;
}

static gsize read_memory(guint64 address, void *bytes, gsize size, gconstpointer thread)
{
    return pmon_sleeper_read(*(const PmonThread *)thread, address, bytes, size);
}

static PmonCapture *capture_sleeper(const PmonThread *thread, gboolean *may_attach)
{
    guint64 stack_pointer, pc;
    if (!pmon_sleeper_registers(*thread, &stack_pointer, &pc)) {
        *may_attach = errno != EPERM && errno != EACCES;
        return NULL;
    }
    PmonCapture *capture = pmon_capture_new(0, LOOKED_BYTES);
    pmon_register_set(&capture->registers, PMON_REGISTER_SP, stack_pointer);
    pmon_register_set(&capture->registers, PMON_REGISTER_PC, pc);
    capture->n_bytes = read_memory(stack_pointer, capture->bytes, LOOKED_BYTES, thread);
    capture->read_memory = read_memory;
    capture->memory = thread;
    return capture;
}

PmonWaitStack *pmon_wait_stack_look(PmonProcesses *processes, pid_t pid, PmonThread thread,
                                    gboolean *may_attach)
{
    g_autofree char *function = pmon_sleeper_function(thread);
    g_autofree PmonCapture *capture = *may_attach ? capture_sleeper(&thread, may_attach) : NULL;
    PmonRecord sample = {
        .pid = pid,
        .tid = thread.id,
        .sample = {.mode = capture ? PMON_MODE_USER : PMON_MODE_OTHER, .capture = capture},
    };
    PmonWaitStack *stack = pmon_wait_stack_unwind(processes, &sample);
    stack->kernel_function = g_intern_string(function);
    return stack;
}
