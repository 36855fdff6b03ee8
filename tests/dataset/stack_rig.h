/* Batches from stacks that are written as text, and rankings as text. */
#pragma once

#include "dataset/ranking.h"
#include "model/request.h"

#define MS PMON_NS_PER_MS

/* Of sampling with stacks and waits from 1 ns to @to_ns. It defines thread 1, "main" of "app". */
PmonSampleBatch *rig_batch(gint64 to_ns);
void rig_thread(PmonSampleBatch *batch, guint32 id, guint32 run, pid_t tid, const char *program,
                const char *name);
/* @stack is like "main:7;work:12>helper:3;libc`read@2": locations from the outermost on, each with
 * its line, what is inlined into it, its module, and a mark that tells it from others like it. A
 * @sample without a thread is thread 1's, and one that runs is by CPU time. */
void rig_add(PmonSampleBatch *batch, const char *stack, PmonSample sample);
/* @count samples of thread 1 at 1 ms, each of which weighs 1. */
void rig_run(PmonSampleBatch *batch, const char *stack, guint count);
/* Takes @batch. */
PmonSamples *rig_deliver(PmonSamples *samples, PmonSampleBatch *batch);

PmonRanking *rig_query(PmonSamples *samples, gint64 from_ns, gint64 to_ns, gboolean waits);
const PmonFunction *rig_function(const PmonRanking *ranking, const char *name);
/* A tree is like "app 5(main 5(a 3 b 2))", with weights in @unit. */
void rig_assert_tree(const PmonRanking *ranking, gboolean inverted, double unit, const char *tree);
