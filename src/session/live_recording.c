#include "session/live_recording.h"

#include <glib/gi18n-lib.h>

#include "recording/header.h"
#include "sink/recorder.h"

/* A recording that has stopped, and waits for its last samples and their names. */
typedef struct {
    PmonLiveRecording *owner; /* NULL once it has stopped waiting */
    PmonRecorder *recorder;
} Closing;

struct PmonLiveRecording {
    PmonSink sink;
    PmonFeed *feed;
    const PmonDataset *dataset;
    PmonRecordingNewsFunc told;
    gpointer data;
    PmonRecorder *recorder; /* NULL unless it is on */
    Closing *closing;       /* or NULL */
    GHashTable *entities;   /* the IDs of all that it has had */
};

static void warn_of_size(PmonLiveRecording *recording, const PmonSchema *schema)
{
    g_autofree char *warning = pmon_header_warn_of_size(recording->entities, schema);
    if (warning)
        recording->told(warning, TRUE, NULL, recording->data);
}

static void take_schema(PmonSink *sink, const PmonSchema *schema)
{
    PmonLiveRecording *recording = (PmonLiveRecording *)sink;
    if (!recording->recorder)
        return;
    pmon_sink_schema(pmon_recorder_sink(recording->recorder), schema);
    if (!pmon_recorder_is_outdated(recording->recorder))
        warn_of_size(recording, schema);
}

static void take_frame(PmonSink *sink, const PmonFrame *frame)
{
    PmonLiveRecording *recording = (PmonLiveRecording *)sink;
    if (recording->recorder)
        pmon_sink_frame(pmon_recorder_sink(recording->recorder), frame);
}

static void take_samples(PmonSink *sink, const PmonSampleBatch *batch)
{
    PmonLiveRecording *recording = (PmonLiveRecording *)sink;
    if (recording->recorder)
        pmon_sink_samples(pmon_recorder_sink(recording->recorder), batch);
    if (recording->closing)
        pmon_sink_samples(pmon_recorder_sink(recording->closing->recorder), batch);
}

PmonLiveRecording *pmon_live_recording_new(PmonFeed *feed, const PmonDataset *dataset,
                                           PmonRecordingNewsFunc told, gpointer data)
{
    static const PmonSinkOps ops = {
        .schema = take_schema, .frame = take_frame, .samples = take_samples};
    PmonLiveRecording *recording = g_new(PmonLiveRecording, 1);
    *recording = (PmonLiveRecording){.sink = {&ops},
                                     .feed = feed,
                                     .dataset = dataset,
                                     .told = told,
                                     .data = data,
                                     .entities = g_hash_table_new(NULL, NULL)};
    return recording;
}

PmonSink *pmon_live_recording_sink(PmonLiveRecording *recording)
{
    return &recording->sink;
}

static void end_closing(PmonLiveRecording *recording)
{
    Closing *closing = g_steal_pointer(&recording->closing);
    g_autoptr(PmonRecorder) recorder = closing->recorder;
    g_autoptr(GError) error = NULL;
    closing->owner = NULL;
    if (!pmon_recorder_finish_samples(recorder, &error))
        recording->told(error->message, TRUE, pmon_recorder_path(recorder), recording->data);
}

static void on_names_known(gpointer data)
{
    g_autofree Closing *closing = data;
    if (closing->owner)
        end_closing(closing->owner);
}

static void hurry_closing(PmonLiveRecording *recording)
{
    if (!recording->closing)
        return;
    pmon_feed_settle_now(recording->feed);
    end_closing(recording);
}

static void begin_closing(PmonLiveRecording *recording, PmonRecorder *recorder)
{
    hurry_closing(recording);
    recording->closing = g_new(Closing, 1);
    *recording->closing = (Closing){.owner = recording, .recorder = recorder};
    pmon_feed_settle(recording->feed, on_names_known, recording->closing);
}

/* @failure is NULL unless writing has failed already. */
static void end_rows(PmonLiveRecording *recording, const GError *failure)
{
    g_autoptr(PmonRecorder) recorder = g_steal_pointer(&recording->recorder);
    g_autoptr(GError) error = NULL;
    if (!failure && !pmon_sink_flush(pmon_recorder_sink(recorder), TRUE, &error))
        failure = error;
    g_autofree char *path = g_strdup(pmon_recorder_path(recorder));
    g_autofree char *text =
        failure ? g_strdup_printf(_("%s The recording has stopped; its earlier rows are whole."),
                                  failure->message)
        : pmon_recorder_is_outdated(recorder)
            ? g_strdup_printf(
                  _("The graphs changed, so the recording has stopped. It is saved as %s"), path)
            : g_strdup_printf(_("The recording is saved as %s"), path);
    if (!failure)
        begin_closing(recording, g_steal_pointer(&recorder));
    recording->told(text, failure != NULL, path, recording->data);
}

void pmon_live_recording_start(PmonLiveRecording *recording, const char *folder, const char *label)
{
    const PmonDataset *dataset = recording->dataset;
    g_autoptr(GError) error = NULL;
    if (recording->recorder || !pmon_dataset_schema(dataset))
        return;
    recording->recorder = pmon_recorder_start(folder, label, pmon_dataset_schema(dataset), &error);
    if (!recording->recorder) {
        recording->told(error->message, TRUE, NULL, recording->data);
        return;
    }
    g_hash_table_remove_all(recording->entities);
    warn_of_size(recording, pmon_dataset_schema(dataset));
    /* The first row is under way already. A failure to write shows at the next flush. */
    pmon_samples_replay(pmon_dataset_samples(dataset),
                        pmon_history_last_ns(pmon_dataset_history(dataset)), PMON_SAMPLES_END,
                        pmon_recorder_sink(recording->recorder), NULL);
}

void pmon_live_recording_stop(PmonLiveRecording *recording)
{
    if (recording->recorder)
        pmon_feed_catch_up(recording->feed);
    /* What that delivered may have stopped it. */
    if (recording->recorder)
        end_rows(recording, NULL);
}

void pmon_live_recording_tend(PmonLiveRecording *recording, gboolean is_urgent)
{
    PmonRecorder *recorder = recording->recorder;
    g_autoptr(GError) error = NULL;
    if (recorder &&
        (pmon_recorder_is_outdated(recorder) || pmon_feed_is_exhausted(recording->feed) ||
         !pmon_sink_flush(pmon_recorder_sink(recorder), is_urgent, &error)))
        end_rows(recording, error);
}

gboolean pmon_live_recording_is_on(const PmonLiveRecording *recording)
{
    return recording->recorder != NULL;
}

gboolean pmon_live_recording_takes_samples(const PmonLiveRecording *recording)
{
    return recording->recorder || recording->closing;
}

void pmon_live_recording_finish(PmonLiveRecording *recording)
{
    pmon_live_recording_stop(recording);
    hurry_closing(recording);
}

void pmon_live_recording_free(PmonLiveRecording *recording)
{
    g_hash_table_unref(recording->entities);
    g_free(recording);
}
