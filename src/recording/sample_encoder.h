/* Turns batches into messages, in bounded memory. A message leaves out what earlier ones have
 * defined, so a decoder needs them all, in order. Nothing here knows where they go. */
#pragma once

#include "model/sample.h"

typedef struct PmonSampleEncoder PmonSampleEncoder;

/* @message lasts for the call, and has at most PMON_CODED_MESSAGE_BYTES. */
typedef void (*PmonMessageFunc)(const GString *message, gpointer data);

PmonSampleEncoder *pmon_sample_encoder_new(PmonMessageFunc send, gpointer data);
/* Drops what was not flushed. */
void pmon_sample_encoder_free(PmonSampleEncoder *encoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonSampleEncoder, pmon_sample_encoder_free)

/* Small batches share a message, and a large one takes several. Leaves out a sample that refers to
 * what is not defined. */
void pmon_sample_encoder_add(PmonSampleEncoder *encoder, const PmonSampleBatch *batch);
void pmon_sample_encoder_flush(PmonSampleEncoder *encoder);
