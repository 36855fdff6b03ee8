#include "model/text.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/error.h"

#define MAX_NAME_PART_BYTES 64

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static gboolean read_whole(int fd, const char *path, gsize size_limit, GString *text,
                           GError **error)
{
    struct stat status;
    if (fd < 0 || fstat(fd, &status))
        return pmon_fail(error, _("Cannot read %s: %s."), path, g_strerror(errno));
    if (!S_ISREG(status.st_mode))
        return pmon_fail(error, _("%s is not a file."), path);
    if ((gsize)status.st_size > size_limit) {
        g_autofree char *limit = g_format_size_full(size_limit, G_FORMAT_SIZE_IEC_UNITS);
        return pmon_fail(error, _("%s is larger than the limit of %s."), path, limit);
    }
    g_string_set_size(text, status.st_size);
    gssize length = read(fd, text->str, text->len);
    if (length < 0)
        return pmon_fail(error, _("Cannot read %s: %s."), path, g_strerror(errno));
    g_string_truncate(text, length);
    return TRUE;
}

char *pmon_text_load_fd(int fd, const char *path, gsize size_limit, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (!read_whole(fd, path, size_limit, text, error))
        return NULL;
    const char *end;
    if (!g_utf8_validate_len(text->str, text->len, &end)) {
        guint line = 1;
        for (const char *at = text->str; at < end; at++)
            line += *at == '\n';
        pmon_fail(error, _("%s, line %u: this is not UTF-8 text. Save the file as UTF-8."), path,
                  line);
        return NULL;
    }
    if (g_str_has_prefix(text->str, BYTE_ORDER_MARK))
        g_string_erase(text, 0, strlen(BYTE_ORDER_MARK));
    return g_string_free(g_steal_pointer(&text), FALSE);
}

char *pmon_text_load(const char *path, gsize size_limit, GError **error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    char *text = pmon_text_load_fd(fd, path, size_limit, error);
    if (fd >= 0)
        close(fd);
    return text;
}

GString *pmon_text_load_raw(const char *path, gsize size_limit, GError **error)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    gboolean is_read = read_whole(fd, path, size_limit, bytes, error);
    if (fd >= 0)
        close(fd);
    return is_read ? g_steal_pointer(&bytes) : NULL;
}

GStrv pmon_text_lines(const char *text)
{
    GPtrArray *lines = g_ptr_array_new();
    while (*text) {
        gsize length = strcspn(text, "\r\n");
        g_ptr_array_add(lines, g_strndup(text, length));
        text += length;
        text += *text == '\r';
        text += *text == '\n';
    }
    g_ptr_array_add(lines, NULL);
    return (GStrv)g_ptr_array_free(lines, FALSE);
}

gboolean pmon_text_equal(const char *left, const char *right)
{
    return g_ascii_strcasecmp(left, right) == 0;
}

gboolean pmon_text_starts(const char *text, const char *prefix)
{
    return g_ascii_strncasecmp(text, prefix, strlen(prefix)) == 0;
}

gboolean pmon_text_ends(const char *text, const char *suffix)
{
    gsize length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && pmon_text_equal(text + length - suffix_length, suffix);
}

gsize pmon_text_length_within(const char *text, gsize max_bytes)
{
    gsize length = strnlen(text, max_bytes);
    while (length && (text[length] & 0xc0) == 0x80)
        length--;
    return length;
}

char *pmon_text_shorten(const char *text, glong max_characters)
{
    if (g_utf8_strlen(text, -1) <= max_characters)
        return g_strdup(text);
    g_autofree char *start = g_utf8_substring(text, 0, MAX(max_characters - 1, 0));
    return g_strconcat(start, "…", NULL);
}

const char *pmon_text_find(char *const *names, const char *name)
{
    const char *found = NULL;
    for (; names && *names; names++) {
        if (g_str_equal(*names, name))
            return *names;
        if (!found && pmon_text_equal(*names, name))
            found = *names;
    }
    return found;
}

gboolean pmon_text_number(const char *text, guint64 *number)
{
    gboolean hex = pmon_text_starts(text, "0x");
    return g_ascii_string_to_unsigned(hex ? text + 2 : text, hex ? 16 : 10, 0, G_MAXUINT64, number,
                                      NULL);
}

char *pmon_text_for_file_name(const char *text)
{
    return g_strcanon(g_strndup(text, MAX_NAME_PART_BYTES),
                      G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".", '-');
}
