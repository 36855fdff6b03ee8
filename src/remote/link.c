#include "remote/link.h"

#include <glib/gi18n-lib.h>

#include "model/error.h"
#include "model/request.h"
#include "remote/connection.h"
#include "remote/ssh_failure.h"

#define MAX_KEPT_BYTES (256 << 20)
#define MESSAGE_COST 128
#define FIRST_RETRY_MS 500
#define LAST_RETRY_MS 8000
/* How long a window stands still for an answer; and after how many beats it no longer tries. */
#define WINDOW_PATIENCE_US (10 * G_TIME_SPAN_SECOND)
#define DOUBTFUL_BEATS 2
#define BEAT_US (PMON_BEAT_MS * G_TIME_SPAN_MILLISECOND)

typedef struct {
    guint kind, subject;
    GBytes *bytes;
} Message;

typedef struct {
    guint serial;
    GSourceOnceFunc done;
    gpointer data;
} Waiter;

struct PmonLink {
    char *host;
    PmonPrompting prompting, present_prompting;
    PmonLinkListener listener;
    PmonLexicon *lexicon;
    PmonSsh *ssh;
    PmonConnection *connection; /* NULL while it is down */

    GQueue kept; /* of Message */
    gsize kept_bytes;
    GArray *waiters;
    guint serial, delivery;

    guint beat_timer, n_silent_beats, n_unechoed_beats;
    gint64 next_beat_us;
    gboolean is_stalled; /* a question got no answer, and nothing has come since */

    gboolean was_up, is_greeting, is_given_up;
    char *loss;      /* why it went down, until the listener has heard */
    char *complaint; /* the last failure to connect again that the user was told */
    GError *failure; /* of the first connection */
    guint retry_timer, retry_ms;
    gint64 offset_ns, skew_ns;
};

static void connect_with(PmonLink *link, PmonPrompting prompting);
static void deliver_soon(PmonLink *link);

static gint64 own_clock_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_BOOTTIME, &time);
    return time.tv_sec * PMON_NS_PER_S + time.tv_nsec;
}

gint64 pmon_link_now_ns(const PmonLink *link)
{
    return CLAMP(own_clock_ns() + link->skew_ns, 0, 2 * PMON_MAX_REMOTE_NS);
}

gint64 pmon_link_offset_ns(const PmonLink *link)
{
    return link->offset_ns;
}

void pmon_link_set_clock(PmonLink *link, gint64 far_ns)
{
    link->offset_ns = link->was_up ? pmon_link_now_ns(link) - far_ns : 0;
    link->skew_ns = far_ns + link->offset_ns - own_clock_ns();
}

gboolean pmon_link_is_up(const PmonLink *link)
{
    return link->connection != NULL;
}

PmonVerdict pmon_link_verdict(const PmonLink *link)
{
    return pmon_verdict(link->connection ? PMON_REASON_NO_ANSWER : PMON_REASON_LINK_DOWN,
                        link->host);
}

/* Takes @cause, which may be NULL. The rest waits for the main loop, since this may be in a call.
 */
static void lose(PmonLink *link, char *cause)
{
    g_autofree char *owned = cause;
    if (!link->connection)
        return;
    g_clear_pointer(&link->connection, pmon_connection_free);
    g_clear_pointer(&link->ssh, pmon_ssh_free);
    g_clear_handle_id(&link->beat_timer, g_source_remove);
    link->loss = g_strdup(cause ? cause : "");
    deliver_soon(link);
}

static void lose_to_garbage(PmonLink *link)
{
    lose(link, g_strdup(_("It sent what is not of this protocol. A program that its login starts "
                          "may be writing to the standard output.")));
}

static void message_free(gpointer data)
{
    Message *message = data;
    g_bytes_unref(message->bytes);
    g_free(message);
}

static PmonCoder fields_of(const PmonLink *link, GBytes *bytes)
{
    guint kind, subject;
    return pmon_coder_for_reading(link->lexicon, g_bytes_get_data(bytes, NULL),
                                  g_bytes_get_size(bytes), &kind, &subject);
}

/* What later messages rest on cannot wait for its turn. FALSE for a fault. */
static gboolean take_in(PmonLink *link, PmonWire bytes)
{
    Message message;
    gsize size = bytes.end - bytes.at;
    PmonCoder fields =
        pmon_coder_for_reading(link->lexicon, bytes.at, size, &message.kind, &message.subject);
    if (!pmon_coder_is_sound(&fields))
        return FALSE;
    if (message.kind == PMON_SAY_REASON) {
        pmon_lexicon_read_reason(&fields);
    } else if (message.kind == PMON_SAY_ECHO) {
        gint64 far_ns = (gint64)pmon_code_number(&fields, 0, PMON_MAX_REMOTE_NS);
        /* One that has waited on a slow link tells nothing of the present. */
        if (link->n_unechoed_beats == 1 && !link->is_greeting)
            link->skew_ns = far_ns + link->offset_ns - own_clock_ns();
        link->n_unechoed_beats -= link->n_unechoed_beats > 0;
    } else {
        message.bytes = g_bytes_new(bytes.at, size);
        g_queue_push_tail(&link->kept, g_memdup2(&message, sizeof message));
        link->kept_bytes += MESSAGE_COST + size;
    }
    return pmon_coder_is_sound(&fields) && link->kept_bytes <= MAX_KEPT_BYTES;
}

