#include "model/request.h"
#include "profile/ranking.h"
#include "profile/store.h"

#define MS PMON_NS_PER_MS

/* One sample each millisecond from 1 on, which go round @n_places. */
static PmonStore *fill(guint max_samples, guint max_folded, int n_samples, int n_places)
{
    PmonStore *store = pmon_store_new(max_samples, max_folded);
    PmonProgram *program = pmon_program_new(7, 1, "program");
    for (int i = 1; i <= n_samples; i++)
        pmon_store_add(store, &(PmonSample){i * MS, program, NULL, i % n_places, 10, 1, TRUE});
    pmon_program_unref(program);
    return store;
}

static void check(const PmonStore *store, gint64 from_ns, gint64 to_ns, guint64 samples,
                  gboolean forgotten)
{
    PmonExcerpt excerpt = pmon_store_excerpt(store, from_ns, to_ns, TRUE);
    g_autoptr(PmonRanking) ranking = pmon_ranking_new(excerpt.totals, NULL);
    g_ptr_array_unref(excerpt.totals);
    g_assert_cmpuint(ranking->samples, ==, samples);
    g_assert_cmpfloat(ranking->weight, ==, 10 * samples);
    g_assert_cmpint(excerpt.forgotten, ==, forgotten);
}

static void test_long_run(void)
{
    g_autoptr(PmonStore) store = fill(100, 50, 1000, 20);
    check(store, 0, G_MAXINT64, 1000, FALSE);
    check(store, 901 * MS, 911 * MS, 10, FALSE);
    check(store, 500 * MS, 911 * MS, 10, TRUE);
    check(store, 0, 500 * MS, 0, TRUE);
}

static void test_too_many_places(void)
{
    g_autoptr(PmonStore) store = fill(100, 50, 1000, 1000);
    check(store, 0, G_MAXINT64, 150, TRUE);
}

static void test_burst_takes_one_entry(void)
{
    g_autoptr(PmonStore) store = pmon_store_new(2, 0);
    PmonProgram *program = pmon_program_new(7, 1, "program");
    for (int i = 0; i < 1000; i++)
        pmon_store_add(store, &(PmonSample){MS + i, program, NULL, i % 2, 10, 1, TRUE});
    pmon_program_unref(program);
    check(store, 0, G_MAXINT64, 1000, FALSE);
}

static void test_weights_decide(void)
{
    g_autoptr(PmonStore) store = pmon_store_new(100, 0);
    PmonProgram *often = pmon_program_new(7, 1, "often"), *heavy = pmon_program_new(8, 2, "heavy");
    for (int i = 0; i < 10; i++)
        pmon_store_add(store, &(PmonSample){i * MS, often, .weight = 1, .count = 1});
    pmon_store_add(store, &(PmonSample){10 * MS, heavy, .weight = 30, .count = 1});
    pmon_store_add(store, &(PmonSample){11 * MS, often, NULL, 0, 1e6, 1, .by_cpu_time = TRUE});
    pmon_program_unref(often);
    pmon_program_unref(heavy);
    g_autoptr(GPtrArray) totals = pmon_store_excerpt(store, 0, G_MAXINT64, FALSE).totals;
    g_autoptr(PmonRanking) ranking = pmon_ranking_new(totals, NULL);
    const PmonRankedProcess *first = ranking->processes->pdata[0];
    g_assert_cmpstr(first->name, ==, "heavy");
    g_assert_cmpfloat(first->share, ==, 75);
}

static void test_holes(void)
{
    g_autoptr(PmonStore) store = pmon_store_new(1, 0);
    for (int i = 0; i < 10000; i++)
        pmon_store_add_hole(store, 10 * i, 10 * i + 2, 3);
    const struct {
        gint64 from_ns, to_ns, lost;
    } cases[] = {{0, G_MAXINT64, 30000}, {99991, 99992, 3}, {99985, 99990, 0}};
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        PmonExcerpt excerpt = pmon_store_excerpt(store, cases[i].from_ns, cases[i].to_ns, TRUE);
        g_ptr_array_unref(excerpt.totals);
        g_assert_cmpint(excerpt.lost, ==, cases[i].lost);
        g_assert_cmpint(excerpt.has_holes, ==, cases[i].lost > 0);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/store/long-run", test_long_run);
    g_test_add_func("/store/too-many-places", test_too_many_places);
    g_test_add_func("/store/burst-takes-one-entry", test_burst_takes_one_entry);
    g_test_add_func("/store/weights-decide", test_weights_decide);
    g_test_add_func("/store/holes", test_holes);
    return g_test_run();
}
