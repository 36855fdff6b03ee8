/* One message with at most one descriptor, for both ends of the socket. */
#pragma once

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

typedef union {
    struct cmsghdr header;
    char space[CMSG_SPACE(sizeof(int))];
} PmonMessageControl;

/* Attaches @fd unless it is -1. Returns 0 or -errno, and never raises SIGPIPE. */
static inline int pmon_message_send(int socket, const void *data, size_t size, int fd, int flags)
{
    PmonMessageControl control;
    memset(&control, 0, sizeof control);
    struct iovec part = {(void *)data, size};
    struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};
    if (fd != -1) {
        control.header.cmsg_len = CMSG_LEN(sizeof fd);
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(&control.header), &fd, sizeof fd);
        message.msg_control = &control;
        message.msg_controllen = sizeof control;
    }
    return TEMP_FAILURE_RETRY(sendmsg(socket, &message, flags | MSG_NOSIGNAL)) < 0 ? -errno : 0;
}

/* Returns the length that was sent, which may exceed @size; 0 at the end; or -errno. @fd becomes
 * a close-on-exec descriptor, -1 if none came, or -EMFILE if not all that came had room. */
static inline ssize_t pmon_message_receive(int socket, void *data, size_t size, int *fd)
{
    PmonMessageControl control;
    struct iovec part = {data, size};
    /* Without the padding, which would leave room for a second descriptor. */
    struct msghdr message = {.msg_iov = &part,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = CMSG_LEN(sizeof *fd)};
    *fd = -1;
    ssize_t length = TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC | MSG_TRUNC));
    if (length < 0)
        return -errno;
    const struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    if (header && header->cmsg_level == SOL_SOCKET && header->cmsg_type == SCM_RIGHTS &&
        header->cmsg_len == CMSG_LEN(sizeof *fd))
        memcpy(fd, CMSG_DATA(header), sizeof *fd);
    if (message.msg_flags & MSG_CTRUNC) {
        if (*fd >= 0)
            close(*fd);
        *fd = -EMFILE;
    }
    return length;
}
