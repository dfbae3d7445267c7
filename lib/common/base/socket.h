/* Local sockets with abstract names, which leave no file behind. Needs nothing but libc. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/macros.h"

/** A socket for whole messages, on which no call ever waits. -1 on failure. */
static inline int eustall_socket(void)
{
	return socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

static inline socklen_t eustall_socket_address(const char *name, struct sockaddr_un *ret)
{
	size_t length = EUSTALL_MIN(strlen(name), sizeof(ret->sun_path) - 1);
	*ret = (struct sockaddr_un){ .sun_family = AF_UNIX };
	memcpy(ret->sun_path + 1, name, length);
	return offsetof(struct sockaddr_un, sun_path) + 1 + length;
}

static inline bool eustall_socket_listen(int fd, const char *name)
{
	struct sockaddr_un address;
	socklen_t length = eustall_socket_address(name, &address);
	return bind(fd, (struct sockaddr *)&address, length) == 0 && listen(fd, SOMAXCONN) == 0;
}

static inline bool eustall_socket_connect(int fd, const char *name)
{
	struct sockaddr_un address;
	socklen_t length = eustall_socket_address(name, &address);
	return connect(fd, (struct sockaddr *)&address, length) == 0;
}

static inline int eustall_socket_accept(int listener)
{
	return accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
}

/** Abstract names have no permissions, so both ends must check this. The uid is -1 on failure. */
static inline struct ucred eustall_socket_peer(int fd)
{
	struct ucred peer = { .uid = (uid_t)-1 };
	socklen_t size = sizeof(peer);
	getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size);
	return peer;
}
