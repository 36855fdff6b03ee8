#include "profile/namer.h"

#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>

#include "helper/message.h"
#include "host/own_threads.h"
#include "host/placement.h"
#include "host/worker.h"
#include "profile/namer_child.h"

/* What one question may take. The first on a file may have to unpack hundreds of megabytes. */
#define LINES_CPU_US (10 * G_USEC_PER_SEC)
#define NAMES_CPU_US (1 * G_USEC_PER_SEC)
#define PATIENCE_MS 30000
#define LOOK_MS 50
/* After this the child ends, which gives back its memory. */
#define IDLE_S 60

struct PmonNamer {
    const PmonMachine *machine;
    const PmonCpus *watched;
    int wake;
    GThread *thread;
    PmonWorker child; /* the thread's own */

    pthread_mutex_t lock;
    pthread_cond_t changed;
    GQueue requests, results;
    int stopping; /* atomic */
};

typedef enum { ANSWERED, CHILD_ENDED, TOO_SLOW } Outcome;

/* Before main(), so that each program that can ask can also answer. */
__attribute__((constructor)) static void run_if_child(int argc, char **argv)
{
    pmon_namer_child_run(argv);
}

PmonNaming *pmon_naming_new(void)
{
    PmonNaming *naming = g_new(PmonNaming, 1);
    *naming = (PmonNaming){
        .items = g_array_new(FALSE, FALSE, sizeof(PmonNamingItem)),
        .lines = g_array_new(FALSE, FALSE, sizeof(PmonSourceLine)),
        .text = g_string_chunk_new(4096),
    };
    return naming;
}

void pmon_naming_free(PmonNaming *naming)
{
    g_clear_pointer(&naming->file, pmon_debug_file_unref);
    g_array_unref(naming->items);
    g_array_unref(naming->lines);
    g_string_chunk_free(naming->text);
    g_free(naming);
}

static const char *keep_text(PmonNaming *naming, const char *text)
{
    return text && *text ? g_string_chunk_insert_const(naming->text, text) : NULL;
}

void pmon_naming_add(PmonNaming *naming, gpointer subject, guint64 offset, const char *symbol)
{
    PmonNamingItem item = {subject, offset, keep_text(naming, symbol)};
    g_array_append_val(naming->items, item);
}

/* Fills @question from the item @first on. Returns its size. */
static gsize make_question(const PmonNaming *naming, guint first, PmonNamerQuestion *question)
{
    memset(question, 0, G_STRUCT_OFFSET(PmonNamerQuestion, symbols));
    question->file = naming->file ? naming->file->id : 0;
    gsize used = 0;
    while (first + question->count < naming->items->len &&
           question->count < PMON_QUESTION_ADDRESSES &&
           used + PMON_MAX_SYMBOL_NAME_BYTES < sizeof question->symbols) {
        const PmonNamingItem *item =
            &g_array_index(naming->items, PmonNamingItem, first + question->count);
        question->addresses[question->count++] =
            naming->file ? pmon_debug_file_address(naming->file, item->offset) : 0;
        g_strlcpy(question->symbols + used, item->symbol ? item->symbol : "",
                  PMON_MAX_SYMBOL_NAME_BYTES + 1);
        used += strlen(question->symbols + used) + 1;
    }
    return G_STRUCT_OFFSET(PmonNamerQuestion, symbols) + used;
}

/* Waits are counted and not timed, since both processes may be stopped meanwhile. */
static Outcome receive_answer(PmonNamer *namer, gint64 cpu_limit_us, GString *answer)
{
    struct pollfd child = {.fd = namer->child.socket, .events = POLLIN};
    char piece[PMON_ANSWER_PIECE_BYTES];
    for (guint waited_ms = 0; waited_ms < PATIENCE_MS && !g_atomic_int_get(&namer->stopping);) {
        if (poll(&child, 1, LOOK_MS) <= 0) {
            waited_ms += LOOK_MS;
            if (pmon_worker_cpu_us(&namer->child) > cpu_limit_us)
                break;
            continue;
        }
        gssize size = recv(child.fd, piece, sizeof piece, MSG_DONTWAIT);
        if (size <= 0)
            return CHILD_ENDED;
        g_string_append_len(answer, piece, size);
        if (size < PMON_ANSWER_PIECE_BYTES)
            return ANSWERED;
    }
    return TOO_SLOW;
}

/* Past the end, all strings are empty. */
static const char *take_string(const GString *answer, gsize *at)
{
    const char *text = answer->str + *at;
    *at = MIN(*at + strlen(text) + 1, answer->len);
    return text;
}

static void read_answer(PmonNaming *naming, guint first, guint count, const GString *answer)
{
    gsize at = 0;
    for (guint i = first; i < first + count; i++) {
        PmonNamingItem *item = &g_array_index(naming->items, PmonNamingItem, i);
        item->function = keep_text(naming, take_string(answer, &at));
        item->first_line = naming->lines->len;
        for (const char *number; *(number = take_string(answer, &at));) {
            PmonSourceLine line = {.number = g_ascii_strtoull(number, NULL, 10)};
            line.function = keep_text(naming, take_string(answer, &at));
            line.file = keep_text(naming, take_string(answer, &at));
            g_array_append_val(naming->lines, line);
        }
        item->n_lines = MIN(naming->lines->len - item->first_line, PMON_MAX_LINES);
    }
}

