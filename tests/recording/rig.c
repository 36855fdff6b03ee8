#include "rig.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "recording/reader.h"
#include "recording/writer.h"

static char *test_folder;

void rig_init(int *argc, char ***argv)
{
    g_setenv("TZ", "CET-1", TRUE);
    g_test_init(argc, argv, NULL);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    return remove(path);
}

static void remove_test_folder(gpointer unused)
{
    g_assert_no_errno(nftw(test_folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS));
    g_clear_pointer(&test_folder, g_free);
}

const char *rig_path(const char *name)
{
    if (!test_folder) {
        test_folder = g_dir_make_tmp("pmon-recording-XXXXXX", NULL);
        g_test_queue_destroy(remove_test_folder, NULL);
    }
    g_autofree char *path = g_build_filename(test_folder, name, NULL);
    return g_intern_string(path);
}

char *rig_read(const char *path)
{
    char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

void rig_append(const char *path, const char *text)
{
    FILE *file = fopen(path, "ae");
    g_assert_nonnull(file);
    g_assert_no_errno(fputs(text, file));
    g_assert_no_errno(fclose(file));
}

static PmonEntity entity_of(PmonEntityKind kind, int id)
{
    PmonEntity entity = {kind, id, kind == PMON_ENTITY_CPU ? id / 2 : id, pmon_cpus_new()};
    pmon_cpus_add(entity.cpus, kind == PMON_ENTITY_CPU ? id : 2 * id);
    pmon_cpus_add(entity.cpus, kind == PMON_ENTITY_CPU ? id : 2 * id + 1);
    return entity;
}

PmonSchema *rig_schema(PmonEntityKind kind, const char *ids, const char *const *columns)
{
    g_autoptr(PmonCpus) numbers = pmon_cpus_parse(ids);
    PmonSchema *schema =
        pmon_schema_new(numbers ? numbers->len : 1, g_strv_length((char **)columns) / 2);
    schema->entities[0].core = PMON_NO_CORE;
    schema->cpus = numbers ? pmon_cpus_new() : NULL;
    for (guint i = 0; numbers && i < numbers->len; i++) {
        schema->entities[i] = entity_of(kind, pmon_cpus_at(numbers, i));
        for (guint cpu = 0; cpu < schema->entities[i].cpus->len; cpu++)
            pmon_cpus_add(schema->cpus, pmon_cpus_at(schema->entities[i].cpus, cpu));
    }
    for (guint i = 0; i < schema->n_columns; i++, columns += 2) {
        schema->columns[i] = (PmonColumn){
            .spec = g_strdup(columns[0]),
            .name = g_strdup(columns[0]),
            .title = g_strdup("Title"),
            .unit = g_strdup(columns[1]),
            .explanation = g_strdup(""),
            .is_count = g_str_has_suffix(columns[1], "/s"),
        };
    }
    schema->processor = g_strdup("A \"processor\"");
    schema->interval_ms = 100;
    schema->has_wall_time = TRUE;
    return schema;
}

PmonFrame rig_frame(const PmonSchema *schema, gint64 start_ms, const PmonCell *cells)
{
    return (PmonFrame){
        .start_ns = (5000 + start_ms) * PMON_NS_PER_MS,
        .end_ns = (5100 + start_ms) * PMON_NS_PER_MS,
        .wall_us = FIRST_WALL_US + start_ms * 1000,
        .n_entities = schema->n_entities,
        .n_columns = schema->n_columns,
        .cells = cells,
    };
}

char *rig_write(PmonFormat format, const PmonSchema *schema, const PmonFrame *frames, guint count)
{
    int fd = memfd_create("recording", MFD_CLOEXEC);
    g_autoptr(PmonWriter) writer = pmon_writer_new(fd, "recording", format);
    pmon_sink_schema(pmon_writer_sink(writer), schema);
    for (guint i = 0; i < count; i++)
        pmon_sink_frame(pmon_writer_sink(writer), &frames[i]);
    g_assert_true(pmon_sink_flush(pmon_writer_sink(writer), FALSE, NULL));
    gsize size = lseek(fd, 0, SEEK_CUR);
    char *text = g_malloc0(size + 1);
    g_assert_cmpint(pread(fd, text, size, 0), ==, size);
    close(fd);
    return text;
}

PmonDataset *rig_parse(const char *text, gssize length, char **warnings, GError **error)
{
    g_autoptr(PmonDataset) dataset = pmon_dataset_new(FALSE);
    g_autoptr(PmonReader) reader = pmon_reader_new("recording", pmon_dataset_sink(dataset));
    if (!pmon_reader_add(reader, text, length < 0 ? strlen(text) : (gsize)length, PMON_MORE_NEVER,
                         error))
        return NULL;
    if (warnings)
        *warnings = pmon_reader_take_warnings(reader);
    return g_steal_pointer(&dataset);
}

const char *rig_rows(const PmonDataset *dataset)
{
    const PmonHistory *history = pmon_dataset_history(dataset);
    g_autoptr(GString) text = g_string_new(NULL);
    for (gint64 row = 0; row < pmon_history_end_row(history); row++) {
        g_string_append_printf(text, "%s%g", row ? " " : "",
                               pmon_history_row_time(history, row).end_ns / 1e6);
        for (guint series = 0; series < pmon_history_n_series(history); series++) {
            double value = pmon_history_cell(history, row, series).value;
            g_string_append_c(text, series ? ',' : ':');
            if (isnan(value))
                g_string_append_c(text, '-');
            else
                g_string_append_printf(text, "%g", value);
        }
    }
    return g_intern_string(text->str);
}
