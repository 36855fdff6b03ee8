/* A frame as the fields of a message. */
#pragma once

#include "model/frame.h"
#include "remote/coder.h"

void pmon_put_frame(PmonCoder *coder, const PmonFrame *frame);
/* @frame has its numbers of entities and columns, and gets its times and @cells. */
void pmon_get_frame(PmonCoder *coder, PmonFrame *frame, PmonCell *cells);
