#include "profile/outbox.h"

#include <pthread.h>

struct PmonOutbox {
    guint max_entries;
    pthread_mutex_t lock;
    PmonSampleBatch *batch;
    guint64 number;
    gint64 until_ns;
    PmonSampleLoss overflow; /* all that found the batch full; without a reason while none did */
};

static void begin_batch(PmonOutbox *outbox)
{
    outbox->batch = pmon_sample_batch_new();
    outbox->batch->from_ns = outbox->until_ns;
    outbox->number++;
    outbox->overflow = (PmonSampleLoss){.from_ns = G_MAXINT64, .to_ns = G_MININT64};
}

PmonOutbox *pmon_outbox_new(gint64 started_ns, guint max_entries)
{
    PmonOutbox *outbox = g_new(PmonOutbox, 1);
    *outbox = (PmonOutbox){
        .max_entries = max_entries,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .until_ns = started_ns,
    };
    begin_batch(outbox);
    return outbox;
}

void pmon_outbox_free(PmonOutbox *outbox)
{
    pmon_sample_batch_unref(outbox->batch);
    g_free(outbox);
}

static gboolean is_full(const PmonOutbox *outbox)
{
    const PmonSampleBatch *batch = outbox->batch;
    return batch->samples->len + batch->calls->len + batch->locations->len + batch->losses->len >=
           outbox->max_entries;
}

static void overflow(PmonOutbox *outbox, gint64 from_ns, gint64 to_ns, guint64 count)
{
    PmonSampleLoss *loss = &outbox->overflow;
    loss->from_ns = MIN(loss->from_ns, from_ns);
    loss->to_ns = MAX(loss->to_ns, to_ns);
    loss->count += count;
    if (!loss->reason)
        loss->reason = pmon_verdict(PMON_REASON_SAMPLES_TOO_MANY).reason;
}

static void define_location(PmonOutbox *outbox, PmonOutboxLocation *location)
{
    pmon_sample_batch_define_location(outbox->batch, location->value);
    location->batch = outbox->number;
}

static void define_thread(PmonOutbox *outbox, PmonOutboxThread *thread)
{
    pmon_sample_batch_define_thread(outbox->batch, thread->value);
    thread->batch = outbox->number;
}

static guint32 refer_to(PmonOutbox *outbox, PmonOutboxLocation *location)
{
    if (location && location->batch != outbox->number)
        define_location(outbox, location);
    return location ? location->value.id : PMON_NO_LOCATION;
}

void pmon_outbox_add_stack(PmonOutbox *outbox, PmonSample sample, PmonOutboxThread *thread,
                           PmonOutboxLocation *const *stack, guint depth)
{
    pthread_mutex_lock(&outbox->lock);
    if (is_full(outbox)) {
        overflow(outbox, sample.time_ns, sample.time_ns, sample.count);
    } else {
        if (thread->batch != outbox->number)
            define_thread(outbox, thread);
        sample.thread = thread->value.id;
        sample.callers = PMON_NO_CALL;
        for (guint i = depth; i-- > 1;) {
            PmonCall call = {.caller = sample.callers, .location = refer_to(outbox, stack[i])};
            sample.callers = pmon_sample_batch_define_call(outbox->batch, call);
        }
        sample.location = refer_to(outbox, depth ? stack[0] : NULL);
        pmon_sample_batch_add(outbox->batch, &sample);
    }
    pthread_mutex_unlock(&outbox->lock);
}

void pmon_outbox_add_sample(PmonOutbox *outbox, PmonSample sample, PmonOutboxThread *thread,
                            PmonOutboxLocation *location)
{
    sample.stack_end = PMON_STACK_NOT_TAKEN;
    pmon_outbox_add_stack(outbox, sample, thread, &location, 1);
}

void pmon_outbox_redefine_thread(PmonOutbox *outbox, PmonOutboxThread *thread)
{
    pthread_mutex_lock(&outbox->lock);
    if (thread->batch)
        define_thread(outbox, thread);
    pthread_mutex_unlock(&outbox->lock);
}

void pmon_outbox_rename(PmonOutbox *outbox, PmonOutboxLocation *location)
{
    pthread_mutex_lock(&outbox->lock);
    /* Even when full: only a location that a batch has had is renamed, and seldom twice. */
    if (location->batch)
        define_location(outbox, location);
    pthread_mutex_unlock(&outbox->lock);
}

void pmon_outbox_add_loss(PmonOutbox *outbox, PmonSampleLoss loss)
{
    pthread_mutex_lock(&outbox->lock);
    if (is_full(outbox))
        overflow(outbox, loss.from_ns, loss.to_ns, loss.count);
    else
        g_array_append_val(outbox->batch->losses, loss);
    pthread_mutex_unlock(&outbox->lock);
}

void pmon_outbox_advance(PmonOutbox *outbox, gint64 until_ns)
{
    pthread_mutex_lock(&outbox->lock);
    outbox->until_ns = MAX(outbox->until_ns, until_ns);
    pthread_mutex_unlock(&outbox->lock);
}

PmonSampleBatch *pmon_outbox_take(PmonOutbox *outbox, gint64 *until_ns)
{
    pthread_mutex_lock(&outbox->lock);
    PmonSampleBatch *batch = outbox->batch;
    if (outbox->overflow.reason)
        g_array_append_val(batch->losses, outbox->overflow);
    *until_ns = outbox->until_ns;
    begin_batch(outbox);
    pthread_mutex_unlock(&outbox->lock);
    return batch;
}
