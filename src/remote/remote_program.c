#include "remote/remote_program.h"

#include <errno.h>
#include <unistd.h>

#include "model/descriptor.h"
#include "model/printable.h"
#include "remote/values.h"

#define MAX_CHARACTER_BYTES 4

struct PmonRemoteProgram {
    PmonFollowed followed;
    PmonLink *link;
    PmonRemoteProgram **slot;
    PmonProgramChoice choice; /* without a command */
    guint number;             /* the serial of the question that chose it */
    GString *result;
    GString *unfinished[PMON_OUTLET_RESULT]; /* the start of a character */
    gboolean has_ended, is_end_told;
    int status;
};

/* Whoever reads it may have seen enough, which is no concern of the counting. */
static void print_as_text(int fd, GString *text)
{
    const char *end = text->str + text->len, *last = g_utf8_find_prev_char(text->str, end);
    gboolean is_unfinished = last && end - last < MAX_CHARACTER_BYTES && *last &&
                             g_utf8_get_char_validated(last, end - last) == (gunichar)-2;
    gssize length = (is_unfinished ? last : end) - text->str;
    g_autofree char *valid = g_utf8_make_valid(text->str, length);
    g_autofree char *printable = pmon_printable_lines(valid);
    pmon_write_all(fd, printable, strlen(printable));
    g_string_erase(text, 0, length);
}

/* Only a file or a pipe gets the command's bytes as they are. */
static void read_output(PmonRemoteProgram *program, PmonCoder *fields)
{
    PmonOutlet outlet = pmon_code_number(fields, 0, PMON_N_OUTLETS - 1);
    PmonWire part = pmon_code_bytes(fields, NULL, 0);
    const char *bytes = (const char *)part.at;
    gssize size = part.end - part.at;
    int fd = outlet == PMON_OUTLET_STDOUT ? STDOUT_FILENO : STDERR_FILENO;
    if (!pmon_coder_require(fields, program->followed.is_command))
        return;
    if (outlet == PMON_OUTLET_RESULT) {
        if (pmon_coder_require(fields, program->result &&
                                           program->result->len + size <= PMON_MAX_RESULT_BYTES))
            g_string_append_len(program->result, bytes, size);
    } else if (fd == STDERR_FILENO || isatty(fd)) {
        print_as_text(fd, g_string_append_len(program->unfinished[outlet], bytes, size));
    } else {
        pmon_write_all(fd, bytes, size);
    }
}

void pmon_remote_program_receive(PmonRemoteProgram *program, guint kind, guint subject,
                                 PmonCoder *fields)
{
    if (subject != program->number || program->has_ended)
        return;
    if (kind == PMON_SAY_OUTPUT) {
        read_output(program, fields);
    } else {
        program->status = (int)pmon_code_number(fields, 0, G_MAXUINT8);
        program->has_ended = pmon_coder_is_sound(fields);
    }
}

void pmon_remote_program_end_delivery(PmonRemoteProgram *program)
{
    if (!program->has_ended || program->is_end_told)
        return;
    program->is_end_told = TRUE;
    if (program->followed.on_end)
        program->followed.on_end(program->followed.data);
}

void pmon_remote_program_lose(PmonRemoteProgram *program)
{
    if (program->has_ended || !program->followed.is_command)
        return;
    program->has_ended = TRUE;
    program->status = PMON_STATUS_OF_LOST_COMMAND;
}

static PmonQuestion begin_choice(PmonLink *link, const PmonProgramChoice *choice, gboolean is_own)
{
    PmonQuestion call = pmon_question_begin(link, PMON_ASK_FOLLOW);
    pmon_code_choice(&call.fields, (PmonProgramChoice *)choice);
    pmon_code_number(&call.fields, is_own, 1);
    return call;
}

void pmon_remote_program_resume(PmonRemoteProgram *program, gboolean was_rebooted)
{
    program->has_ended |= was_rebooted;
    if (program->has_ended)
        return;
    g_auto(PmonQuestion) call = begin_choice(program->link, &program->choice, FALSE);
    program->number = call.serial;
    program->has_ended = !pmon_question_ask(&call, NULL) && pmon_link_is_up(program->link);
}

static gboolean release(PmonFollowed *followed, GError **error)
{
    g_auto(PmonQuestion) call =
        pmon_question_begin(((PmonRemoteProgram *)followed)->link, PMON_ASK_RELEASE);
    return !followed->is_command || pmon_question_ask(&call, error);
}

static void send_signal(PmonFollowed *followed, int number)
{
    PmonRemoteProgram *program = (PmonRemoteProgram *)followed;
    g_auto(PmonCoder) message = pmon_link_message(program->link, PMON_TELL_SIGNAL, program->number);
    pmon_code_number(&message, number, NSIG - 1);
    pmon_link_tell(program->link, &message);
}

static int wait_for(PmonFollowed *followed)
{
    PmonRemoteProgram *program = (PmonRemoteProgram *)followed;
    while (followed->is_command && !program->has_ended)
        g_main_context_iteration(NULL, TRUE);
    return program->status;
}

static gboolean has_ended(PmonFollowed *followed)
{
    return ((PmonRemoteProgram *)followed)->has_ended;
}

static void clear(PmonFollowed *followed)
{
    PmonRemoteProgram *program = (PmonRemoteProgram *)followed;
    if (*program->slot == program)
        *program->slot = NULL;
    g_clear_pointer(&program->choice.ids, g_array_unref);
    for (guint i = 0; i < G_N_ELEMENTS(program->unfinished); i++)
        g_string_free(program->unfinished[i], TRUE);
}

PmonFollowed *pmon_remote_program_new(PmonLink *link, const PmonProgramChoice *choice,
                                      GString *result, PmonRemoteProgram **slot, GError **error)
{
    static const PmonFollowedOps ops = {.release = release,
                                        .signal = send_signal,
                                        .wait = wait_for,
                                        .has_ended = has_ended,
                                        .clear = clear};
    g_auto(PmonQuestion) call = begin_choice(link, choice, result != NULL);
    if (!pmon_question_ask(&call, error))
        return NULL;
    PmonRemoteProgram *program = g_new(PmonRemoteProgram, 1);
    *program = (PmonRemoteProgram){
        .followed = {.ops = &ops,
                     .target.kind = choice->command ? PMON_TARGET_COMMAND : PMON_TARGET_PROCESS,
                     .is_command = choice->command != NULL},
        .link = link,
        .slot = slot,
        .choice = *choice,
        .number = call.serial,
        .result = result,
        .unfinished = {g_string_new(NULL), g_string_new(NULL)},
    };
    g_autoptr(PmonFollowed) followed = &program->followed;
    pmon_code_followed(&call.fields, followed);
    program->choice.command = NULL;
    program->choice.ids = choice->ids ? g_array_ref(choice->ids) : NULL;
    program->choice.chosen_at = MAX(followed->chosen_at, 1);
    if (!pmon_question_end(&call, error))
        return NULL;
    *slot = program;
    return g_steal_pointer(&followed);
}
