#include "spin.h"

void library_work(void);

void library_work(void)
{
    FOR_A_WHILE
        count(0);
}
