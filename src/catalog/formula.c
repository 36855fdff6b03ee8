#include "catalog/formula.h"

#include <glib/gi18n-lib.h>

#include "catalog/constants.h"
#include "model/text.h"

#define WORD_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

/* A step whose spec is yet to be resolved, since a later condition may drop it. */
typedef struct {
    PmonStep step; /* a number that is NAN is a constant which the machine does not tell */
    const char *start, *end;
} Item;

typedef struct {
    const PmonFormulaWords *words;
    PmonMeasure *measure;
    GArray *items;
    const char *text, *at;
    guint offset, depth;
} Parser;

/* Loosest first; and of those that begin alike, the longer first. */
static const struct {
    const char *sign;
    PmonStepKind kind;
    guint level;
} operators[] = {
    {"or", PMON_STEP_OR, 0},       {"and", PMON_STEP_AND, 1},    {"<=", PMON_STEP_AT_MOST, 2},
    {">=", PMON_STEP_AT_LEAST, 2}, {"==", PMON_STEP_EQUAL, 2},   {"!=", PMON_STEP_UNEQUAL, 2},
    {"<", PMON_STEP_LESS, 2},      {">", PMON_STEP_GREATER, 2},  {"+", PMON_STEP_ADD, 3},
    {"-", PMON_STEP_SUBTRACT, 3},  {"*", PMON_STEP_MULTIPLY, 4}, {"/", PMON_STEP_DIVIDE, 4},
};
#define COMPARISONS 2
#define N_LEVELS 5

/* Each of these sets @value to that of what it read if that is constant, and else to NAN. */
static gboolean parse_choice(Parser *parser, double *value);

static guint offset_of(const Parser *parser, const char *place)
{
    return parser->offset + g_utf8_pointer_to_offset(parser->text, place);
}

static gboolean fail(Parser *parser, const char *cause)
{
    pmon_measure_blame(parser->measure, offset_of(parser, parser->at), cause);
    return FALSE;
}

static char peek(Parser *parser)
{
    while (g_ascii_isspace(*parser->at))
        parser->at++;
    return *parser->at;
}

static gboolean take(Parser *parser, const char *token)
{
    gsize length = strlen(token);
    if (!peek(parser) || !pmon_text_starts(parser->at, token) ||
        (g_ascii_isalpha(*token) && strspn(parser->at, WORD_CHARACTERS) != length))
        return FALSE;
    parser->at += length;
    return TRUE;
}

static gboolean emit(Parser *parser, PmonStep step, const char *start)
{
    Item item = {.step = step, .start = start, .end = parser->at};
    g_array_append_val(parser->items, item);
    return TRUE;
}

static gboolean emit_operator(Parser *parser, PmonStepKind kind)
{
    return emit(parser, (PmonStep){.kind = kind}, parser->at);
}

static gboolean parse_event(Parser *parser)
{
    const char *start = parser->at, *end = strpbrk(start + 1, "{}");
    if (!end || *end != '}')
        return fail(parser, _("this { is not closed."));
    parser->at = end + 1;
    return emit(parser, (PmonStep){.kind = PMON_STEP_EVENT}, start);
}

static gboolean parse_number(Parser *parser, double *value)
{
    const char *start = parser->at;
    char *end;
    *value = g_ascii_strtod(start, &end);
    if (end == start || !isfinite(*value))
        return fail(parser, _("this is not a usable number."));
    parser->at = end;
    return emit(parser, (PmonStep){PMON_STEP_NUMBER, .number = *value}, start);
}

static gboolean parse_constant(Parser *parser, double *value)
{
    const char *start = parser->at;
    g_autofree char *name = g_strndup(start, 1 + strspn(start + 1, WORD_CHARACTERS));
    if (!pmon_constant_exists(name)) {
        g_autofree char *names = pmon_constant_names();
        g_autofree char *cause = g_strdup_printf(_("the constants are %s."), names);
        return fail(parser, cause);
    }
    parser->at += strlen(name);
    *value = parser->words ? parser->words->constant(name, parser->words->data) : NAN;
    return emit(parser, (PmonStep){PMON_STEP_NUMBER, .number = *value}, start);
}