static void receive(PmonLink *link)
{
    gssize got = pmon_connection_read(link->connection);
    if (got > 0) {
        link->n_silent_beats = 0;
        link->is_stalled = FALSE;
    }
    PmonWire bytes;
    PmonNext next;
    while ((next = pmon_connection_next(link->connection, &bytes)) == PMON_NEXT_MESSAGE &&
           take_in(link, bytes))
        continue;
    if (next != PMON_NEXT_NOTHING)
        lose_to_garbage(link);
    else if (got < 0)
        lose(link, pmon_ssh_last_words(link->ssh));
}

static GBytes *take_kept(PmonLink *link, GList *place)
{
    g_autofree Message *message = place->data;
    g_queue_delete_link(&link->kept, place);
    link->kept_bytes -= MESSAGE_COST + g_bytes_get_size(message->bytes);
    return message->bytes;
}

/* Those that wait for @serial, or with 0 all. */
static void wake_waiters(PmonLink *link, guint serial)
{
    for (guint i = 0; i < link->waiters->len;) {
        Waiter waiter = g_array_index(link->waiters, Waiter, i);
        if (serial && waiter.serial != serial) {
            i++;
            continue;
        }
        g_array_remove_index(link->waiters, i);
        waiter.done(waiter.data);
    }
}

static void hand_on(PmonLink *link, GList *place)
{
    Message message = *(Message *)place->data;
    g_autoptr(GBytes) bytes = take_kept(link, place);
    PmonCoder fields = fields_of(link, bytes);
    if (message.kind != PMON_SAY_ANSWER)
        link->listener.received(message.kind, message.subject, &fields, link->listener.data);
    else if (message.subject)
        wake_waiters(link, message.subject);
    if (!pmon_coder_is_sound(&fields))
        lose_to_garbage(link);
}

/* The first from @place on. */
static GList *find_kept(GList *place, guint first, guint last, guint subject)
{
    for (; place; place = place->next) {
        const Message *message = place->data;
        if (message->kind >= first && message->kind <= last && message->subject == subject)
            return place;
    }
    return NULL;
}

void pmon_link_deliver(PmonLink *link, PmonMessageKind first, PmonMessageKind last, guint subject)
{
    for (GList *place; (place = find_kept(link->kept.head, first, last, subject));)
        hand_on(link, place);
}

static void tell(PmonLink *link, const char *text, gboolean is_error)
{
    link->listener.told(text, is_error, link->listener.data);
}

static void on_retry(gpointer data)
{
    PmonLink *link = data;
    link->retry_timer = 0;
    connect_with(link, PMON_PROMPT_NEVER);
}

static void retry_later(PmonLink *link)
{
    link->retry_ms = CLAMP(2 * link->retry_ms, FIRST_RETRY_MS, LAST_RETRY_MS);
    link->retry_timer = g_timeout_add_once(link->retry_ms, on_retry, link);
}

static void deliver(gpointer data)
{
    PmonLink *link = data;
    g_clear_handle_id(&link->delivery, g_source_remove);
    while (link->kept.head)
        hand_on(link, link->kept.head);
    g_autofree char *loss = g_steal_pointer(&link->loss);
    if (loss && link->was_up) {
        g_autofree char *text =
            g_strdup_printf(_("The link to %s was lost. Connecting again…"), link->host);
        g_autofree char *whole = g_strjoin(" ", text, *loss ? loss : NULL, NULL);
        wake_waiters(link, 0);
        link->listener.lost(link->listener.data);
        tell(link, whole, FALSE);
        retry_later(link);
    }
    link->listener.delivered(link->listener.data);
}

static void deliver_soon(PmonLink *link)
{
    if (!link->delivery)
        link->delivery = g_timeout_add_once(0, deliver, link);
}

static void on_input(gpointer link)
{
    receive(link);
    deliver(link);
}

static void beat(PmonLink *link)
{
    g_auto(PmonCoder) message = pmon_link_message(link, PMON_TELL_BEAT, 0);
    pmon_code_number(&message, link->n_unechoed_beats++, G_MAXUINT);
    pmon_link_tell(link, &message);
    link->next_beat_us = g_get_monotonic_time() + BEAT_US;
    /* Beats are counted and not seconds, so that a time in which we did not run is not held against
     * the agent. */
    if (++link->n_silent_beats > PMON_CLIENT_PATIENCE_BEATS)
        lose(link, g_strdup_printf(_("It was silent for %d seconds."),
                                   PMON_CLIENT_PATIENCE_BEATS * PMON_BEAT_MS / 1000));
}