static gboolean is_rewritten(const PmonDebugFile *file)
{
    return file && pmon_file_has_changed(file->fd, &file->status);
}

/* Moves @next past the items that are answered. */
static Outcome ask(PmonNamer *namer, PmonNaming *naming, guint *next)
{
    const PmonDebugFile *file = naming->file;
    PmonNamerQuestion question;
    gsize size = make_question(naming, *next, &question);
    gint64 cpu_limit_us = pmon_worker_cpu_us(&namer->child) + (file ? LINES_CPU_US : NAMES_CPU_US);
    int socket = namer->child.socket;
    if (pmon_message_send(socket, "", 1, file ? file->alternate_fd : -1, 0) ||
        pmon_message_send(socket, &question, size, file ? file->fd : -1, 0))
        return CHILD_ENDED;
    g_autoptr(GString) answer = g_string_new(NULL);
    Outcome outcome = receive_answer(namer, cpu_limit_us, answer);
    if (outcome == ANSWERED && !is_rewritten(file)) {
        read_answer(naming, *next, question.count, answer);
        *next += question.count;
    }
    return outcome;
}

static void give_up_lines(PmonNaming *naming, PmonReasonCode code)
{
    naming->no_lines = pmon_verdict(code);
    g_clear_pointer(&naming->file, pmon_debug_file_unref);
}

static void answer_all(PmonNamer *namer, PmonNaming *naming)
{
    for (guint next = 0; next < naming->items->len && !naming->no_names.reason &&
                         !g_atomic_int_get(&namer->stopping);) {
        if (is_rewritten(naming->file))
            give_up_lines(naming, PMON_REASON_DEBUG_FILE_CHANGED);
        gboolean is_fresh = !namer->child.pid;
        if (is_fresh &&
            (naming->no_names = pmon_worker_start(&namer->child, PMON_NAMER_CHILD)).reason)
            return;
        Outcome outcome = ask(namer, naming, &next);
        if (outcome == ANSWERED)
            continue;
        pmon_worker_stop(&namer->child);
        /* An old child may have ended for what other files took of its memory. */
        if (outcome == CHILD_ENDED && !is_fresh)
            continue;
        if (naming->file) {
            give_up_lines(naming, PMON_REASON_DEBUG_FILE_UNREADABLE);
        } else {
            naming->no_names = pmon_verdict(PMON_REASON_SYMBOL_UNREADABLE);
            naming->names_are_hopeless = TRUE;
        }
    }
}

/* With the lock held. */
static void finish(PmonNamer *namer, PmonNaming *naming)
{
    g_queue_push_tail(&namer->results, naming);
    eventfd_write(namer->wake, 1);
}

/* With the lock held. FALSE if nothing has happened for long. */
static gboolean await_change(PmonNamer *namer)
{
    if (!namer->child.pid)
        return !pthread_cond_wait(&namer->changed, &namer->lock);
    struct timespec deadline = {.tv_sec = time(NULL) + IDLE_S};
    return !pthread_cond_timedwait(&namer->changed, &namer->lock, &deadline);
}

static gpointer run(gpointer data)
{
    PmonNamer *namer = data;
    pmon_placement_avoid(namer->machine, namer->watched);
    pthread_mutex_lock(&namer->lock);
    while (!g_atomic_int_get(&namer->stopping)) {
        PmonNaming *naming = g_queue_pop_head(&namer->requests);
        if (!naming && await_change(namer))
            continue;
        pthread_mutex_unlock(&namer->lock);
        if (naming)
            answer_all(namer, naming);
        else
            pmon_worker_stop(&namer->child);
        pthread_mutex_lock(&namer->lock);
        if (naming)
            finish(namer, naming);
    }
    pthread_mutex_unlock(&namer->lock);
    pmon_worker_stop(&namer->child);
    return NULL;
}

PmonNamer *pmon_namer_new(const PmonMachine *machine, const PmonCpus *watched, int wake)
{
    PmonNamer *namer = g_new(PmonNamer, 1);
    *namer = (PmonNamer){
        .machine = machine,
        .watched = watched,
        .wake = wake,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
    };
    return namer;
}

void pmon_namer_free(PmonNamer *namer)
{
    pthread_mutex_lock(&namer->lock);
    g_atomic_int_set(&namer->stopping, TRUE);
    pthread_cond_signal(&namer->changed);
    pthread_mutex_unlock(&namer->lock);
    g_clear_pointer(&namer->thread, g_thread_join);
    g_queue_clear_full(&namer->requests, (GDestroyNotify)pmon_naming_free);
    g_queue_clear_full(&namer->results, (GDestroyNotify)pmon_naming_free);
    g_free(namer);
}

void pmon_namer_request(PmonNamer *namer, PmonNaming *naming)
{
    if (!namer->thread)
        namer->thread = pmon_thread_start("pmon-namer", run, namer, &naming->no_names);
    pthread_mutex_lock(&namer->lock);
    if (namer->thread)
        g_queue_push_tail(&namer->requests, naming);
    else
        finish(namer, naming);
    pthread_cond_signal(&namer->changed);
    pthread_mutex_unlock(&namer->lock);
}

PmonNaming *pmon_namer_collect(PmonNamer *namer)
{
    pthread_mutex_lock(&namer->lock);
    PmonNaming *naming = g_queue_pop_head(&namer->results);
    pthread_mutex_unlock(&namer->lock);
    return naming;
}
