/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/gcogen.h>

/* The scripts that test producers follow. Their elements are specimens that count up from 0.
 *   yN  yield N borrowed elements, one by one
 *   tN  the same, but give them away
 *   sN  yield N elements as one borrowed span
 *   gN  the same, but give them away
 *   vN  yield N elements as GValues, of another type if there is a conversion
 *   d(SCRIPT)  delegate to another producer, which goes on counting
 *   i(SCRIPT)  pull from another producer through an iter, and yield each element
 *   c(SCRIPT)  call a function or a frame that yields
 *   f   flush
 *   wN  sleep for N microseconds
 *   q   give way, and go on even if closed
 *   n   end the time slice, as the ticker does
 *   a   await a GIO call that the thread-default context completes
 *   r   await a GIO call that a thread completes
 *   b   await a byte from the log's stream
 *   p   wait until closed
 *   o   begin a timeout that is due at once
 *   z   wait until that has fired, and end it
 *   h   start a helper task, which waits until it is cancelled
 *   x   call the log's hook
 *   e   fail with G_IO_ERROR_BROKEN_PIPE
 *   *   start again
 *
 * A push handle has no `b`, `h`, `n`, `o`, `q` or `z`, and does what stands in parentheses itself. */

typedef struct _PlayKind PlayKind;

struct _PlayKind
{
  const char *name;
  const char *buffer; /* a plugin, or NULL */
  guint capacity;
  gboolean is_frame;
  gboolean is_thread;
  gboolean is_push;
  guint limit;           /* if not 0, a predicate stops the buffer at so many elements */
  guint max_bytes;       /* if not 0, that of a `budget` */
  GcogenBuffer *reused;  /* if not NULL, it takes the place of a new buffer */
  const PlayKind *inner; /* of the other producers, if they are not of this kind */
};

/* What the producers have done. It must outlive them. The stage is notified of each cleanup. */
typedef struct
{
  int n_made;
  int n_starts;
  int n_yielded;
  int n_accepted; /* elements whose yield has returned */
  int n_flushed;  /* elements after which a flush has returned */
  int n_helpers;  /* that have not ended */
  int n_cleanups;

  /* Of the outermost producer. */
  int n_moves; /* from one thread to another */
  gboolean is_cleaned_up;
  GThread *cleanup_thread;

  GInputStream *stream;
  void (*hook) (gpointer data);
  gpointer hook_data;
} PlayLog;

typedef struct
{
  const GcogenElementType *type;
  char *text;
  PlayLog *log;
  gboolean is_outermost;

  /* The step. A yield has its elements, and a conversion its value too. */
  char command;
  int count;
  gpointer elements;
  GValue value;
  char *inner; /* what stands in parentheses */

  const char *next;
  int first; /* of the step's elements */
  int n_repeats;
  GThread *thread;
} PlayScript;

/* Copies @text. */
void script_init (PlayScript *self, GType type, const char *text, PlayLog *log,
                  gboolean is_outermost);

/* Ends the last step, overwrites what it has lent, and gets the next ready. FALSE is the end. */
gboolean script_step (PlayScript *self);

/* This is the producer's cleanup. */
void script_clear (PlayScript *self);

/* What the commands `a`, `r` and `e` need. Complete a call with g_task_propagate_boolean(). */
void script_call_async (const PlayScript *self, GCancellable *cancellable,
                        GAsyncReadyCallback callback, gpointer user_data);
GError *script_make_error (void);
