/* The half of the decoder that keeps what messages have defined, and gives each batch what it
 * needs of that. A wrong number, or too much to keep, is a fault of the wire. */
#pragma once

#include "recording/sample_coding.h"

typedef struct PmonSampleTables PmonSampleTables;

PmonSampleTables *pmon_sample_tables_new(void);
void pmon_sample_tables_free(PmonSampleTables *tables);
void pmon_sample_tables_reset(PmonSampleTables *tables);
/* From now on, threads, locations and calls go into @batch, which is borrowed. */
void pmon_sample_tables_fill(PmonSampleTables *tables, PmonSampleBatch *batch);

/* Reads one definition of a section that holds them. */
void pmon_sample_tables_define(PmonSampleTables *tables, PmonSection section, PmonWire *wire);

/* These read a number, and give what it stands for in the batch. */
const char *pmon_sample_tables_event(PmonSampleTables *tables, PmonWire *wire);
const PmonReason *pmon_sample_tables_reason(PmonSampleTables *tables, PmonWire *wire);
guint32 pmon_sample_tables_thread(PmonSampleTables *tables, PmonWire *wire);

/* Reads a location's and a call's number into @sample. They are looked up later and together,
 * which spares most of the waiting for memory. */
void pmon_sample_tables_read_stack(PmonSampleTables *tables, PmonWire *wire, PmonSample *sample);
/* For the batch's samples from @first on. */
void pmon_sample_tables_look_up_stacks(PmonSampleTables *tables, guint first);
