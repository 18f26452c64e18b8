/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "bench-echo.h"

#include <errno.h>
#include <glib-unix.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/resource.h>
#include <sys/socket.h>

static void
raise_descriptor_limit (void)
{
  struct rlimit limit;

  bench_check_errno (getrlimit (RLIMIT_NOFILE, &limit) == 0, "getrlimit");
  limit.rlim_cur = limit.rlim_max;
  bench_check_errno (setrlimit (RLIMIT_NOFILE, &limit) == 0, "setrlimit");
}

static int
open_socket (void)
{
  int fd = socket (AF_INET, SOCK_STREAM, 0);

  if (fd < 0)
    bench_fail ("socket: %s", g_strerror (errno));
  return fd;
}

static void
configure (int fd)
{
  g_autoptr (GError) error = NULL;
  const int on = 1;
  /* Closing resets the connection, or thousands of ports would wait in TIME_WAIT. */
  const struct linger reset = { .l_onoff = 1, .l_linger = 0 };

  bench_check_errno (setsockopt (fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0, "TCP_NODELAY");
  bench_check_errno (setsockopt (fd, SOL_SOCKET, SO_LINGER, &reset, sizeof reset) == 0,
                     "SO_LINGER");
  g_unix_set_fd_nonblocking (fd, TRUE, &error);
  bench_check (error);
}

BenchConnection *
bench_echo_connect (gsize count)
{
  BenchConnection *connections = g_new (BenchConnection, count);
  struct sockaddr_in loopback = { .sin_family = AF_INET,
                                  .sin_addr.s_addr = g_htonl (INADDR_LOOPBACK) };
  struct sockaddr *address = (struct sockaddr *) &loopback;
  socklen_t size = sizeof loopback;
  int listener = open_socket ();

  raise_descriptor_limit ();
  bench_check_errno (bind (listener, address, size) == 0, "bind");
  bench_check_errno (listen (listener, 1) == 0, "listen");
  bench_check_errno (getsockname (listener, address, &size) == 0, "getsockname");

  for (BenchConnection *ends = connections; ends < connections + count; ends++)
    {
      ends->client = open_socket ();
      bench_check_errno (connect (ends->client, address, size) == 0, "connect");
      ends->server = accept (listener, NULL, NULL);
      bench_check_errno (ends->server >= 0, "accept");
      configure (ends->client);
      configure (ends->server);
    }
  close (listener);
  return connections;
}

void
bench_echo_fill (guint8 *message, gsize trip)
{
  for (gsize i = 0; i < BENCH_ECHO_SIZE; i++)
    message[i] = (guint8) (trip + i);
}

guint64
bench_echo_checksum (const guint8 *message)
{
  return (guint64) message[0] + message[BENCH_ECHO_SIZE - 1];
}

static guint64
echo_expected (gsize n)
{
  guint8 message[BENCH_ECHO_SIZE];
  guint64 sum = 0;

  for (gsize trip = 0; trip < n; trip++)
    {
      bench_echo_fill (message, trip);
      sum += bench_echo_checksum (message);
    }
  return sum;
}

const BenchWorkload bench_echo = { "echo", 20000, echo_expected, NULL };
