#include "catalog/formula.h"

#include <glib/gi18n-lib.h>
#include <math.h>

typedef struct {
    PmonOperandFunc resolve;
    gconstpointer data;
    PmonMeasure *measure;
    const char *text, *at;
    guint offset, depth;
} Parser;

static gboolean parse_sum(Parser *parser);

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

static gboolean emit(Parser *parser, PmonStep step)
{
    pmon_measure_add_step(parser->measure, step);
    return TRUE;
}

/* The step that keeps a share within 100 is not one that anybody wrote. */
static gboolean has_more_steps_than(const PmonMeasure *measure, guint limit)
{
    guint count = measure->steps->len;
    for (guint i = 0; i < measure->steps->len && count > limit; i++)
        count -= g_array_index(measure->steps, PmonStep, i).kind == PMON_STEP_CLAMP_PERCENT;
    return count > limit;
}

static gboolean parse_event(Parser *parser)
{
    const char *start = parser->at + 1, *end = strpbrk(start, "{}");
    if (!end || *end != '}')
        return fail(parser, _("this { is not closed."));
    parser->at = end + 1;
    if (!parser->resolve)
        return TRUE;
    g_autofree char *spec = g_strndup(start, end - start);
    g_autoptr(PmonMeasure) part = parser->resolve(spec, offset_of(parser, start), parser->data);
    /* A part that is refused may have no steps, and must still count towards the limit. */
    if (!part->steps->len)
        pmon_measure_add_step(part, (PmonStep){PMON_STEP_NUMBER});
    pmon_measure_splice(parser->measure, part);
    return parser->measure->verdict.status != PMON_STATUS_INVALID;
}

static gboolean parse_number(Parser *parser)
{
    char *end;
    double number = g_ascii_strtod(parser->at, &end);
    if (end == parser->at || !isfinite(number))
        return fail(parser, _("this is not a usable number."));
    parser->at = end;
    if (*end == ',')
        return fail(parser, _("write numbers with a decimal point and no grouping."));
    return emit(parser, (PmonStep){PMON_STEP_NUMBER, .number = number});
}

static gboolean parse_operand(Parser *parser)
{
    char first = peek(parser);
    if (has_more_steps_than(parser->measure, PMON_MAX_STEPS - 1))
        return fail(parser,
                    _("the formula is too long; the limit is 512 events, numbers and operators."));
    if (first == '{')
        return parse_event(parser);
    if (g_ascii_isdigit(first) || first == '.')
        return parse_number(parser);
    if (first != '(' && first != '-')
        return fail(parser, _("expected a number, an {event} in braces or a parenthesis."));
    if (++parser->depth > PMON_MAX_DEPTH)
        return fail(parser, _("the formula is nested more than 32 deep."));
    parser->at++;
    if (!(first == '-' ? parse_operand(parser) : parse_sum(parser)))
        return FALSE;
    parser->depth--;
    if (first == '-')
        return emit(parser, (PmonStep){PMON_STEP_NEGATE});
    if (peek(parser) != ')')
        return fail(parser, _("expected an operator or a closing parenthesis."));
    parser->at++;
    return TRUE;
}

static gboolean parse_product(Parser *parser)
{
    gboolean good = parse_operand(parser);
    while (good && (peek(parser) == '*' || peek(parser) == '/')) {
        PmonStepKind kind = *parser->at++ == '*' ? PMON_STEP_MULTIPLY : PMON_STEP_DIVIDE;
        good = parse_operand(parser) && emit(parser, (PmonStep){kind});
    }
    return good;
}

static gboolean parse_sum(Parser *parser)
{
    gboolean good = parse_product(parser);
    while (good && (peek(parser) == '+' || peek(parser) == '-')) {
        PmonStepKind kind = *parser->at++ == '+' ? PMON_STEP_ADD : PMON_STEP_SUBTRACT;
        good = parse_product(parser) && emit(parser, (PmonStep){kind});
    }
    return good;
}

void pmon_formula_parse(const char *expression, guint offset, PmonOperandFunc resolve,
                        gconstpointer data, PmonMeasure *measure)
{
    Parser parser = {.resolve = resolve,
                     .data = data,
                     .measure = measure,
                     .text = expression,
                     .at = expression,
                     .offset = offset};
    if (!parse_sum(&parser))
        return;
    if (peek(&parser))
        fail(&parser, _("expected +, -, * or /."));
    else if (has_more_steps_than(measure, PMON_MAX_STEPS))
        fail(&parser,
             _("the formula is too long; the limit is 512 events, numbers and operators."));
}
