/* For a test that draws text. */
#pragma once

/* Fontconfig keeps its configuration until exit, behind offsets that LeakSanitizer cannot follow.
 */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
    return "leak:libfontconfig";
}
