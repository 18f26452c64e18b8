/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "bench.h"

G_BEGIN_DECLS

/* n round trips of BENCH_ECHO_SIZE bytes, with both ends in one thread. Connection c of C makes
 * the trips c, c + C and so on, one at a time, and all connections run at once. For each trip
 * the client fills a message with bench_echo_fill() and writes it, the server reads it whole and
 * writes it back, and the client reads it whole and adds bench_echo_checksum(). Both ends count
 * their trips; connecting and closing belong to the set-up and the tear-down. */
extern const BenchWorkload bench_echo;
#define BENCH_ECHO_SIZE 64
#define BENCH_ECHO_MANY 1000

typedef struct
{
  int client;
  int server;
} BenchConnection;

/* Returns both ends of @count TCP connections over loopback, non-blocking and with TCP_NODELAY.
 * The caller closes the descriptors and frees the array with g_free(). */
BenchConnection *bench_echo_connect (gsize count);

void bench_echo_fill (guint8 *message, gsize trip);
guint64 bench_echo_checksum (const guint8 *message);

G_END_DECLS
