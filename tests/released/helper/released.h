/* The helper's check of a request as release 0.1.0 had it, for comparing today's with. */
#pragma once

#include "helper/request.h"

int released_parse_request(const void *message, size_t size, HelperMode mode,
                           HelperPmuLookup lookup, PmonHelperRequest *request);
