#include "profile/unwinder.h"

#include "profile/call_proof.h"

#define WORD sizeof(guint64)
/* Where arm64's signal frame has the interrupted x0 to x30, SP and PC. */
#define SIGNAL_FRAME_REGISTERS 312
/* Above these, an arm64 return address has its authentication code. */
#define ADDRESS_MASK (PMON_IS_ARM64 ? (G_GUINT64_CONSTANT(1) << 48) - 1 : G_MAXUINT64)

/* One frame, and what its code says of the way to the next. */
typedef struct {
    guint64 address;
    PmonCodeAt code;
    const PmonUnwindRule *rule;
    PmonBareCode bare; /* of a file's code without a rule */
} Frame;

typedef struct {
    const PmonCapture *capture;
    PmonFindCodeFunc find;
    gpointer data;
    PmonStack *stack;
    PmonRegisters registers;
    gboolean is_interrupted; /* the PC is the frame's own instruction, and no return address */
    const PmonUnwindTable *callee; /* of the frame before */
} Walk;

void pmon_unwind_kernel(const PmonCapture *capture, gboolean is_nameless, PmonStack *stack)
{
    stack->n_kernel = stack->n_frames =
        MIN(capture->n_kernel, is_nameless ? 1 : PMON_MAX_STACK_DEPTH / 2);
    stack->end = PMON_STACK_WHOLE;
    for (guint i = 0; i < stack->n_kernel; i++)
        stack->addresses[i] = capture->chain[i] - (i > 0);
}

static gboolean cut(Walk *walk, PmonStackEnd end)
{
    walk->stack->end = end;
    return FALSE;
}

/* Adds the frame at @pc. FALSE if that ends the stack; @if_no_code is then why, should it be so. */
static gboolean enter(Walk *walk, guint64 pc, PmonStackEnd if_no_code, Frame *frame)
{
    PmonStack *stack = walk->stack;
    if (stack->n_frames == PMON_MAX_STACK_DEPTH)
        return cut(walk, PMON_CUT_TOO_DEEP);
    guint64 address = pc - !walk->is_interrupted;
    *frame = (Frame){.address = address, .code = walk->find(address, walk->data)};
    if (frame->code.origin == PMON_NOT_CODE)
        return cut(walk, if_no_code);
    PmonUnwindTable *table = frame->code.table;
    frame->rule = table ? pmon_unwind_table_rule(table, frame->code.offset) : NULL;
    if (table && !frame->rule)
        frame->bare = pmon_unwind_table_classify(table, frame->code.offset);
    /* Nothing called the code that a signal's handler returns to. */
    gboolean follows_handler =
        frame->rule ? frame->rule->is_signal_frame : frame->bare == PMON_BARE_SIGNAL_RETURN;
    stack->addresses[stack->n_frames++] = follows_handler ? pc : address;
    if (frame->rule ? frame->rule->is_outermost : frame->bare == PMON_BARE_ENTRY)
        return cut(walk, PMON_STACK_WHOLE);
    if (frame->code.origin == PMON_GENERATED_CODE_WITHOUT_FRAME_POINTERS)
        return cut(walk, PMON_CUT_GENERATED_CODE);
    return TRUE;
}

static gboolean is_generated(const Frame *frame)
{
    return frame->code.origin == PMON_GENERATED_CODE || frame->bare == PMON_BARE_V8;
}

static PmonStackEnd fault_of(const Frame *frame)
{
    return is_generated(frame) ? PMON_CUT_GENERATED_CODE : PMON_CUT_NO_UNWIND_TABLE;
}

/* The kernel follows the frame pointer's register whatever it holds. The next address is a frame's
 * caller only if that frame had set the register. */
static void check_chain(Walk *walk)
{
    const PmonCapture *capture = walk->capture;
    Frame frame = {.rule = NULL};
    for (guint i = 0; i < capture->n_user; i++) {
        walk->is_interrupted = !i;
        guint64 pc = capture->chain[capture->n_kernel + i] & ADDRESS_MASK;
        if (!enter(walk, pc, frame.rule ? PMON_CUT_NO_FRAME_POINTER : fault_of(&frame), &frame))
            return;
        if (!is_generated(&frame) && !(frame.rule && frame.rule->record_depth)) {
            cut(walk, frame.rule || frame.bare ? PMON_CUT_NO_FRAME_POINTER : fault_of(&frame));
            return;
        }
    }
    if (capture->n_user)
        cut(walk, is_generated(&frame) ? PMON_CUT_GENERATED_CODE : PMON_CUT_TOO_DEEP);
}

static gboolean is_known(const Walk *walk, guint number)
{
    return pmon_register_is_known(&walk->registers, number);
}

static gboolean load(Walk *walk, guint number, guint64 address)
{
    guint64 word;
    if (!pmon_capture_read(walk->capture, address, &word))
        return cut(walk, PMON_CUT_TOO_DEEP);
    pmon_register_set(&walk->registers, number, word);
    return TRUE;
}

