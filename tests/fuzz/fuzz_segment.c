/* A segment as a publisher may leave it. */
#include "catalog/published_events.h"
#include "host/segment.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_text(const char *text)
{
    g_assert_true(g_utf8_validate(text, -1, NULL));
    for (; *text; text++)
        g_assert_false(g_ascii_iscntrl(*text));
}

/* Frees @buffer. */
static void read_everything(void *buffer, gsize size)
{
    PmonSegmentCopy copy = {.is_live = {TRUE, FALSE, TRUE}};
    gboolean is_read = pmon_segment_parse(&copy, buffer, size) == PMON_SEGMENT_READ;
    for (guint i = 0; is_read && i < PMON_SEGMENT_COUNTERS; i++) {
        const char *name = pmon_segment_name(&copy, i);
        if (!name)
            continue;
        g_assert_null(strpbrk(name, "<>&{}@: "));
        PmonColumn column = {0};
        pmon_published_describe(&column, pmon_segment_sum(&copy, name).declaration);
        check_text(name);
        check_text(column.unit);
        check_text(column.explanation);
        pmon_column_clear(&column);
    }
    g_free(buffer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_everything(g_memdup2(data, size), size);
    if (!size)
        return 0;
    /* Few inputs have a segment's size, so also fill a well-formed one with the input. */
    gsize whole = PMON_SEGMENT_SIZE(1 + size % 3);
    PmonSegment *segment = g_malloc0(whole);
    segment->header = (PmonSegmentHeader){PMON_SEGMENT_MAGIC, PMON_SEGMENT_VERSION};
    memcpy(segment->declarations, data, MIN(size, sizeof segment->declarations));
    memcpy(segment->blocks, data, MIN(size, whole - sizeof *segment));
    read_everything(segment, whole);
    return 0;
}
