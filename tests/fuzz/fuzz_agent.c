/* What a client sends to an agent. */
#include <fcntl.h>

#include "conversation.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int input = fuzz_edited(FUZZ_OF_CLIENT, data, size);
    fuzz_be_agent(input, open("/dev/null", O_WRONLY | O_CLOEXEC));
    return 0;
}
