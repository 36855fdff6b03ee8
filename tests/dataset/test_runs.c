/* The confidence interval of a change, against worked examples and seeded simulations. */
#include <math.h>

#include "dataset/runs.h"

#define TRIALS 20000
#define MAX_RUNS 30

typedef double (*Noise)(GRand *dice);

static double normal(GRand *dice)
{
    return sqrt(-2 * log(1 - g_rand_double(dice))) * cos(2 * G_PI * g_rand_double(dice));
}

static double steady(GRand *dice)
{
    return 1000 + 30 * normal(dice);
}

/* As times are: never much less, and sometimes much more. */
static double skewed(GRand *dice)
{
    return 1000 + 50 * exp(0.7 * normal(dice));
}

static double few_counts(GRand *dice)
{
    return 50 + g_rand_boolean(dice);
}

static PmonRuns draw(GRand *dice, Noise noise, guint n, double factor)
{
    double values[MAX_RUNS];
    for (guint i = 0; i < n; i++)
        values[i] = factor * noise(dice);
    return pmon_runs_of(values, n);
}

static void test_noise_is_rarely_called_a_change(void)
{
    static const Noise noises[] = {steady, skewed, few_counts};
    static const guint sizes[][2] = {{2, 2}, {3, 3}, {5, 5}, {10, 10}, {30, 30}, {3, 10}, {10, 5}};
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    for (guint i = 0; i < G_N_ELEMENTS(noises) * G_N_ELEMENTS(sizes); i++) {
        const guint *n = sizes[i % G_N_ELEMENTS(sizes)];
        Noise noise = noises[i / G_N_ELEMENTS(sizes)];
        guint alarms = 0;
        for (guint trial = 0; trial < TRIALS; trial++) {
            PmonRuns before = draw(dice, noise, n[0], 1), after = draw(dice, noise, n[1], 1);
            alarms += pmon_change_between(before, after).kind != PMON_CHANGE_NOISE;
        }
        g_test_message("noise %u, %u and %u runs: %.2f%%", (guint)(i / G_N_ELEMENTS(sizes)), n[0],
                       n[1], 100.0 * alarms / TRIALS);
        g_assert_cmpfloat(100.0 * alarms / TRIALS, <=, 100 - PMON_CONFIDENCE);
    }
}

static void test_the_interval_holds_the_truth_and_agrees_with_the_gate(void)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(2);
    guint held = 0, found = 0;
    for (guint trial = 0; trial < TRIALS; trial++) {
        PmonRuns before = draw(dice, steady, 10, 1), after = draw(dice, steady, 10, 1.1);
        PmonChange change = pmon_change_between(before, after);
        held += change.low <= 10 && 10 <= change.high;
        found += change.kind == PMON_CHANGE_RISE;
        g_assert_cmpint(pmon_change_check(before, after, change.low - 1e-6, TRUE), ==,
                        PMON_LIMIT_EXCEEDED);
        g_assert_cmpint(pmon_change_check(before, after, change.low + 1e-6, TRUE), ==,
                        PMON_LIMIT_UNDECIDED);
        g_assert_cmpint(pmon_change_check(before, after, change.high + 1e-6, TRUE), ==,
                        PMON_LIMIT_KEPT);
        g_assert_cmpint(pmon_change_check(before, after, change.high + 1e-6, FALSE), ==,
                        PMON_LIMIT_EXCEEDED);
    }
    g_assert_cmpfloat(100.0 * held / TRIALS, >=, PMON_CONFIDENCE);
    g_assert_cmpfloat(100.0 * held / TRIALS, <, 98);
    g_assert_cmpfloat(100.0 * found / TRIALS, >, 99);
}

/* With no noise before, it is Student's interval of the mean after. */
static void test_students_quantiles(void)
{
    static const double known[][2] = {{2, 12.706}, {5, 2.776}, {12, 2.201}, {30, 2.045}};
    for (guint i = 0; i < G_N_ELEMENTS(known); i++) {
        PmonRuns before = {.n = 100, .mean = 100},
                 after = {.n = (guint)known[i][0], .mean = 100, .deviation = sqrt(known[i][0])};
        g_assert_cmpfloat_with_epsilon(pmon_change_between(before, after).high, known[i][1], 0.001);
    }
}

static void test_a_mean_that_may_be_zero_has_no_interval(void)
{
    PmonChange change = pmon_change_between(pmon_runs_of((double[]){0, 0, 3}, 3),
                                            pmon_runs_of((double[]){90, 91, 92}, 3));
    g_assert_cmpint(change.kind, ==, PMON_CHANGE_RISE);
    g_assert_true(isnan(change.low) && isnan(change.high));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/runs/noise", test_noise_is_rarely_called_a_change);
    g_test_add_func("/runs/interval", test_the_interval_holds_the_truth_and_agrees_with_the_gate);
    g_test_add_func("/runs/quantiles", test_students_quantiles);
    g_test_add_func("/runs/zero", test_a_mean_that_may_be_zero_has_no_interval);
    return g_test_run();
}