/* After a frame record on arm64, only the caller's own record tells where its frame ends. */
static gboolean step_by_record(Walk *walk, guint64 depth)
{
    PmonRegisters *registers = &walk->registers;
    guint64 record = registers->values[PMON_REGISTER_FP];
    registers->known = 0;
    if (depth)
        pmon_register_set(registers, PMON_REGISTER_SP, record + depth);
    return load(walk, PMON_REGISTER_FP, record) && load(walk, PMON_REGISTER_RETURN, record + WORD);
}

/* A sleeper's frame record is where its function's prologue put it. If the frame has grown since,
 * it is below the return address of a call to that very function. */
static void search_frame_pointer(Walk *walk, const Frame *frame)
{
    const PmonCapture *capture = walk->capture;
    guint64 start, word;
    if (!pmon_unwind_table_function(frame->code.table, frame->code.offset, &start))
        return;
    start += frame->address - frame->code.offset;
    guint64 expected = walk->registers.values[PMON_REGISTER_SP] +
                       pmon_least_frame_bytes(capture, start) + frame->rule->saved_depth -
                       frame->rule->record_depth;
    for (guint64 record = expected; pmon_capture_read(capture, record + WORD, &word);
         record += WORD) {
        if (walk->find(word - 1, walk->data).origin != PMON_NOT_CODE &&
            (record == expected ? pmon_follows_call(capture, word)
                                : pmon_is_call_to(capture, word, start))) {
            pmon_register_set(&walk->registers, PMON_REGISTER_FP, record);
            return;
        }
    }
}

static gboolean step_by_rule(Walk *walk, const Frame *frame)
{
    const PmonUnwindRule *rule = frame->rule;
    if (!PMON_IS_ARM64 && !is_known(walk, PMON_REGISTER_FP) && rule->record_depth &&
        walk->capture->read_memory)
        search_frame_pointer(walk, frame);
    if (!is_known(walk, PMON_REGISTER_SP) && is_known(walk, PMON_REGISTER_FP) && rule->record_depth)
        return step_by_record(walk, rule->record_depth);
    PmonStepResult result = pmon_unwind_rule_apply(rule, walk->capture, &walk->registers);
    if (result == PMON_STEP_LEAVES_COPY)
        return cut(walk, PMON_CUT_TOO_DEEP);
    /* Of a thread that is looked at in its sleep, only the PC and the stack pointer are known. */
    gboolean was_sampled = pmon_register_is_known(&walk->capture->registers, PMON_REGISTER_FP);
    return result == PMON_STEPPED ||
           cut(walk, was_sampled ? PMON_CUT_NO_UNWIND_TABLE : PMON_CUT_WAIT_UNSEEN);
}

/* The trampolines that name Python's functions have a frame of two words, which on x86-64 is no
 * frame record before 3.14. Only the interpreter calls them, and they call only the interpreter. */
static gboolean step_through_python(Walk *walk)
{
    guint64 top = walk->registers.values[PMON_REGISTER_SP], caller;
    if (!walk->callee || !pmon_unwind_table_is_python(walk->callee) ||
        !is_known(walk, PMON_REGISTER_SP) ||
        !pmon_capture_read(walk->capture, top + WORD, &caller) ||
        walk->find((caller & ADDRESS_MASK) - 1, walk->data).table != walk->callee)
        return FALSE;
    if (is_known(walk, PMON_REGISTER_FP) && walk->registers.values[PMON_REGISTER_FP] == top)
        load(walk, PMON_REGISTER_FP, top);
    pmon_register_set(&walk->registers, PMON_REGISTER_RETURN, caller);
    pmon_register_set(&walk->registers, PMON_REGISTER_SP, top + 2 * WORD);
    return TRUE;
}

static gboolean step_through_generated(Walk *walk)
{
    if (step_through_python(walk))
        return TRUE;
    const guint64 *values = walk->registers.values;
    guint64 record = values[PMON_REGISTER_FP];
    if (!is_known(walk, PMON_REGISTER_FP))
        return cut(walk, PMON_CUT_GENERATED_CODE);
    /* The value of a stack pointer that is no longer known is still a lower bound. */
    if (record % WORD || record < values[PMON_REGISTER_SP] ||
        record - values[PMON_REGISTER_SP] > G_MAXUINT16 * WORD)
        return cut(walk, PMON_CUT_GENERATED_CODE);
    walk->registers.values[PMON_REGISTER_SP] = record + 2 * WORD;
    return step_by_record(walk, PMON_IS_ARM64 ? 0 : 2 * WORD);
}

/* A function of Go's that calls nothing may have no frame, and its return address is then on top.
 */
