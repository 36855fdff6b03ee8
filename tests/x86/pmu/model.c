#include "model.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_RATES 2048

Model model;

static struct {
    char unit[8];
    u64 phase, code, per_us;
} rates[MAX_RATES];
static unsigned n_rates;

/* Hex numbers, with any one character between them. */
static void read_numbers(const char *variable, u64 *numbers, unsigned count)
{
    char *text = getenv(variable);
    for (unsigned i = 0; text && *text && i < count; i++) {
        numbers[i] = strtoull(text, &text, 16);
        text += *text != '\0';
    }
}

/* UNIT:PHASE:CODE:RATE, all but the unit in hex, with spaces between them. */
static void read_rates(char *text)
{
    for (; text && *text && n_rates < MAX_RATES; n_rates++) {
        int length = strcspn(text, ":");
        snprintf(rates[n_rates].unit, sizeof rates->unit, "%.*s", length, text);
        rates[n_rates].phase = strtoull(text + length + 1, &text, 16);
        rates[n_rates].code = strtoull(text + 1, &text, 16);
        rates[n_rates].per_us = strtoull(text + 1, &text, 16);
        text += *text != '\0';
    }
}

void model_load(void)
{
    const char *design = getenv("BED_DESIGN");
    model.design = !design || !strcmp(design, "intel") ? DESIGN_INTEL
                   : !strcmp(design, "amd")            ? DESIGN_AMD
                                                       : DESIGN_NETBURST;
    read_numbers("BED_LEAF_A", model.leaf_a, 4);
    read_numbers("BED_CAPABILITIES", &model.capabilities, 1);
    read_numbers("BED_FIRST_ATOM", &model.first_atom, 1);
    read_numbers("BED_LEAF_23", model.leaf_23, 4);
    read_numbers("BED_NATIVE_MODEL", &model.native_model, 1);
    read_numbers("BED_BRIDGE", &model.bridge_id, 1);
    read_numbers("BED_SERVER_MEMORY", &model.has_server_memory, 1);
    read_numbers("BED_AMD_FEATURES", &model.amd_features, 1);
    read_numbers("BED_AMD_V2", &model.has_amd_v2, 1);
    read_rates(getenv("BED_RATES"));
    unsigned width = model.design == DESIGN_INTEL ? model.leaf_a[0] >> 16 & 0xff
                     : model.design == DESIGN_AMD ? 48
                                                  : 40;
    model.width_mask = BIT(width) - 1;
}

u64 model_rate(const char *unit, u64 code)
{
    const u64 *usual = NULL;
    for (unsigned i = 0; i < n_rates; i++) {
        if (rates[i].code != code || strcmp(rates[i].unit, unit) != 0)
            continue;
        if (rates[i].phase == model.phase)
            return rates[i].per_us;
        usual = rates[i].phase ? usual : &rates[i].per_us;
    }
    return usual ? *usual : !strcmp(unit, "atom") ? model_rate("cpu", code) / 2 : 0;
}
