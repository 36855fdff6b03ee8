/* The samples of a program that keeps one CPU busy, with stacks of about thirty calls. */
#pragma once

#include "model/request.h"
#include "model/sink.h"

#define HERTZ 997
#define PERIOD_NS (PMON_NS_PER_S / HERTZ)
#define HOUR (3600 * HERTZ)

typedef struct Program Program;

/* A "server", or else a compiler. */
Program *program_new(const char *kind);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

guint program_n_calls(const Program *program);
/* One batch. Sample number N is at 1 + N * PERIOD_NS, and @first is at a whole second. */
void program_send(const Program *program, PmonSink *sink, gint64 first, gint64 end);
