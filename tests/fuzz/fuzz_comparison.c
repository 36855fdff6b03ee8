/* Two results of “pmon stat”, parted by a zero byte. */
#include "dataset/comparison.h"
#include "recording/stat_file.h"
#include "rig.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *first = g_strndup((const char *)data, size);
    gsize used = MIN(strlen(first) + 1, size);
    g_autofree char *second = g_strndup((const char *)data + used, size - used);
    g_autoptr(PmonSide) before = pmon_stat_file_parse("before", first, NULL);
    g_autoptr(PmonSide) after = pmon_stat_file_parse("after", *second ? second : first, NULL);
    if (!before || !after)
        return 0;
    g_auto(PmonComparison) comparison = pmon_compare(before, after);
    for (guint i = 0; i < comparison.pairs->len; i++) {
        const PmonPair *pair = &g_array_index(comparison.pairs, PmonPair, i);
        g_autofree char *finding = pmon_pair_describe(pair);
        g_assert_false(pair->change.low > pair->change.high);
        /* What has no value never passes. */
        g_assert_true(pair->change.kind > PMON_CHANGE_UNTESTED ||
                      pmon_change_check(pair->runs_before, pair->runs_after, 2, TRUE) ==
                          PMON_LIMIT_UNDECIDED);
    }
    return 0;
}
