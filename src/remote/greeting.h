/* The line with which an agent begins, and finding it among what a login prints. */
#pragma once

#include <glib.h>

#define PMON_MAX_NOISE_BYTES (64 << 10)

char *pmon_greeting_new(void);
/* The protocol's number, if @bytes hold a whole greeting; else -1. */
int pmon_greeting_find(const char *bytes, gsize size);
