#include "recording/load.h"

#include <glib/gi18n-lib.h>

#include "model/error.h"
#include "recording/reader.h"
#include "recording/sample_reader.h"

/* The reader of the samples must see the rows too. */
typedef struct {
    PmonSink sink;
    PmonSink *outlets[2];
} Tee;

static void take_schema(PmonSink *sink, const PmonSchema *schema)
{
    for (guint i = 0; i < G_N_ELEMENTS(((Tee *)sink)->outlets); i++)
        pmon_sink_schema(((Tee *)sink)->outlets[i], schema);
}

static void take_frame(PmonSink *sink, const PmonFrame *frame)
{
    for (guint i = 0; i < G_N_ELEMENTS(((Tee *)sink)->outlets); i++)
        pmon_sink_frame(((Tee *)sink)->outlets[i], frame);
}

PmonDataset *pmon_recording_load(const char *given, const GString *content, GPtrArray *warnings,
                                 GError **error)
{
    static const PmonSinkOps ops = {.schema = take_schema, .frame = take_frame};
    g_autofree char *path = content ? g_strdup(given) : pmon_recording_path(given, error);
    if (!path)
        return NULL;
    g_autoptr(PmonDataset) dataset = pmon_dataset_new(FALSE);
    pmon_samples_set_limits(pmon_dataset_samples(dataset), PMON_FILE_SAMPLE_LIMITS);
    g_autoptr(PmonSampleReader) samples =
        pmon_sample_reader_new(path, NULL, pmon_dataset_sink(dataset));
    Tee tee = {{&ops}, {pmon_dataset_sink(dataset), pmon_sample_reader_rows(samples)}};
    g_autoptr(PmonReader) reader = pmon_reader_new(path, &tee.sink);
    if (content ? !pmon_reader_add(reader, content->str, content->len, PMON_MORE_NEVER, error)
                : !pmon_reader_read_all(reader, error))
        return NULL;
    if (pmon_history_is_empty(pmon_dataset_history(dataset))) {
        pmon_fail(error, _("%s has no rows."), pmon_reader_name(reader));
        return NULL;
    }
    g_autofree char *of_rows = pmon_reader_take_warnings(reader);
    if (of_rows)
        g_ptr_array_add(warnings, g_strjoin(": ", pmon_reader_name(reader), of_rows, NULL));
    pmon_sample_reader_read(samples, PMON_MORE_NEVER);
    char *of_samples = pmon_sample_reader_take_warnings(samples);
    if (of_samples)
        g_ptr_array_add(warnings, of_samples);
    return g_steal_pointer(&dataset);
}
