/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/sources/read/gcogen-read-batch-private.h>

/* A generator over an input whose calls may block, such as a file or a child process.
 *
 * A pull reads by itself if that takes no waiting, or if it blocks anyway and only a disk is waited
 * for; so a small job costs no thread and no main context. Otherwise a thread reads a few batches
 * ahead, and is held only while it reads. */

typedef struct _GcogenBlockingInput GcogenBlockingInput;

/* What the next read may have to wait for. */
typedef enum
{
  /* Perhaps nothing, so any pull may try: handing cached data from one processor to another costs more
   * than reading it. */
  GCOGEN_WAIT_UNLIKELY,
  GCOGEN_WAIT_FOR_DISK,
  /* A pipe or a network, so it needs a thread of its own, and must notice a cancellation. */
  GCOGEN_WAIT_UNBOUNDED,
} GcogenWaitKind;

typedef enum
{
  GCOGEN_READ_CALLER_CANNOT_WAIT, /* as on a main loop */
  GCOGEN_READ_CALLER_BLOCKING_PULL,
  GCOGEN_READ_CALLER_THREAD,
} GcogenReadCaller;

/* They run on any thread, one at a time. */
typedef struct
{
  /* Fills an empty batch, perhaps with nothing. In place of a wait of another kind than `wait`, or one
   * that @caller cannot make, it sets `wait` and returns. */
  void (*read) (GcogenBlockingInput *self, GcogenReadCaller caller, GcogenReadBatch *batch);

  /* Closes what is open. Returns FALSE in place of a wait that @caller cannot make. */
  gboolean (*close) (GcogenBlockingInput *self, GcogenReadCaller caller);

  /* Follows the close. */
  void (*free) (GcogenBlockingInput *self);
} GcogenBlockingInputFuncs;

struct _GcogenBlockingInput
{
  const GcogenBlockingInputFuncs *funcs;
  GcogenWaitKind wait;
  GCancellable *cancellable; /* is there on a thread, and is cancelled by a close */
};

/* Takes @input. */
GcogenGenerator *gcogen_read_ahead_new (GType element_type, GcogenBlockingInput *input);

/* Whether @generator is one of these, and what it has lent begins another file. It says so once. */
gboolean gcogen_read_ahead_take_start_over (GcogenGenerator *generator);

/* Polls until one of @fds is ready, or for @timeout_ms. The last of them is for the cancellable of
 * @input, and is filled in here. Returns FALSE if that is cancelled. */
gboolean gcogen_blocking_input_poll (GcogenBlockingInput *input, GPollFD *fds, guint n_fds,
                                     int timeout_ms, GError **error);
