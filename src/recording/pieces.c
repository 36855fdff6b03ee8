#include "recording/pieces.h"

#include <unistd.h>
#include <zlib.h>

/* As with PNG's, a transfer that treats the file as text spoils it. */
#define SIGNATURE "\x89PMONSMP\r\n\x1a\n"

/* Numbers are little-endian. */
typedef struct {
    char signature[sizeof SIGNATURE - 1];
    guint32 version;
} Start;

typedef struct {
    char kind[4];
    guint32 size, stored_size; /* it is packed if they differ */
    guint32 stored_checksum;
    guint32 checksum; /* of the fields above */
} Head;

G_STATIC_ASSERT(sizeof(Start) == 16 && sizeof(Head) == 20);

static guint32 checksum_of(const Head *head, const PmonPiecePlace *place)
{
    return crc32(place->checksum, (const Bytef *)head, offsetof(Head, checksum));
}

static void move_past(PmonPiecePlace *place, const Head *head)
{
    place->offset += (gint64)sizeof *head + GUINT32_FROM_LE(head->stored_size);
    place->checksum = GUINT32_FROM_LE(head->checksum);
}

void pmon_piece_append(GString *file, PmonPiecePlace *place, const char *kind,
                       const GString *content)
{
    if (!place->offset) {
        Start start = {.version = GUINT32_TO_LE(PMON_SAMPLES_VERSION)};
        memcpy(start.signature, SIGNATURE, sizeof start.signature);
        g_string_append_len(file, (const char *)&start, sizeof start);
        place->offset = sizeof start;
    }
    uLongf size = content->len;
    g_autofree Bytef *packed = g_malloc(size + 1);
    const Bytef *stored = (const Bytef *)content->str;
    if (compress(packed, &size, stored, content->len) == Z_OK && size < content->len)
        stored = packed;
    else
        size = content->len;
    Head head = {.size = GUINT32_TO_LE(content->len),
                 .stored_size = GUINT32_TO_LE(size),
                 .stored_checksum = GUINT32_TO_LE(crc32(0, stored, size))};
    memcpy(head.kind, kind, sizeof head.kind);
    head.checksum = GUINT32_TO_LE(checksum_of(&head, place));
    g_string_append_len(file, (const char *)&head, sizeof head);
    g_string_append_len(file, (const char *)stored, (gssize)size);
    move_past(place, &head);
}

static PmonPieceResult read_at(int fd, gint64 offset, void *bytes, gsize size)
{
    gssize length = pread(fd, bytes, size, offset);
    return length < 0             ? PMON_PIECE_UNREADABLE
           : (gsize)length < size ? PMON_PIECE_INCOMPLETE
                                  : PMON_PIECE_READ;
}

static PmonPieceResult read_start(int fd)
{
    /* What a short file lacks is taken to be right. */
    Start start;
    memcpy(start.signature, SIGNATURE, sizeof start.signature);
    PmonPieceResult result = read_at(fd, 0, &start, sizeof start);
    if (memcmp(start.signature, SIGNATURE, sizeof start.signature) != 0)
        return PMON_PIECE_NO_SIGNATURE;
    if (result != PMON_PIECE_READ || GUINT32_FROM_LE(start.version) == PMON_SAMPLES_VERSION)
        return result;
    return start.version ? PMON_PIECE_NEWER : PMON_PIECE_DAMAGED;
}

gboolean pmon_pieces_have_signature(int fd)
{
    PmonPieceResult result = read_start(fd);
    return result == PMON_PIECE_READ || result == PMON_PIECE_NEWER;
}

static PmonPieceResult read_content(int fd, gint64 offset, const Head *head, GString *content)
{
    gsize size = GUINT32_FROM_LE(head->size), stored_size = GUINT32_FROM_LE(head->stored_size);
    g_autofree Bytef *packed = stored_size < size ? g_malloc(stored_size + 1) : NULL;
    Bytef *unpacked = (Bytef *)g_string_set_size(content, size)->str;
    Bytef *stored = packed ? packed : unpacked;
    PmonPieceResult result = read_at(fd, offset, stored, stored_size);
    if (result != PMON_PIECE_READ)
        return result;
    uLongf unpacked_size = size;
    if (crc32(0, stored, stored_size) != GUINT32_FROM_LE(head->stored_checksum) ||
        (packed && uncompress(unpacked, &unpacked_size, packed, stored_size) != Z_OK))
        return PMON_PIECE_DAMAGED;
    return unpacked_size == size ? PMON_PIECE_READ : PMON_PIECE_DAMAGED;
}

PmonPieceResult pmon_piece_read(int fd, PmonPiecePlace *place, const char *only, PmonPiece *piece)
{
    PmonPieceResult result = place->offset ? PMON_PIECE_READ : read_start(fd);
    if (result != PMON_PIECE_READ)
        return result;
    place->offset = MAX(place->offset, (gint64)sizeof(Start));
    Head head;
    result = read_at(fd, place->offset, &head, sizeof head);
    if (result != PMON_PIECE_READ)
        return result;
    if (checksum_of(&head, place) != GUINT32_FROM_LE(head.checksum) ||
        GUINT32_FROM_LE(head.size) > PMON_PIECE_BYTES ||
        GUINT32_FROM_LE(head.stored_size) > GUINT32_FROM_LE(head.size))
        return PMON_PIECE_DAMAGED;
    memcpy(piece->kind, head.kind, sizeof head.kind);
    piece->kind[sizeof head.kind] = '\0';
    g_string_truncate(piece->content, 0);
    if (!only || g_str_equal(piece->kind, only))
        result = read_content(fd, place->offset + (gint64)sizeof head, &head, piece->content);
    if (result == PMON_PIECE_READ)
        move_past(place, &head);
    return result;
}
