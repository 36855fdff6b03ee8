#include "profile/namer_child.h"

#include <malloc.h>
#include <stdlib.h>

#include "helper/message.h"
#include "host/worker.h"
#include "profile/demangle.h"
#include "profile/dwarf_lines.h"

#define MAX_OPEN_FILES 64
#define MAX_KEPT_BYTES (PMON_NAMER_MAX_BYTES / 4)

typedef struct {
    guint32 id;
    PmonDwarfLines *dwarf;
} OpenFile;

static gboolean keeps_too_much(const GArray *files)
{
    struct mallinfo2 heap = mallinfo2();
    return files->len >= MAX_OPEN_FILES || heap.uordblks + heap.hblkhd > MAX_KEPT_BYTES;
}

/* Takes the descriptors. The most recently used of @files is the last. */
static PmonDwarfLines *obtain(GArray *files, guint32 id, int fd, int alternate_fd)
{
    for (guint i = 0; i < files->len; i++) {
        OpenFile file = g_array_index(files, OpenFile, i);
        if (file.id != id)
            continue;
        close(fd);
        close(alternate_fd);
        g_array_append_val(g_array_remove_index(files, i), file);
        return file.dwarf;
    }
    /* The last stays, or a large program would be unpacked anew after each of its libraries. */
    while (files->len > 1 && keeps_too_much(files)) {
        pmon_dwarf_lines_free(g_array_index(files, OpenFile, 0).dwarf);
        g_array_remove_index(files, 0);
    }
    OpenFile file = {id, pmon_dwarf_lines_open(fd, alternate_fd)};
    if (!file.dwarf)
        _exit(EXIT_FAILURE);
    g_array_append_val(files, file);
    return file.dwarf;
}

static void put(GString *answer, const char *text)
{
    g_string_append_c(g_string_append(answer, text ? text : ""), '\0');
}

static void put_lines(GString *answer, PmonDwarfLines *dwarf, guint64 address)
{
    PmonSourceLine lines[PMON_MAX_LINES];
    guint count = pmon_dwarf_lines_find(dwarf, address, lines);
    for (guint i = 0; i < count; i++) {
        put(answer, PMON_DECIMAL(lines[i].number));
        put(answer, lines[i].function);
        put(answer, lines[i].file);
    }
}

static void answer_question(const PmonNamerQuestion *question, PmonDwarfLines *dwarf)
{
    g_autoptr(GString) answer = g_string_new(NULL);
    const char *symbol = question->symbols;
    for (guint i = 0; i < question->count; i++, symbol += strlen(symbol) + 1) {
        g_autofree char *name = pmon_demangle(symbol);
        put(answer, name);
        if (dwarf)
            put_lines(answer, dwarf, question->addresses[i]);
        put(answer, "");
    }
    if (answer->len % PMON_ANSWER_PIECE_BYTES == 0)
        put(answer, "");
    for (gsize sent = 0; sent < answer->len; sent += PMON_ANSWER_PIECE_BYTES)
        pmon_message_send(STDIN_FILENO, answer->str + sent,
                          MIN(answer->len - sent, PMON_ANSWER_PIECE_BYTES), -1, 0);
}

void pmon_namer_child_run(char **argv)
{
    if (!pmon_worker_enter(argv, PMON_NAMER_CHILD, PMON_NAMER_MAX_BYTES))
        return;
    GArray *files = g_array_new(FALSE, FALSE, sizeof(OpenFile));
    PmonNamerQuestion question;
    int fd, alternate_fd;
    while (pmon_message_receive(STDIN_FILENO, &(char){0}, 1, &alternate_fd) > 0 &&
           pmon_message_receive(STDIN_FILENO, &question, sizeof question, &fd) > 0)
        answer_question(&question,
                        question.file ? obtain(files, question.file, fd, alternate_fd) : NULL);
    _exit(EXIT_SUCCESS);
}
