#include "dataset/function.h"

#include <string.h>

int pmon_function_compare(const PmonFunction *left, const PmonFunction *right)
{
    int order = strcmp(left->name, right->name);
    order = order ? order : g_strcmp0(left->module, right->module);
    return order ? order : (int)left->kind - (int)right->kind;
}
