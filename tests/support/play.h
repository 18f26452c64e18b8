/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/gcogen.h>

/* A producer that follows a script, as a frame or as a fiber, so that one test covers both.
 *
 * Its elements count up from 0. They are ints, or strings of them. A script is made of:
 *   yN  yield N elements, one by one; strings are borrowed
 *   tN  the same, but strings are given away
 *   sN  yield N elements as one borrowed span
 *   vN  yield N elements as GValues of another type
 *   d(SCRIPT)  delegate to another producer of the same kind, which goes on counting
 *   f   flush
 *   wN  sleep for N microseconds
 *   r   await a GIO call that a thread completes
 *   p   wait until closed
 *   e   fail with G_IO_ERROR_BROKEN_PIPE
 *   *   start again */

typedef struct
{
  const char *name;
  gboolean is_frame;
  const char *buffer; /* a plugin, or NULL */
  guint capacity;
  gboolean is_thread;
} PlayKind;

/* What the producer has done. It must outlive the generator. */
typedef struct
{
  int n_made;
  int n_starts;
  int n_yielded;
  int n_cleanups;
  GThread *cleanup_thread;
} PlayLog;

GcogenBuffer *play_buffer_new (const PlayKind *kind);
GcogenGenerator *play_new (const PlayKind *kind, GType type, const char *script, PlayLog *log);
void play_start (GcogenIter *iter, const PlayKind *kind, GType type, const char *script,
                 PlayLog *log);

/* Adds the test once for each kind of producer and buffer. */
void play_add_test (const char *path, void (*test) (const PlayKind *kind));

/* The number that an element of either type stands for. */
int play_value_to_int (const GValue *value);

/* A callback that keeps its result in a GAsyncResult *, and the loop that waits for that. */
void play_keep_result (GObject *source, GAsyncResult *result, gpointer slot);
void play_wait_for (GAsyncResult **slot);

/* Runs the thread-default context until nothing is ready. */
void play_run_until_idle (void);

/* Pull through gcogen_generator_next_async() or its twin. They give -1 at the end or with an error. */
int play_next_async (GcogenGenerator *generator, GCancellable *cancellable, GError **error);
int play_next (GcogenGenerator *generator, GError **error);

/* Runs @func as a task on the thread-default context, and asserts that it succeeds. */
void play_run_task (GcogenBody body);
