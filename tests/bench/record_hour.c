/* record_hour compiler|server FILE: records an hour of made-up samples, second by second. */
#include <fcntl.h>

#include "made_up_samples.h"
#include "recording/rig.h"
#include "recording/sample_writer.h"

#define ROWS_PER_S 10
#define ROW_NS (HERTZ * PERIOD_NS / ROWS_PER_S)

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, ==, 3);
    g_autoptr(Program) program = program_new(argv[1]);
    int fd = open(argv[2], O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    g_autoptr(PmonSampleWriter) samples =
        pmon_sample_writer_new(argv[2], PMON_SAMPLES_GROW_IN_PLACE);
    g_autoptr(PmonWriter) writer = pmon_writer_new(fd, argv[2], PMON_FORMAT_TSV);
    g_autoptr(PmonSchema) schema = rig_schema(PMON_ENTITY_WHOLE, NULL, COLUMNS("cpu-busy", "%"));
    PmonSink *sink = pmon_writer_sink(writer);
    pmon_writer_keep_samples(writer, pmon_sample_writer_inlet(samples));
    pmon_sink_schema(sink, schema);
    const PmonCell busy = {.value = 100, .counted = 1};
    PmonFrame frame = {.end_ns = 1, .n_entities = 1, .n_columns = 1, .cells = &busy};
    for (gint64 first = 0; first < (gint64)HOUR; first += HERTZ) {
        program_send(program, sink, first, first + HERTZ);
        for (guint row = 0; row < ROWS_PER_S; row++) {
            frame.start_ns = frame.end_ns;
            frame.end_ns += ROW_NS;
            frame.wall_us = FIRST_WALL_US + frame.end_ns / 1000;
            pmon_sink_frame(sink, &frame);
        }
        g_assert_true(pmon_sink_flush(sink, TRUE, NULL));
    }
    g_assert_true(pmon_sample_writer_finish(samples, NULL));
    return 0;
}