static gboolean on_beat_timer(gpointer data)
{
    PmonLink *link = data;
    if (g_get_monotonic_time() + BEAT_US / 2 >= link->next_beat_us)
        beat(link);
    return G_SOURCE_CONTINUE;
}

static void complain(PmonLink *link, const char *complaint)
{
    if (!g_strcmp0(link->complaint, complaint))
        return;
    g_free(link->complaint);
    link->complaint = g_strdup(complaint);
    tell(link, complaint, TRUE);
}

/* A login that keeps failing could get the user locked out, so one that needs them is asked once.
 */
static void on_failed(const GError *error, gpointer data)
{
    PmonLink *link = data;
    g_clear_pointer(&link->ssh, pmon_ssh_free);
    gboolean needs_user = g_error_matches(error, PMON_SSH_ERROR, PMON_SSH_ERROR_NEEDS_USER);
    if (!link->was_up) {
        link->failure = g_error_copy(error);
    } else if (needs_user && link->present_prompting != link->prompting) {
        connect_with(link, link->prompting);
    } else if (needs_user) {
        link->is_given_up = TRUE;
        g_autofree char *text =
            g_strjoin(" ", error->message,
                      link->prompting == PMON_PROMPT_IN_DIALOG ? _("Choose Connect… to try again.")
                                                               : _("No more tries are made."),
                      NULL);
        tell(link, text, TRUE);
    } else {
        if (!g_error_matches(error, PMON_SSH_ERROR, PMON_SSH_ERROR_UNREACHABLE))
            complain(link, error->message);
        retry_later(link);
    }
}

static void on_greeted(int input, int output, gpointer data)
{
    PmonLink *link = data;
    link->connection = pmon_connection_new(input, output, on_input, NULL, link);
    g_auto(PmonCoder) alive = pmon_link_message(link, PMON_TELL_ALIVE, 0);
    pmon_connection_keep_alive(link->connection, &alive, 2 * BEAT_US);
    link->n_silent_beats = link->n_unechoed_beats = 0;
    link->next_beat_us = g_get_monotonic_time() + BEAT_US;
    link->beat_timer = g_timeout_add(PMON_BEAT_MS, on_beat_timer, link);
    link->is_stalled = FALSE;
    pmon_lexicon_forget_reasons(link->lexicon);
    g_autoptr(GError) error = NULL;
    link->is_greeting = TRUE;
    gboolean is_up = link->listener.connected(link->listener.data, &error);
    link->is_greeting = FALSE;
    if (!is_up) {
        lose(link, NULL);
        g_clear_pointer(&link->loss, g_free);
        g_queue_clear_full(&link->kept, message_free);
        link->kept_bytes = 0;
        on_failed(error, link);
        return;
    }
    g_autofree char *text = g_strdup_printf(_("The link to %s is back."), link->host);
    if (link->was_up)
        tell(link, text, FALSE);
    g_clear_pointer(&link->complaint, g_free);
    link->was_up = TRUE;
    link->retry_ms /= 4;
    deliver_soon(link);
}

static void connect_with(PmonLink *link, PmonPrompting prompting)
{
    PmonSshListener listener = {.greeted = on_greeted, .failed = on_failed, .data = link};
    g_autoptr(GError) error = NULL;
    link->present_prompting = prompting;
    link->ssh = pmon_ssh_start(link->host, prompting, &listener, &error);
    if (!link->ssh)
        on_failed(error, link);
}

PmonLink *pmon_link_new(const char *host, PmonPrompting prompting, const PmonLinkListener *listener)
{
    PmonLink *link = g_new(PmonLink, 1);
    *link = (PmonLink){.host = g_strdup(host),
                       .prompting = prompting,
                       .listener = *listener,
                       .lexicon = pmon_lexicon_new(NULL, NULL),
                       .waiters = g_array_new(FALSE, FALSE, sizeof(Waiter))};
    return link;
}

gboolean pmon_link_open(PmonLink *link, GError **error)
{
    if (!pmon_ssh_check_host(link->host, error))
        return FALSE;
    connect_with(link, link->prompting);
    while (!link->was_up && !link->failure)
        g_main_context_iteration(NULL, TRUE);
    if (link->failure)
        g_propagate_error(error, g_steal_pointer(&link->failure));
    return link->was_up;
}

void pmon_link_try_again(PmonLink *link)
{
    if (!link->is_given_up)
        return;
    link->is_given_up = FALSE;
    connect_with(link, link->prompting);
}

