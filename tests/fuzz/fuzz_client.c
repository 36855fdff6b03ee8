/* What a login prints, and what an agent sends to its client. */
#include <fcntl.h>

#include "conversation.h"
#include "model/printable.h"
#include "remote/greeting.h"
#include "remote/ssh_failure.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) noise = g_string_new_len((const char *)data, (gssize)size);
    PmonSshOutcome outcome = {.number = size ? *data : 0, .noise = noise, .messages = noise};
    g_autoptr(GError) error = pmon_ssh_explain("far", &outcome);
    g_assert_true(pmon_is_printable(error->message));
    g_autofree char *greeting = pmon_greeting_new();
    g_string_append(noise, greeting);
    g_assert_cmpint(pmon_greeting_find(noise->str, noise->len), >=, 0);

    int input = fuzz_edited(FUZZ_OF_AGENT, data, size);
    fuzz_be_client(input, open("/dev/null", O_WRONLY | O_CLOEXEC));
    return 0;
}
