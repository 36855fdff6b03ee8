#include "rig.h"

#include <ftw.h>
#include <stdio.h>

#define HEADING "\n== "

static char *folder;

static int remove_path(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_path, 8, FTW_DEPTH | FTW_PHYS);
}

const char *fuzz_folder(void)
{
    if (!folder) {
        folder = g_dir_make_tmp("pmon-fuzz-XXXXXX", NULL);
        g_assert_nonnull(folder);
        atexit(remove_folder);
    }
    return folder;
}

char *fuzz_write(const char *name, const void *data, gssize size)
{
    char *path = g_build_filename(fuzz_folder(), name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_assert_cmpint(g_mkdir_with_parents(parent, 0700), ==, 0);
    /* A file system may flush a file that is written over. */
    remove(path);
    g_assert_true(g_file_set_contents_full(path, data, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}

static void write_named(const char *const *names, const char *part, const char *end)
{
    const char *body = memchr(part, '\n', end - part);
    if (!body)
        return;
    g_autofree char *heading = g_strndup(part, body - part);
    while (*names && !g_str_has_suffix(*names, heading))
        names++;
    if (*names)
        g_free(fuzz_write(*names, body + 1, end - body - 1));
}

void fuzz_write_files(const char *const *names, const uint8_t *data, size_t size)
{
    for (const char *const *name = names; *name; name++) {
        g_autofree char *path = g_build_filename(fuzz_folder(), *name, NULL);
        remove(path);
    }
    g_autoptr(GString) input = g_string_append_len(g_string_new("\n"), (const char *)data, size);
    const char *end = input->str + input->len;
    for (const char *part = memmem(input->str, input->len, HEADING, strlen(HEADING)); part;) {
        const char *name = part + strlen(HEADING);
        part = memmem(name, end - name, HEADING, strlen(HEADING));
        write_named(names, name, part ? part + 1 : end);
    }
}

const char *fuzz_machine_root(const char *name)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *tests = g_canonicalize_filename("../..", program);
    g_autofree char *root = g_build_filename(tests, "machines", name, NULL);
    return g_intern_string(root);
}

const PmonMachine *fuzz_machine(const char *name)
{
    static GData *machines;
    PmonMachine *machine = g_datalist_get_data(&machines, name);
    if (!machine) {
        pmon_catalog_allow_other_processors();
        machine = pmon_machine_read(pmon_host_new(fuzz_machine_root(name), NULL), NULL);
        g_assert_nonnull(machine);
        g_datalist_set_data(&machines, name, machine);
    }
    return machine;
}

PmonCatalog *fuzz_catalog(const PmonMachine *machine)
{
    g_autofree char *config = g_build_filename(fuzz_folder(), FUZZ_CONFIG, NULL);
    return pmon_catalog_new(machine, config);
}

void fuzz_resolve(PmonCatalog *catalog, const char *spec)
{
    const PmonCore *core = pmon_core_among(pmon_catalog_machine(catalog)->cores, 0, NULL);
    /* Finding the nearest names takes a whole listing, so only a few specs ask for them. */
    g_autoptr(PmonMeasure) measure = g_str_hash(spec) % 256
                                         ? pmon_catalog_resolve_quietly(catalog, core->type, spec)
                                         : pmon_catalog_resolve(catalog, core->type, spec);
    if (measure->verdict.status != PMON_STATUS_OK) {
        const char *reason = pmon_reason_text(measure->verdict.reason);
        g_assert_true(*reason);
        g_assert_true(g_utf8_validate(reason, -1, NULL));
        return;
    }
    /* The arithmetic runs these steps on a stack of fixed size, without checking. */
    int depth = 0;
    for (guint i = 0; i < measure->steps->len; i++) {
        const PmonStep *step = &g_array_index(measure->steps, PmonStep, i);
        depth += 1 - (int)pmon_step_arity(step->kind);
        g_assert_cmpint(depth, >, 0);
        g_assert_cmpint(depth, <=, PMON_MAX_STACK);
        if (step->kind == PMON_STEP_EVENT)
            g_assert_cmpuint(step->event, <, measure->events->len);
    }
    g_assert_cmpint(depth, ==, 1);
    g_free(pmon_measure_format_codes(measure));
}

void fuzz_take_problems(PmonCatalog *catalog)
{
    for (char *problem; (problem = pmon_catalog_take_problem(catalog)); g_free(problem))
        g_assert_true(g_utf8_validate(problem, -1, NULL));
}
