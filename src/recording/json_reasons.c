#include "recording/json_reasons.h"

#include "recording/json_values.h"

struct PmonJsonReasons {
    GHashTable *written; /* a reason's spelling without the text, by reason */
    GHashTable *read;    /* a reason, by any of its spellings */
};

PmonJsonReasons *pmon_json_reasons_new(void)
{
    PmonJsonReasons *reasons = g_new(PmonJsonReasons, 1);
    reasons->written = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    reasons->read = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return reasons;
}

void pmon_json_reasons_free(PmonJsonReasons *reasons)
{
    g_hash_table_unref(reasons->written);
    g_hash_table_unref(reasons->read);
    g_free(reasons);
}

static JsonObject *to_json(const PmonReason *reason, gboolean with_text)
{
    JsonObject *object = json_object_new();
    json_object_set_string_member(object, "code", reason->name);
    if (reason->arguments[0]) {
        JsonArray *arguments = json_array_new();
        for (const char *const *argument = reason->arguments; *argument; argument++)
            json_array_add_string_element(arguments, *argument);
        json_object_set_array_member(object, "arguments", arguments);
    }
    if (reason->cause)
        json_object_set_object_member(object, "cause", to_json(reason->cause, with_text));
    if (with_text)
        json_object_set_string_member(object, "text", pmon_reason_text(reason));
    return object;
}

JsonObject *pmon_reason_to_json(const PmonReason *reason)
{
    return to_json(reason, TRUE);
}

void pmon_json_reasons_append(PmonJsonReasons *reasons, const PmonReason *reason, GString *line)
{
    const char *brief = g_hash_table_lookup(reasons->written, reason);
    if (brief) {
        g_string_append(line, brief);
        return;
    }
    g_autofree char *full = pmon_json_print_object(to_json(reason, TRUE));
    g_string_append(line, full);
    g_hash_table_insert(reasons->written, (gpointer)reason,
                        pmon_json_print_object(to_json(reason, FALSE)));
}

const PmonReason *pmon_reason_from_json(JsonObject *object)
{
    const char *code = object ? pmon_json_string(object, "code") : NULL;
    if (!code)
        return NULL;
    const char *arguments[PMON_MAX_REASON_ARGUMENTS + 1] = {NULL};
    JsonArray *list = pmon_json_as_array(json_object_get_member(object, "arguments"));
    for (guint i = 0; list && i < MIN(json_array_get_length(list), PMON_MAX_REASON_ARGUMENTS); i++)
        arguments[i] = pmon_json_as_string(json_array_get_element(list, i));
    JsonObject *cause = pmon_json_as_object(json_object_get_member(object, "cause"));
    return pmon_reason_restore(code, arguments, pmon_reason_from_json(cause),
                               pmon_json_string(object, "text"));
}

const PmonReason *pmon_json_reasons_parse(PmonJsonReasons *reasons, const char *text)
{
    const PmonReason *reason = g_hash_table_lookup(reasons->read, text);
    /* Each is there with its text and without. */
    if (reason || g_hash_table_size(reasons->read) >= 2 * PMON_MAX_FILE_REASONS)
        return reason;
    g_autoptr(JsonObject) object = pmon_json_parse_object(text);
    reason = pmon_reason_from_json(object);
    if (!reason)
        return NULL;
    char *brief = pmon_json_print_object(to_json(reason, FALSE));
    const PmonReason *earlier = g_hash_table_lookup(reasons->read, brief);
    if (earlier && !pmon_json_string(object, "text"))
        reason = earlier;
    g_hash_table_insert(reasons->read, brief, (gpointer)reason);
    g_hash_table_insert(reasons->read, g_strdup(text), (gpointer)reason);
    return reason;
}

PmonVerdict pmon_verdict_from_file(const char *status, const PmonReason *reason)
{
    PmonVerdict verdict = {
        .reason = reason ? reason : pmon_verdict(PMON_REASON_NOT_RECORDED).reason,
    };
    for (PmonStatus known = PMON_STATUS_NO_COUNTER; status && known <= PMON_STATUS_INVALID;
         known++) {
        if (g_str_equal(status, pmon_status_name(known)))
            verdict.status = known;
    }
    return verdict;
}
