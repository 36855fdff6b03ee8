#include "catalog/models.h"

#include <fnmatch.h>

#include "model/text.h"

PmonKeyFile *pmon_built_in_file(const char *path)
{
    GKeyFile *keys = pmon_built_in_keys(path);
    if (!keys)
        return NULL;
    /* A test checks these files, so start-up skips the care that users' files get. */
    PmonKeyFile *file = g_new(PmonKeyFile, 1);
    *file = (PmonKeyFile){keys, g_strdup(path), g_new0(char *, 1)};
    return file;
}

gboolean pmon_model_matches(const char *patterns, const PmonCoreType *type)
{
    g_autofree char *model = g_strdup(type->id);
    char *stepping = strrchr(model, '-');
    if (stepping && !g_str_has_prefix(model, "arm-"))
        *stepping = '\0';
    g_auto(GStrv) list = g_strsplit_set(patterns, ";, ", -1);
    for (char **pattern = list; *pattern; pattern++) {
        char *pmu = strchr(*pattern, '@');
        if (pmu)
            *pmu++ = '\0';
        if (pmu && (type->is_generic || !pmon_text_equal(pmu, pmon_core_pmu_name(type))))
            continue;
        /* "AuthenticAMD-25-1*" is about the model, so the stepping joins in only when spelt out. */
        guint dashes = 0, in_class = 0;
        for (const char *at = *pattern; *at; at++) {
            in_class += (*at == '[') - (*at == ']');
            dashes += *at == '-' && !in_class;
        }
        if (!fnmatch(*pattern, dashes > 2 ? type->id : model, FNM_CASEFOLD))
            return TRUE;
    }
    return FALSE;
}

static const PmonKeyFile *models(void)
{
    static PmonKeyFile *file;
    if (g_once_init_enter(&file))
        g_once_init_leave(&file, pmon_built_in_file("models.ini"));
    return file;
}

const char *pmon_model_lookup(const char *group, const PmonCoreType *type)
{
    g_auto(GStrv) keys = g_key_file_get_keys(models()->keys, group, NULL, NULL);
    for (char **key = keys; *key; key++) {
        g_autofree char *patterns = g_key_file_get_value(models()->keys, group, *key, NULL);
        if (pmon_model_matches(patterns, type))
            return g_intern_string(*key);
    }
    return NULL;
}

char *pmon_model_patterns(const char *group, const char *key)
{
    return pmon_key_file_get(models(), group, key);
}

gboolean pmon_model_is_intel(const PmonCoreType *type)
{
    return g_str_has_prefix(type->id, "GenuineIntel-");
}
