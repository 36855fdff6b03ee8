#include "profile/unwind_rule.h"

#include <dwarf.h>

#define MAX_STEPS 192
#define MAX_OPERANDS 16
#define WORD ((gint32)sizeof(guint64))

/* These take the result of the steps before them. */
enum { SET_FRAME_END = 0x100, SET_REGISTER, LOAD_REGISTER };

typedef struct {
    PmonUnwindStep steps[MAX_STEPS];
    guint n_steps;
    gboolean has_failed;
} Program;

static void emit(Program *program, guint operation, guint64 number, gint64 operand)
{
    program->has_failed |=
        program->n_steps == MAX_STEPS || number > PMON_REGISTER_PC || operand != (gint32)operand;
    if (!program->has_failed)
        program->steps[program->n_steps++] = (PmonUnwindStep){operation, number, operand};
}

/* On x86-64, an expression that names the return address's column means the PC. */
static void emit_register(Program *program, guint64 number, gint64 offset)
{
    gboolean is_pc = !PMON_IS_ARM64 && number == PMON_REGISTER_RETURN;
    emit(program, DW_OP_bregx, is_pc ? PMON_REGISTER_PC : number, offset);
}

/* What compilers, linkers and the assembly code of libc and OpenSSL use. */
static void emit_operation(Program *program, const Dwarf_Op *op)
{
    switch (op->atom) {
    case DW_OP_lit0 ... DW_OP_lit31:
        emit(program, DW_OP_consts, 0, op->atom - DW_OP_lit0);
        break;
    case DW_OP_const1u ... DW_OP_consts:
        emit(program, DW_OP_consts, 0, op->number);
        break;
    case DW_OP_breg0 ... DW_OP_breg31:
        emit_register(program, op->atom - DW_OP_breg0, op->number);
        break;
    case DW_OP_bregx:
        emit_register(program, op->number, op->number2);
        break;
    case DW_OP_regx:
        emit_register(program, op->number, 0);
        break;
    case DW_OP_plus_uconst:
        emit(program, op->atom, 0, op->number);
        break;
    case DW_OP_call_frame_cfa:
    case DW_OP_deref:
    case DW_OP_drop:
    case DW_OP_and:
    case DW_OP_ge:
    case DW_OP_minus:
    case DW_OP_mul:
    case DW_OP_plus:
    case DW_OP_shl:
        emit(program, op->atom, 0, 0);
        break;
    case DW_OP_stack_value:
        break;
    default:
        program->has_failed = TRUE;
    }
}

static void emit_expression(Program *program, const Dwarf_Op *ops, size_t n_ops)
{
    for (size_t i = 0; i < n_ops; i++)
        emit_operation(program, &ops[i]);
}

/* How far below the frame's end a register is saved, or 0. */
static gint64 saved_depth(const Dwarf_Op *ops, size_t n_ops)
{
    return n_ops == 2 && ops[0].atom == DW_OP_call_frame_cfa && ops[1].atom == DW_OP_plus_uconst
               ? (gint64)(0 - ops[1].number)
               : 0;
}

/* On arm64, compilers describe a frame by the stack pointer even where they keep a record. */
static gint16 record_depth(const Dwarf_Op *end, const gint64 *depths)
{
    gint64 depth = depths[PMON_REGISTER_FP];
    gboolean ends_by_record = end->atom == DW_OP_bregx && end->number == PMON_REGISTER_FP &&
                              (gint64)end->number2 == depth;
    return depth >= 2 * WORD && depth <= G_MAXINT16 &&
                   depths[PMON_REGISTER_RETURN] == depth - WORD && (PMON_IS_ARM64 || ends_by_record)
               ? depth
               : 0;
}

GBytes *pmon_unwind_rule_compile(const PmonFrameReader *reader, Dwarf_Frame *frame)
{
    bool is_signal_frame;
    Dwarf_Op *end;
    size_t n_ops;
    int return_column = reader->info(frame, NULL, NULL, &is_signal_frame);
    if (return_column != PMON_REGISTER_RETURN || reader->cfa(frame, &end, &n_ops) || !n_ops)
        return NULL;
    Program program = {.n_steps = 0};
    emit_expression(&program, end, n_ops);
    emit(&program, SET_FRAME_END, 0, 0);

    PmonUnwindRule head = {.is_signal_frame = is_signal_frame};
    gint64 depths[PMON_N_REGISTERS];
    for (int number = 0; number < PMON_N_REGISTERS; number++) {
        Dwarf_Op room[3], *ops;
        if (reader->location(frame, number, room, &ops, &n_ops))
            return NULL;
        depths[number] = saved_depth(ops, n_ops);
        head.saved_depth = CLAMP(depths[number], head.saved_depth, G_MAXINT16);
        /* Any other register that is "undefined" is kept: libdw 0.188 says so of an unused rbx. */
        head.is_outermost |= number == PMON_REGISTER_RETURN && !n_ops && ops;
        if (!n_ops)
            continue;
        gboolean is_value = ops[n_ops - 1].atom == DW_OP_stack_value || ops[0].atom == DW_OP_regx;
        emit_expression(&program, ops, n_ops);
        emit(&program, is_value ? SET_REGISTER : LOAD_REGISTER, number, 0);
    }
    if (program.has_failed)
        return NULL;
    head.record_depth = record_depth(end, depths);
    head.n_steps = program.n_steps;
    GByteArray *rule = g_byte_array_append(g_byte_array_new(), (guint8 *)&head, sizeof head);
    g_byte_array_append(rule, (guint8 *)program.steps, program.n_steps * sizeof *program.steps);
    return g_byte_array_free_to_bytes(rule);
}

