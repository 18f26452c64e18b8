/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>
#include <sys/socket.h>

/* While @refuse holds, no thread of this process can start another. */
void test_refuse_threads (gboolean refuse);

/* What a test that lowers RLIMIT_NOFILE puts in front of accept4(). The kernel looks for a free
 * descriptor before it takes a connection. Valgrind, which applies the limit itself, looks afterwards
 * and drops the connection. */
int test_accept4 (int fd, __SOCKADDR_ARG address, socklen_t *length, int flags);
