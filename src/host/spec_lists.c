#include "host/spec_lists.h"

#include "host/device_names.h"

#define GROUP_NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_- "

/* From the first brace on, a slash divides and only brackets hold commas. */
static const char *end_of_braces(const PmonHost *host, const char *at, int depth)
{
    for (int braces = 0; *at && (*at != ',' || depth > 0 || braces > 0); at++) {
        if (*at == '@' && braces > 0)
            at += pmon_device_name_length(host, at + 1, '}');
        else if (*at == '{' || *at == '}')
            braces += *at == '{' ? 1 : -1;
        else if (braces <= 0)
            depth += (*at == '(') - (*at == ')');
    }
    return at;
}

static const char *end_of_item(const PmonHost *host, const char *at)
{
    gboolean in_terms = FALSE, in_name = FALSE;
    int depth = 0;
    for (; *at && (*at != ',' || in_terms || depth > 0); at++) {
        if (*at == '@' && !in_terms && !in_name) {
            in_name = TRUE;
            at += pmon_device_name_length(host, at + 1, ',');
        } else if (*at == '{') {
            return end_of_braces(host, at, depth);
        } else if (!in_name) {
            in_terms ^= *at == '/';
            depth += (*at == '(') - (*at == ')');
        }
    }
    return at;
}

/* Cuts "name{a,b}:u" up in place. A formula without its label, such as {a}/{b}, is none. */
static gboolean split_group(char *item, char **members, char **modifiers)
{
    char *open = item + strspn(item, GROUP_NAME_CHARACTERS), *close = strchr(open, '}');
    if (*open != '{' || !close || strchr(open + 1, '{') || (close[1] && close[1] != ':'))
        return FALSE;
    *close = '\0';
    *members = open + 1;
    *modifiers = close + 1;
    return TRUE;
}

static void add_list(const PmonHost *host, const char *list, const char *modifiers,
                     GStrvBuilder *split, gboolean *has_group)
{
    for (const char *end;; list = end + 1) {
        end = end_of_item(host, list);
        g_autofree char *item = g_strndup(list, end - list);
        char *members, *own;
        if (split_group(item, &members, &own)) {
            *has_group = TRUE;
            add_list(host, members, own, split, has_group);
        } else {
            g_autofree char *spec =
                g_strconcat(*modifiers ? g_strchomp(item) : item, modifiers, NULL);
            g_strv_builder_add(split, spec);
        }
        if (!*end)
            return;
    }
}

GStrv pmon_split_spec_list(const PmonHost *host, const char *list, gboolean *has_group)
{
    g_autoptr(GStrvBuilder) split = g_strv_builder_new();
    add_list(host, list, "", split, has_group);
    return g_strv_builder_end(split);
}
