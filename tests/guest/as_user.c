/* as_user COMMAND...: becomes the guest's ordinary user, then COMMAND, under the same process ID.
 */
#include <grp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define USER_ID 1000

int main(int argc, char **argv)
{
    if (argc > 1 && !setgroups(0, NULL) && !setgid(USER_ID) && !setuid(USER_ID) &&
        !setenv("HOME", "/home/user", 1))
        execvp(argv[1], argv + 1);
    perror("as_user");
    return 127;
}
