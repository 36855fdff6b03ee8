/* Reasons in JSON: {"code":…,"arguments":[…],"cause":{…},"text":…}. A row stands alone for a reader
 * that knows the code. The text, for those that do not, comes only with a reason's first use. */
#pragma once

#include <json-glib/json-glib.h>

#include "model/reason.h"

/* Reasons are never freed, so a file must not bring new ones without end. */
#define PMON_MAX_FILE_REASONS 10000

/* Those that one file has had so far. It serves either to write or to read. */
typedef struct PmonJsonReasons PmonJsonReasons;

PmonJsonReasons *pmon_json_reasons_new(void);
void pmon_json_reasons_free(PmonJsonReasons *reasons);

void pmon_json_reasons_append(PmonJsonReasons *reasons, const PmonReason *reason, GString *line);
/* NULL if @text is no reason, or one too many. */
const PmonReason *pmon_json_reasons_parse(PmonJsonReasons *reasons, const char *text);

/* With its text. */
JsonObject *pmon_reason_to_json(const PmonReason *reason);
/* NULL if @object is NULL or no reason. */
const PmonReason *pmon_reason_from_json(JsonObject *object);
/* For a missing value. Either argument may be NULL, and "ok" is how older files spell "gap". */
PmonVerdict pmon_verdict_from_file(const char *status, const PmonReason *reason);
