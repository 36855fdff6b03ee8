/* Key files, as settings and presets are. What is saved must load again. */
#include "model/key_file.h"
#include "rig.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *path = fuzz_write("PerfMon0.ini", data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(PmonKeyFile) file = pmon_key_file_load(path, &error);
    if (!file) {
        g_assert_true(g_utf8_validate(error->message, -1, NULL));
        return 0;
    }
    g_auto(GStrv) groups = g_key_file_get_groups(file->keys, NULL);
    for (char **group = groups; *group; group++) {
        g_auto(GStrv) keys = g_key_file_get_keys(file->keys, *group, NULL, NULL);
        g_free(pmon_key_file_place(file, *group, NULL));
        for (char **key = keys; *key; key++) {
            g_free(pmon_key_file_get(file, *group, *key));
            g_free(pmon_key_file_place(file, *group, *key));
        }
    }

    pmon_key_file_set(file, "Graph1", "Event", "ipc");
    pmon_key_file_set(file, "General", "Interval", NULL);
    g_autofree char *saved = g_key_file_to_data(file->keys, NULL, NULL);
    g_autoptr(PmonKeyFile) again = pmon_key_file_parse(path, saved, &error);
    g_assert_no_error(error);
    g_autofree char *event = pmon_key_file_get(again, "Graph1", "Event");
    g_assert_cmpstr(event, ==, "ipc");
    return 0;
}
