#include "cli/profile_input.h"

#include <glib/gi18n-lib.h>
#include <sys/stat.h>

#include "host/startup.h"
#include "model/error.h"
#include "model/printable.h"
#include "recording/pieces.h"
#include "recording/reader.h"
#include "recording/sample_reader.h"

/* Learns which period the rows cover, and shows them to the reader of the samples. */
typedef struct {
    PmonSink sink;
    PmonSampleReader *reader;
    gint64 from_ns, to_ns;
} Rows;

PmonProfileInput *pmon_profile_input_new(void)
{
    PmonProfileInput *input = g_new(PmonProfileInput, 1);
    *input = (PmonProfileInput){{
        {"input", 'i', 0, G_OPTION_ARG_FILENAME, &input->path,
         N_("Rank the samples that were recorded with RECORDING"), N_("RECORDING")},
        {"from", 0, 0, G_OPTION_ARG_STRING, &input->from,
         N_("With -i: begin at this elapsed_s of the recording"), "S"},
        {"to", 0, 0, G_OPTION_ARG_STRING, &input->to, N_("With -i: end at this one"), "S"},
    }};
    return input;
}

void pmon_profile_input_free(PmonProfileInput *input)
{
    g_free(input->path);
    g_free(input->from);
    g_free(input->to);
    g_free(input);
}

static void take_schema(PmonSink *sink, const PmonSchema *schema)
{
    pmon_sink_schema(pmon_sample_reader_rows(((Rows *)sink)->reader), schema);
}

static void take_frame(PmonSink *sink, const PmonFrame *frame)
{
    Rows *rows = (Rows *)sink;
    if (!rows->to_ns)
        rows->from_ns = frame->start_ns;
    rows->to_ns = frame->end_ns;
    pmon_sink_frame(pmon_sample_reader_rows(rows->reader), frame);
}

static gboolean read_rows(Rows *rows, const char *recording, GError **error)
{
    g_autoptr(PmonReader) reader = pmon_reader_new(recording, &rows->sink);
    if (!pmon_reader_read_all(reader, error))
        return FALSE;
    g_autofree char *warnings = pmon_reader_take_warnings(reader);
    if (warnings)
        pmon_say("%s", warnings);
    return rows->to_ns || pmon_fail(error, _("%s has no rows."), recording);
}

static gboolean read_samples(PmonSampleReader *reader, const char *event, GError **error)
{
    pmon_sample_reader_read(reader, PMON_MORE_NEVER);
    g_autofree char *warnings = pmon_sample_reader_take_warnings(reader);
    const char *name = pmon_sample_reader_name(reader);
    if (pmon_sample_reader_has_samples(reader)) {
        if (warnings)
            pmon_say("%s", warnings);
        return TRUE;
    }
    if (!warnings)
        return pmon_fail(error,
                         _("There are no samples in %s. “pmon record --profile” writes that file "
                           "beside the recording, and the two are renamed and copied together."),
                         name);
    if (!event)
        return pmon_fail(error, "%s", warnings);
    return pmon_fail(error, _("There are no samples by %s. %s"), event, warnings);
}

/* Narrows the period that was asked for to that of the rows. */
static gboolean fit_period(const Rows *rows, gint64 *from_ns, gint64 *to_ns, GError **error)
{
    if (*from_ns >= rows->to_ns || *to_ns <= rows->from_ns)
        return pmon_fail_usage(error,
                               _("That period is outside the recording, which lasts from %.3f s "
                                 "to %.3f s."),
                               (double)rows->from_ns / 1e9, (double)rows->to_ns / 1e9);
    if (*to_ns > rows->to_ns && *to_ns != PMON_SAMPLES_END)
        pmon_say(_("The recording ends at %.3f s."), (double)rows->to_ns / 1e9);
    *from_ns = MAX(*from_ns, rows->from_ns);
    *to_ns = MIN(*to_ns, rows->to_ns);
    return TRUE;
}

static gboolean check_detail(PmonSampling sampling, const PmonProfileReport *report,
                             const char *name, GError **error)
{
    const PmonReason *no_waits = sampling.no_waits.reason, *no_stacks = sampling.no_stacks.reason;
    if (report->waits && !sampling.has_waits)
        return no_waits ? pmon_fail(error, _("%s has no waits. When it was recorded: %s"), name,
                                    pmon_reason_text(no_waits))
                        : pmon_fail(error, _("%s was recorded without waits."), name);
    if (report->stacks && no_stacks)
        pmon_say(_("%s has no stacks. When it was recorded: %s"), name,
                 pmon_reason_text(no_stacks));
    else if (report->stacks && sampling.stacks == PMON_STACKS_NONE)
        pmon_say(_("%s was recorded without stacks."), name);
    return TRUE;
}

static gboolean is_same_file(const char *left, const char *right)
{
    struct stat a, b;
    return !stat(left, &a) && !stat(right, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static gboolean check_paths(const char *recording, const char *output, GError **error)
{
    g_autofree char *samples = g_strconcat(recording, PMON_SAMPLES_ENDING, NULL);
    if (g_str_equal(recording, "-"))
        return pmon_fail_usage(error, _("-i needs a file's name, to find the samples beside it."));
    return !output || !(is_same_file(output, recording) || is_same_file(output, samples)) ||
           pmon_fail_usage(error, _("-o would overwrite %s, which -i reads."), output);
}

gboolean pmon_profile_input_report(const PmonProfileInput *input, const char *event,
                                   PmonProfileReport *report, GError **error)
{
    static const PmonSinkOps ops = {.schema = take_schema, .frame = take_frame};
    gint64 from_ns = PMON_SAMPLES_START, to_ns = PMON_SAMPLES_END;
    if (!pmon_option_seconds("--from", input->from, TRUE, &from_ns, error) ||
        !pmon_option_seconds("--to", input->to, FALSE, &to_ns, error))
        return FALSE;
    if (from_ns >= to_ns)
        return pmon_fail_usage(error, _("--from must be less than --to."));
    g_autofree char *recording = pmon_recording_path(input->path, error);
    if (!recording || !check_paths(recording, report->path, error))
        return FALSE;

    g_autoptr(PmonSamples) samples = pmon_samples_new_within(PMON_FILE_SAMPLE_LIMITS);
    g_autoptr(PmonSampleReader) reader =
        pmon_sample_reader_new(recording, event, pmon_samples_sink(samples));
    Rows rows = {.sink = {&ops}, .reader = reader};
    gboolean is_alone =
        !g_str_equal(recording, input->path) && !g_file_test(recording, G_FILE_TEST_EXISTS);
    if (is_alone)
        pmon_sample_reader_forgo_rows(reader);
    if (!(is_alone || read_rows(&rows, recording, error)) || !read_samples(reader, event, error))
        return FALSE;
    if (is_alone)
        rows.to_ns = pmon_sample_reader_last_row_ns(reader);
    return fit_period(&rows, &from_ns, &to_ns, error) &&
           check_detail(pmon_samples_sampling(samples), report, pmon_sample_reader_name(reader),
                        error) &&
           pmon_profile_report_open(report, error) &&
           pmon_profile_report_write(report, samples, from_ns, to_ns, error);
}