static gboolean step_through_go(Walk *walk, const Frame *frame)
{
    const guint64 *values = walk->registers.values;
    guint64 top;
    if (!is_known(walk, PMON_REGISTER_FP) || !is_known(walk, PMON_REGISTER_SP) || PMON_IS_ARM64 ||
        (walk->is_interrupted &&
         (!pmon_capture_read(walk->capture, values[PMON_REGISTER_SP], &top) ||
          walk->find(top - 1, walk->data).table == frame->code.table)))
        return cut(walk, PMON_CUT_NO_UNWIND_TABLE);
    /* That is how a goroutine's stack ends. */
    if (!values[PMON_REGISTER_FP])
        return cut(walk, PMON_STACK_WHOLE);
    return step_by_record(walk, 2 * WORD);
}

static gboolean step_out_of_stub(Walk *walk)
{
    guint64 top = walk->registers.values[PMON_REGISTER_SP];
    if (PMON_IS_ARM64)
        return is_known(walk, PMON_REGISTER_RETURN) || cut(walk, PMON_CUT_NO_UNWIND_TABLE);
    pmon_register_set(&walk->registers, PMON_REGISTER_SP, top + WORD);
    return load(walk, PMON_REGISTER_RETURN, top);
}

/* The vDSO calls only itself, and keeps a frame record where it does. So a link register that leads
 * out of it holds the true return address, whether a record has been made for it or not. */
static gboolean step_out_of_vdso(Walk *walk, const Frame *frame)
{
    PmonRegisters *registers = &walk->registers;
    guint64 link = registers->values[PMON_REGISTER_RETURN] & ADDRESS_MASK, recorded;
    if (!is_known(walk, PMON_REGISTER_FP))
        return cut(walk, PMON_CUT_NO_UNWIND_TABLE);
    if (!pmon_capture_read(walk->capture, registers->values[PMON_REGISTER_FP] + WORD, &recorded))
        recorded = 0;
    recorded &= ADDRESS_MASK;
    PmonCodeAt linked = walk->find(link - 1, walk->data);
    if (is_known(walk, PMON_REGISTER_RETURN) && linked.origin != PMON_NOT_CODE &&
        linked.table != frame->code.table && recorded != link) {
        pmon_register_forget(registers, PMON_REGISTER_SP);
        return TRUE;
    }
    return step_by_record(walk, 0);
}

static gboolean step_out_of_signal(Walk *walk)
{
    guint64 saved = walk->registers.values[PMON_REGISTER_SP] + SIGNAL_FRAME_REGISTERS;
    if (!is_known(walk, PMON_REGISTER_SP))
        return cut(walk, PMON_CUT_NO_UNWIND_TABLE);
    for (guint number = 0; number <= PMON_REGISTER_PC; number++) {
        if (!load(walk, number, saved + number * WORD))
            return FALSE;
    }
    walk->is_interrupted = TRUE;
    return TRUE;
}

/* Makes the registers the caller's. FALSE if the stack ends here. */
static gboolean step(Walk *walk, const Frame *frame)
{
    if (frame->bare == PMON_BARE_SIGNAL_RETURN)
        return step_out_of_signal(walk);
    gboolean has_stepped = frame->rule                     ? step_by_rule(walk, frame)
                           : is_generated(frame)           ? step_through_generated(walk)
                           : frame->bare == PMON_BARE_GO   ? step_through_go(walk, frame)
                           : frame->bare == PMON_BARE_VDSO ? step_out_of_vdso(walk, frame)
                           : frame->bare == PMON_BARE_STUB && walk->is_interrupted
                               ? step_out_of_stub(walk)
                               : cut(walk, PMON_CUT_NO_UNWIND_TABLE);
    PmonRegisters *registers = &walk->registers;
    pmon_register_set(registers, PMON_REGISTER_PC,
                      registers->values[PMON_REGISTER_RETURN] & ADDRESS_MASK);
    pmon_register_forget(registers, PMON_REGISTER_RETURN);
    walk->is_interrupted = frame->rule && frame->rule->is_signal_frame;
    return has_stepped;
}

static void unwind_bytes(Walk *walk)
{
    walk->registers = walk->capture->registers;
    walk->is_interrupted = TRUE;
    PmonStackEnd fault = PMON_CUT_NO_UNWIND_TABLE;
    for (Frame frame; enter(walk, walk->registers.values[PMON_REGISTER_PC], fault, &frame);) {
        if (walk->capture->is_of_other_abi) {
            cut(walk, PMON_CUT_NO_UNWIND_TABLE);
            return;
        }
        /* Where no rule marks the outermost frame, as in Go, it returns to 0. */
        if (!step(walk, &frame) || (frame.rule && !walk->registers.values[PMON_REGISTER_PC]))
            return;
        walk->callee = frame.code.table;
        fault = fault_of(&frame);
    }
}

void pmon_unwind_user(const PmonCapture *capture, PmonFindCodeFunc find, gpointer data,
                      PmonStack *stack)
{
    Walk walk = {.capture = capture, .find = find, .data = data, .stack = stack};
    if (capture->registers.known)
        unwind_bytes(&walk);
    else
        check_chain(&walk);
}
