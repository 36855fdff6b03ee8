/* A pkexec that always says yes. The guest, which has no polkit, makes its own copy setuid. */
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int first = argc > 1 && argv[1][0] == '-' ? 2 : 1;
    char caller[32];
    snprintf(caller, sizeof caller, "PKEXEC_UID=%u", getuid());
    if (first < argc && !setuid(0) && !setgid(0))
        execve(argv[first], argv + first, (char *[]){caller, NULL});
    perror("pkexec");
    return 127;
}
