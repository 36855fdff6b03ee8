/* For fuzzing the link: a real conversation between a client and an agent, recorded once. An input
 * is a list of edits to one side of it. */
#pragma once

#include "rig.h"

typedef enum { FUZZ_OF_CLIENT, FUZZ_OF_AGENT } FuzzSide;

/* A descriptor from which the edited messages of @side can be read. */
int fuzz_edited(FuzzSide side, const uint8_t *data, size_t size);
/* These take both descriptors. The agent starts no program, and samples nothing. */
void fuzz_be_agent(int input, int output);
void fuzz_be_client(int input, int output);