void pmon_link_free(PmonLink *link)
{
    lose(link, NULL);
    wake_waiters(link, 0);
    g_clear_pointer(&link->ssh, pmon_ssh_free);
    g_clear_handle_id(&link->delivery, g_source_remove);
    g_clear_handle_id(&link->retry_timer, g_source_remove);
    g_queue_clear_full(&link->kept, message_free);
    g_array_unref(link->waiters);
    pmon_lexicon_free(link->lexicon);
    g_free(link->loss);
    g_free(link->complaint);
    g_free(link->host);
    g_free(link);
}

PmonCoder pmon_link_message(PmonLink *link, PmonMessageKind kind, guint subject)
{
    return pmon_coder_for_writing(link->lexicon, kind, subject);
}

void pmon_link_tell(PmonLink *link, const PmonCoder *message)
{
    if (!link->connection)
        return;
    pmon_connection_send(link->connection, message);
    pmon_connection_flush(link->connection);
}

PmonQuestion pmon_question_begin(PmonLink *link, PmonMessageKind kind)
{
    guint serial = ++link->serial;
    return (PmonQuestion){.link = link,
                          .serial = serial,
                          .fields = pmon_link_message(link, kind, serial),
                          .is_patient =
                              link->prompting != PMON_PROMPT_IN_DIALOG || link->is_greeting};
}

static GBytes *wait_for_answer(const PmonQuestion *call)
{
    PmonLink *link = call->link;
    gint64 deadline_us = g_get_monotonic_time() + WINDOW_PATIENCE_US;
    link->is_stalled |= link->n_silent_beats > DOUBTFUL_BEATS;
    for (GList *seen = NULL, *place;;) {
        place = find_kept(seen ? seen : link->kept.head, PMON_SAY_ANSWER, PMON_SAY_ANSWER,
                          call->serial);
        if (place)
            return take_kept(link, place);
        seen = link->kept.tail;
        gint64 now_us = g_get_monotonic_time();
        link->is_stalled |= now_us > deadline_us;
        if (!link->connection || (link->is_stalled && !call->is_patient))
            return NULL;
        if (now_us >= link->next_beat_us)
            beat(link);
        else if (pmon_connection_wait(link->connection,
                                      (int)((link->next_beat_us - now_us) / 1000) + 1))
            receive(link);
    }
}

static gboolean fail_for_link(const PmonLink *link, GError **error)
{
    return pmon_fail(error, "%s%s%s", pmon_reason_text(pmon_link_verdict(link).reason),
                     link->loss && *link->loss ? " " : "", link->loss ? link->loss : "");
}

static void forget_fields(PmonQuestion *call)
{
    pmon_question_clear(call);
    call->fields = (PmonCoder){.wire = pmon_wire_of("", 0), .lexicon = call->link->lexicon};
    pmon_coder_require(&call->fields, FALSE);
}

gboolean pmon_question_ask(PmonQuestion *call, GError **error)
{
    PmonLink *link = call->link;
    gboolean fits = call->fields.bytes->len <= PMON_MAX_MESSAGE_BYTES;
    if (fits)
        pmon_link_tell(link, &call->fields);
    forget_fields(call);
    if (!fits)
        return pmon_fail(error, _("At most %d MiB can be sent to %s at once."),
                         PMON_MAX_MESSAGE_BYTES >> 20, link->host);
    call->answer = wait_for_answer(call);
    deliver_soon(link);
    if (!call->answer)
        return fail_for_link(link, error);
    call->fields = fields_of(link, call->answer);
    guint code = pmon_code_number(&call->fields, 0, 1 + PMON_ERROR_USAGE);
    if (!code)
        return pmon_question_end(call, error);
    g_autofree char *message = pmon_get_text(&call->fields, PMON_TEXT_NAME);
    call->was_answered = pmon_question_end(call, error);
    if (call->was_answered)
        g_set_error_literal(error, PMON_ERROR, (int)code - 1, message);
    forget_fields(call);
    return FALSE;
}

void pmon_question_ask_async(PmonQuestion *call, GSourceOnceFunc done, gpointer data)
{
    if (!call->link->connection) {
        done(data);
        return;
    }
    Waiter waiter = {.serial = call->serial, .done = done, .data = data};
    g_array_append_val(call->link->waiters, waiter);
    pmon_link_tell(call->link, &call->fields);
}

gboolean pmon_question_end(PmonQuestion *call, GError **error)
{
    if (pmon_coder_is_sound(&call->fields))
        return TRUE;
    if (!call->answer)
        return FALSE;
    lose_to_garbage(call->link);
    return fail_for_link(call->link, error);
}

void pmon_question_clear(PmonQuestion *call)
{
    pmon_coder_clear(&call->fields);
    g_clear_pointer(&call->answer, g_bytes_unref);
}
