/* Preloaded into a Java executor, which has no setting for its address and takes every one. */
#include <netinet/in.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind_to_loopback(int fd, const struct sockaddr *address, socklen_t length) __asm__("bind");

int bind_to_loopback(int fd, const struct sockaddr *address, socklen_t length) {
    struct sockaddr_in ours;
    if (address->sa_family != AF_INET)
        return (int)syscall(SYS_bind, fd, address, length);
    memcpy(&ours, address, sizeof ours);
    ours.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return (int)syscall(SYS_bind, fd, &ours, sizeof ours);
}