static gboolean fail_at_operator(Parser *parser, const char *expectation)
{
    gboolean is_in_number =
        *parser->at == ',' && parser->at > parser->text && g_ascii_isdigit(parser->at[-1]);
    return fail(parser, is_in_number ? _("write numbers with a decimal point and no grouping.")
                                     : expectation);
}

static gboolean parse_until_closing(Parser *parser, double *value)
{
    return parse_choice(parser, value) &&
           (take(parser, ")") ||
            fail_at_operator(parser, _("expected an operator or a closing parenthesis.")));
}

static gboolean parse_call(Parser *parser, PmonStepKind kind, double *value)
{
    double second;
    if (!take(parser, "("))
        return fail(parser, _("min and max take two values in parentheses."));
    if (!parse_choice(parser, value))
        return FALSE;
    if (!take(parser, ","))
        return fail(parser, _("min and max take two values in parentheses."));
    if (!parse_until_closing(parser, &second))
        return FALSE;
    *value = pmon_step_combine(kind, *value, second);
    return emit_operator(parser, kind);
}

static gboolean parse_operand(Parser *parser, double *value)
{
    char first = peek(parser);
    *value = NAN;
    if (first == '{')
        return parse_event(parser);
    if (first == '#')
        return parse_constant(parser, value);
    if (g_ascii_isdigit(first) || first == '.')
        return parse_number(parser, value);
    if (++parser->depth > PMON_MAX_DEPTH && first && strchr("(-mM", first))
        return fail(parser, _("the formula is nested more than 32 deep."));
    gboolean good;
    if (take(parser, "-")) {
        good = parse_operand(parser, value) && emit_operator(parser, PMON_STEP_NEGATE);
        *value = -*value;
    } else {
        good = take(parser, "(")     ? parse_until_closing(parser, value)
               : take(parser, "min") ? parse_call(parser, PMON_STEP_MIN, value)
               : take(parser, "max")
                   ? parse_call(parser, PMON_STEP_MAX, value)
                   : fail(parser, _("expected a number, an {event} in braces or a parenthesis."));
    }
    parser->depth--;
    return good;
}

static gboolean take_operator(Parser *parser, guint level, PmonStepKind *kind)
{
    for (guint i = 0; i < G_N_ELEMENTS(operators); i++) {
        *kind = operators[i].kind;
        if (operators[i].level == level && take(parser, operators[i].sign))
            return TRUE;
    }
    return FALSE;
}

static gboolean parse_level(Parser *parser, guint level, double *value)
{
    if (level == N_LEVELS)
        return parse_operand(parser, value);
    if (!parse_level(parser, level + 1, value))
        return FALSE;
    PmonStepKind kind;
    for (guint count = 0; take_operator(parser, level, &kind); count++) {
        double right;
        if (count && level == COMPARISONS)
            return fail(parser, _("join two comparisons with “and”."));
        if (!parse_level(parser, level + 1, &right))
            return FALSE;
        *value = pmon_step_combine(kind, *value, right);
        emit_operator(parser, kind);
    }
    return TRUE;
}

/* A if CONDITION else B */
static gboolean parse_choice(Parser *parser, double *value)
{
    GArray *items = parser->items;
    guint first = items->len;
    if (!parse_level(parser, 0, value))
        return FALSE;
    if (!take(parser, "if"))
        return TRUE;
    guint condition_at = items->len;
    double condition, other;
    if (!parse_level(parser, 0, &condition))
        return FALSE;
    if (!take(parser, "else"))
        return fail(parser, _("expected “else”: a condition is written “A if CONDITION else B”."));
    guint other_at = items->len;
    if (++parser->depth > PMON_MAX_DEPTH)
        return fail(parser, _("the formula is nested more than 32 deep."));
    if (!parse_choice(parser, &other))
        return FALSE;
    parser->depth--;
    if (isnan(condition)) {
        *value = NAN;
        return emit_operator(parser, PMON_STEP_CHOOSE);
    }
    if (condition != 0) {
        g_array_set_size(items, condition_at);
    } else {
        g_array_remove_range(items, first, other_at - first);
        *value = other;
    }
    return TRUE;
}

