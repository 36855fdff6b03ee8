/* A trigger's condition: what is taken must be spelt in a way that is taken too. */
#include <math.h>

#include "rig.h"
#include "sink/condition.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const units[] = {"", "1/s", "%", "ns/s", "MiB", "B/s"};
    g_autoptr(PmonSchema) schema = pmon_schema_new(1, G_N_ELEMENTS(units));
    for (guint i = 0; i < G_N_ELEMENTS(units); i++)
        schema->columns[i] = (PmonColumn){.spec = g_strdup_printf("%c", 'a' + i),
                                          .name = g_strdup_printf("%c", 'a' + i),
                                          .title = g_strdup("A <title>"),
                                          .unit = g_strdup(units[i])};
    g_autofree char *text = g_strndup((const char *)data, size);
    g_autoptr(GError) error = NULL;
    PmonCondition condition, again;
    if (!pmon_condition_parse(text, schema, &condition, &error)) {
        g_assert_nonnull(error);
        return 0;
    }
    g_assert_true(isfinite(condition.threshold));
    g_assert_true(condition.hold_ns >= 0 && condition.hold_ns <= PMON_MAX_CATCH_TIME_NS);
    g_autofree char *spelt = pmon_condition_text(&condition, schema);
    /* Rounding may take the very greatest numbers out of range. */
    if (fabs(condition.threshold) < 1e300) {
        g_assert_true(pmon_condition_parse(spelt, schema, &again, NULL));
        g_assert_true(again.column == condition.column && again.is_below == condition.is_below);
    }
    return 0;
}
