/* The frame of a samples file: a signature, a version, and checksummed pieces. */
#pragma once

#include <glib.h>

#define PMON_SAMPLES_ENDING ".samples"
#define PMON_SAMPLES_VERSION 1
#define PMON_PIECE_BYTES (4 << 20)

/* Four letters. A reader skips a kind that it does not know if that begins with a small one. */
#define PMON_PIECE_ORIGIN "ZERO"
#define PMON_PIECE_ROWS "ROWS"
#define PMON_PIECE_SAMPLES "SAMP"
#define PMON_PIECE_END "DONE"

/* Where the next piece begins. Starts as all zero, which is before the signature. */
typedef struct {
    gint64 offset;
    guint32 checksum; /* each goes on from the last, so no piece can be lost or moved unnoticed */
} PmonPiecePlace;

/* @content has at most PMON_PIECE_BYTES. */
void pmon_piece_append(GString *file, PmonPiecePlace *place, const char *kind,
                       const GString *content);

typedef enum {
    PMON_PIECE_READ,
    PMON_PIECE_INCOMPLETE, /* the file ends before it does, for now */
    PMON_PIECE_DAMAGED,
    PMON_PIECE_NO_SIGNATURE,
    PMON_PIECE_NEWER,
    PMON_PIECE_UNREADABLE, /* errno tells why */
} PmonPieceResult;

typedef struct {
    char kind[5];
    GString *content; /* the caller's */
} PmonPiece;

/* Moves @place on if it was read. Unless @only is NULL, other kinds come without content. */
PmonPieceResult pmon_piece_read(int fd, PmonPiecePlace *place, const char *only, PmonPiece *piece);
gboolean pmon_pieces_have_signature(int fd);
