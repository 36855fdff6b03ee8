#include "profile/jit_map.h"

#include <string.h>
#include <unistd.h>

#include "model/request.h"
#include "profile/symbol_lines.h"

/* With what malloc, the tree and the hash table add. */
#define PIECE_BYTES 96
#define FUNCTION_BYTES 96
#define ENDING_BYTES 256

/* What no later line has covered of one line's range. */
typedef struct {
    guint64 start, end;
    const PmonJitFunction *function;
    gint64 since_ns; /* when other code was known to have made way for it; 0 if none did */
} Piece;

struct PmonJitMap {
    GTree *pieces; /* each is its own key; none overlap */
    GHashTable *functions;
    gsize function_bytes, max_kept;
    gboolean is_given_up;
    PmonListPlace place;
    char ending[ENDING_BYTES]; /* of what has been read */
    gint64 reached_ns;
};

gint64 pmon_jit_map_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return now.tv_sec * PMON_NS_PER_S + now.tv_nsec;
}

static int compare_ends(gconstpointer left, gconstpointer right, gpointer data)
{
    const Piece *a = left, *b = right;
    return (a->end > b->end) - (a->end < b->end);
}

static guint hash_function(gconstpointer data)
{
    const PmonJitFunction *function = data;
    return g_str_hash(function->name) + 31 * function->line +
           (function->file ? g_str_hash(function->file) : 0);
}

static gboolean is_same_function(gconstpointer left, gconstpointer right)
{
    const PmonJitFunction *a = left, *b = right;
    return a->line == b->line && g_str_equal(a->name, b->name) && !g_strcmp0(a->file, b->file);
}

PmonJitMap *pmon_jit_map_new(void)
{
    PmonJitMap *map = g_new0(PmonJitMap, 1);
    map->pieces = g_tree_new_full(compare_ends, NULL, g_free, NULL);
    map->functions = g_hash_table_new_full(hash_function, is_same_function,
                                           (GDestroyNotify)pmon_jit_function_free, NULL);
    return map;
}

void pmon_jit_map_free(PmonJitMap *map)
{
    g_tree_unref(map->pieces);
    g_hash_table_unref(map->functions);
    g_free(map);
}

gsize pmon_jit_map_bytes(const PmonJitMap *map)
{
    return map->function_bytes + (gsize)g_tree_nnodes(map->pieces) * PIECE_BYTES;
}

static const PmonJitFunction *keep_function(PmonJitMap *map, const char *text)
{
    g_autoptr(PmonJitFunction) function = pmon_jit_function_parse(text);
    const PmonJitFunction *known = g_hash_table_lookup(map->functions, function);
    if (known)
        return known;
    map->function_bytes += strlen(text) + FUNCTION_BYTES;
    g_hash_table_add(map->functions, function);
    return g_steal_pointer(&function);
}

static Piece *first_ending_after(const PmonJitMap *map, guint64 address)
{
    GTreeNode *node = g_tree_upper_bound(map->pieces, &(Piece){.end = address});
    return node ? g_tree_node_key(node) : NULL;
}

static void insert(PmonJitMap *map, Piece piece)
{
    g_tree_insert(map->pieces, g_memdup2(&piece, sizeof piece), NULL);
}

static void cover(PmonJitMap *map, Piece piece)
{
    for (Piece *old; (old = first_ending_after(map, piece.start)) && old->start < piece.end;) {
        piece.since_ns = old->function == piece.function ? MAX(piece.since_ns, old->since_ns)
                                                         : pmon_jit_map_now();
        if (old->start < piece.start)
            insert(map, (Piece){old->start, piece.start, old->function, old->since_ns});
        if (old->end > piece.end)
            old->start = piece.end;
        else
            g_tree_remove(map->pieces, old);
    }
    insert(map, piece);
}

/* "START SIZE NAME" */
static void add_line(char *line, gpointer data)
{
    PmonJitMap *map = data;
    guint64 start, size;
    if (map->is_given_up || !pmon_take_hex_field(&line, &start) ||
        !pmon_take_hex_field(&line, &size) || start + size <= start || !*g_strstrip(line))
        return;
    cover(map, (Piece){start, start + size, keep_function(map, line)});
    map->is_given_up = pmon_jit_map_bytes(map) > map->max_kept;
}

static void read_ending(int fd, gint64 offset, char ending[ENDING_BYTES])
{
    gint64 size = MIN(offset, ENDING_BYTES);
    gssize got = MAX(pread(fd, ending, size, offset - size), 0);
    memset(ending + got, 0, ENDING_BYTES - got);
}

PmonJitMapChange pmon_jit_map_read(PmonJitMap *map, int fd, gint64 max_read, gsize max_kept)
{
    if (map->is_given_up)
        return PMON_JIT_MAP_SAME;
    gint64 now_ns = pmon_jit_map_now();
    /* Java writes the whole file anew each time that it is asked. */
    char ending[ENDING_BYTES];
    read_ending(fd, map->place.offset, ending);
    gboolean is_rewritten = memcmp(ending, map->ending, sizeof ending) != 0;
    if (is_rewritten)
        map->place = (PmonListPlace){0};
    gint64 start = map->place.offset;
    map->max_kept = max_kept;
    gboolean is_whole = pmon_read_symbol_lines(fd, &map->place, max_read, add_line, map);
    map->reached_ns = is_whole && !map->is_given_up ? now_ns : 0;
    if (map->is_given_up)
        g_tree_remove_all(map->pieces);
    if (!is_rewritten && map->place.offset == start)
        return PMON_JIT_MAP_SAME;
    read_ending(fd, map->place.offset, map->ending);
    return is_rewritten ? PMON_JIT_MAP_REWRITTEN : PMON_JIT_MAP_GROWN;
}

gboolean pmon_jit_map_has_reached(const PmonJitMap *map, gint64 time_ns)
{
    return map->reached_ns && time_ns <= map->reached_ns;
}

static const Piece *piece_at(const PmonJitMap *map, guint64 address)
{
    const Piece *piece = first_ending_after(map, address);
    return piece && piece->start <= address ? piece : NULL;
}

const PmonJitFunction *pmon_jit_map_find(const PmonJitMap *map, guint64 address, gint64 time_ns)
{
    const Piece *piece = pmon_jit_map_has_reached(map, time_ns) ? piece_at(map, address) : NULL;
    return piece && piece->since_ns <= time_ns ? piece->function : NULL;
}

const PmonJitFunction *pmon_jit_map_latest(const PmonJitMap *map, guint64 address)
{
    const Piece *piece = piece_at(map, address);
    return piece ? piece->function : NULL;
}
