/* A catalog on a described machine, with a config folder that lasts for one test. */
#pragma once

#include "catalog/catalog.h"

/* Reports every mismatch, where g_test_fail_printf() keeps only the last. */
#define mismatch(...) (g_test_message(__VA_ARGS__), g_test_fail())

typedef struct {
    PmonHost *host;
    PmonMachine *machine;
    PmonCatalog *catalog;
    const PmonCoreType *type; /* of core 0, until a test sets another */
} Bench;

void bench_init_tests(int *argc, char ***argv);
/* A non-NULL @id replaces the processor's. */
Bench *bench_new(const char *machine, const char *id);
void bench_free(Bench *bench);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bench, bench_free)

/* A key file beside the tests. */
GKeyFile *load_expectations(const char *name);
/* From @section, or else from the one that its key "like" names. NULL if none has @key. */
char *inherited_value(GKeyFile *file, const char *section, const char *key);

/* Writes a file under the config folder, or with "../" beside it. The path is interned. */
const char *write_config(const char *name, const char *text);
PmonMeasure *resolve(const Bench *bench, const char *spec);
/* NULL if @spec is not listed. */
const PmonEntry *find_entry(const GPtrArray *entries, const char *spec);
/* The formula with codes in hex for events: "(100*(1-(3f24/ff24)))". After a code come ",CONFIG1",
 * ":u" or ":k" where set; before it "g" for a generic event, and "PMU*BOXES." outside the core. */
char *spell(const PmonMeasure *measure);

void assert_spelt(const Bench *bench, const char *spec, const char *expected);
void assert_refused(const Bench *bench, const char *spec, PmonStatus status, const char *words);
/* The next problem matches the glob @pattern; with NULL, there is none. */
void assert_problem(const Bench *bench, const char *pattern);