typedef struct {
    const PmonCapture *capture;
    const PmonRegisters *callee;
    guint64 frame_end;
    guint64 operands[MAX_OPERANDS]; /* a ring, so that no program can overrun it */
    guint top;
    PmonStepResult result; /* of the expression under way */
} Machine;

static void push(Machine *machine, guint64 value)
{
    machine->operands[++machine->top % MAX_OPERANDS] = value;
}

static guint64 pop(Machine *machine)
{
    return machine->operands[machine->top-- % MAX_OPERANDS];
}

static guint64 load(Machine *machine, guint64 address)
{
    guint64 word = 0;
    if (!pmon_capture_read(machine->capture, address, &word) && machine->result == PMON_STEPPED)
        machine->result = PMON_STEP_LEAVES_COPY;
    return word;
}

static guint64 combine(guint operation, guint64 left, guint64 right)
{
    switch (operation) {
    case DW_OP_and:
        return left & right;
    case DW_OP_ge:
        return (gint64)left >= (gint64)right;
    case DW_OP_minus:
        return left - right;
    case DW_OP_mul:
        return left * right;
    case DW_OP_shl:
        return right < 64 ? left << right : 0;
    default:
        return left + right;
    }
}

static void evaluate(Machine *machine, const PmonUnwindStep *step)
{
    switch (step->operation) {
    case DW_OP_consts:
        push(machine, step->operand);
        break;
    case DW_OP_bregx:
        if (!pmon_register_is_known(machine->callee, step->number))
            machine->result = PMON_STEP_LACKS_REGISTER;
        push(machine, machine->callee->values[step->number] + step->operand);
        break;
    case DW_OP_call_frame_cfa:
        push(machine, machine->frame_end);
        break;
    case DW_OP_plus_uconst:
        push(machine, pop(machine) + step->operand);
        break;
    case DW_OP_deref:
        push(machine, load(machine, pop(machine)));
        break;
    case DW_OP_drop:
        pop(machine);
        break;
    default: {
        guint64 right = pop(machine);
        push(machine, combine(step->operation, pop(machine), right));
    }
    }
}

/* In an epilogue, compilers go on describing a register's slot after it has been popped. */
static gboolean is_popped(const Machine *machine, const PmonUnwindStep *step, guint64 slot)
{
    return step->operation == LOAD_REGISTER && step->number != PMON_REGISTER_RETURN &&
           machine->result == PMON_STEPPED &&
           pmon_register_is_known(machine->callee, PMON_REGISTER_SP) &&
           slot < machine->callee->values[PMON_REGISTER_SP];
}

PmonStepResult pmon_unwind_rule_apply(const PmonUnwindRule *rule, const PmonCapture *capture,
                                      PmonRegisters *registers)
{
    const PmonRegisters callee = *registers;
    Machine machine = {.capture = capture, .callee = &callee};
    for (const PmonUnwindStep *step = rule->steps; step < rule->steps + rule->n_steps; step++) {
        if (step->operation < SET_FRAME_END) {
            evaluate(&machine, step);
            continue;
        }
        guint64 value = pop(&machine);
        if (is_popped(&machine, step, value))
            continue;
        if (step->operation == LOAD_REGISTER)
            value = load(&machine, value);
        else if (step->operation == SET_FRAME_END)
            machine.frame_end = value;
        guint number = step->operation == SET_FRAME_END ? PMON_REGISTER_SP : step->number;
        if (machine.result == PMON_STEPPED)
            pmon_register_set(registers, number, value);
        else if (number == PMON_REGISTER_SP || number == PMON_REGISTER_RETURN)
            return machine.result;
        else
            pmon_register_forget(registers, number);
        machine.result = PMON_STEPPED;
    }
    return pmon_register_is_known(registers, PMON_REGISTER_RETURN) ? PMON_STEPPED
                                                                   : PMON_STEP_LACKS_REGISTER;
}