/* Where a spec's steps stand in the measure. */
typedef struct {
    guint first, count, n_written;
} Resolved;

/* The vendors' formulas name one event or metric hundreds of times. */
static void add_operand(Parser *parser, const Item *item, GHashTable *resolved)
{
    PmonMeasure *measure = parser->measure;
    g_autofree char *spec = g_strndup(item->start + 1, item->end - item->start - 2);
    const Resolved *earlier = g_hash_table_lookup(resolved, spec);
    if (earlier) {
        for (guint i = 0; i < earlier->count; i++)
            pmon_measure_add_step(measure,
                                  g_array_index(measure->steps, PmonStep, earlier->first + i));
        measure->n_written += earlier->n_written;
        return;
    }
    g_autoptr(PmonMeasure) part =
        parser->words->operand(spec, offset_of(parser, item->start + 1), parser->words->data);
    /* A part that is refused may have no steps. */
    if (!part->steps->len)
        pmon_measure_add_step(part, (PmonStep){PMON_STEP_NUMBER});
    Resolved place = {.first = measure->steps->len,
                      .count = part->steps->len,
                      .n_written = MAX(part->n_written, 1)};
    g_hash_table_insert(resolved, g_steal_pointer(&spec), g_memdup2(&place, sizeof place));
    pmon_measure_splice(measure, part);
}

static void add_step(Parser *parser, const Item *item)
{
    if (parser->words && isnan(item->step.number)) {
        g_autofree char *name = g_strndup(item->start, item->end - item->start);
        pmon_measure_refuse(parser->measure, pmon_verdict(PMON_REASON_NO_CONSTANT, name));
    }
    pmon_measure_add_step(parser->measure, item->step);
    parser->measure->n_written++;
}

static gboolean fits_the_stack(const PmonMeasure *measure)
{
    guint depth = 0;
    for (guint i = 0; i < measure->steps->len && depth <= PMON_MAX_STACK; i++)
        depth += 1 - pmon_step_arity(g_array_index(measure->steps, PmonStep, i).kind);
    return depth <= PMON_MAX_STACK;
}

static void add_items(Parser *parser)
{
    PmonMeasure *measure = parser->measure;
    g_autoptr(GHashTable) resolved = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    gboolean is_vendors = parser->words && parser->words->is_vendors, fits = TRUE;
    for (guint i = 0; i < parser->items->len && fits; i++) {
        const Item *item = &g_array_index(parser->items, Item, i);
        parser->at = item->start;
        if (item->step.kind == PMON_STEP_EVENT && parser->words)
            add_operand(parser, item, resolved);
        else
            add_step(parser, item);
        if (measure->verdict.status == PMON_STATUS_INVALID)
            return;
        if (!is_vendors && measure->n_written > PMON_MAX_STEPS) {
            fail(parser,
                 _("the formula is too long; the limit is 512 events, numbers and operators."));
            return;
        }
        fits = measure->steps->len <= PMON_MAX_ALL_STEPS && measure->events->len <= PMON_MAX_STACK;
    }
    if (!fits || !fits_the_stack(measure))
        fail(parser, _("with its metrics spelt out, the formula has more than 32768 steps or 512 "
                       "events, or is nested too deeply."));
}

void pmon_formula_parse(const char *expression, guint offset, const PmonFormulaWords *words,
                        PmonMeasure *measure)
{
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(Item));
    Parser parser = {.words = words,
                     .measure = measure,
                     .items = items,
                     .text = expression,
                     .at = expression,
                     .offset = offset};
    if (!parse_choice(&parser, &(double){0}))
        return;
    if (peek(&parser))
        fail_at_operator(&parser, _("expected +, -, * or /."));
    else
        add_items(&parser);
}
