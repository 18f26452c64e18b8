/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs each test on every back end, once with fibers and once with frames, and checks that it leaves
 * no descriptor open. A test is plain code that starts awaits, each in a task of its own. */

#pragma once

#include <gcogen/gcogen.h>

/* More than any socket or pipe here can hold. */
#define BIG ((gsize) 1024 * 1024)

typedef struct _Op Op;

struct _Op
{
  gssize (*await) (GcogenCoroutine *co, Op *op);
  GcogenIo *io;
  gpointer buffer;
  gsize size;
  goffset offset;
  gpointer object;
  GTimeSpan timeout;          /* if not 0 */
  GcogenScheduler *scheduler; /* if not the fixture's */

  GcogenTask *task;
  gssize result;
  gsize total;
  GError *error;
};

extern GMainContext *context;
extern GcogenScheduler *scheduler;
/* The back end that was asked for, or the one that must stand in for it here. */
extern const char *expected_backend;
extern gboolean uses_frames;

void add_io_test (const char *path, GTestFunc func);

gssize await_read (GcogenCoroutine *co, Op *op);
gssize await_read_all (GcogenCoroutine *co, Op *op);
gssize await_write (GcogenCoroutine *co, Op *op);
gssize await_write_all (GcogenCoroutine *co, Op *op);
/* It leaves the connection in op->object. */
gssize await_accept (GcogenCoroutine *co, Op *op);
/* It takes the address from op->object. */
gssize await_connect (GcogenCoroutine *co, Op *op);

/* Runs the context until it has nothing to do, which must be soon. */
void settle (void);
/* Runs the context until @task is done. */
void wait_for (GcogenTask *task);

Op *start (Op *op);
/* Starts @op, and checks that it has to wait. */
Op *start_waiting (Op *op);
/* These wait for the end, after starting @op if need be. */
gssize succeed (Op *op);
void fail_with (Op *op, GIOErrorEnum code);

#define OP(...) (&(Op) { __VA_ARGS__ })

/* Two ends: what is written to the second can be read from the first. */
typedef struct
{
  GcogenIo *reader;
  GcogenIo *writer;
} Pair;

typedef enum
{
  PAIR_TCP,
  PAIR_UNIX,
  PAIR_PIPE,
  N_PAIR_KINDS,
} PairKind;

Pair pair_new (PairKind kind);
void pair_clear (Pair *pair);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pair, pair_clear)

GcogenIo *wrap_fd (int fd);
GSocketAddress *new_loopback_address (void);
GSocketAddress *get_address (GcogenIo *io);
GcogenIo *new_listener (void);
GcogenIo *new_socket (GSocketFamily family, GSocketType type);
guint8 *new_noise (gsize size);
/* A name in a folder that goes with the test. */
char *new_path (const char *name);

void put (GcogenIo *io, const char *text);
void expect (GcogenIo *io, const char *text);
/* Sends BIG bytes through @pair, and checks what arrives. */
void assert_carries (Pair *pair);
