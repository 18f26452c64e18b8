/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/sources/read/gcogen-batch-private.h>

/* A generator over calls that block, such as those to a disk. A worker reads a few batches ahead,
 * and holds its thread only while it reads. A blocking pull does the reading itself, so that a small
 * job costs no thread and no main context. */

typedef struct _GcogenReader GcogenReader;

/* No two of these run at once, except @dismiss. */
typedef struct
{
  /* On any thread: fills an empty batch, perhaps with nothing. With the last batch it closes what it
   * has opened. @cancellable may be NULL unless the reader is slow. */
  void (*read) (GcogenReader *self, GcogenBatch *batch, GCancellable *cancellable);

  /* Optional, on the consumer's thread, once a batch that pauses is used up. Returns FALSE to be called
   * again, once @waiter has given way. */
  gboolean (*consult) (GcogenReader *self, GcogenWaiter *waiter);

  /* Optional, on the consumer's thread, as the close begins: frees what @consult needs. */
  void (*dismiss) (GcogenReader *self);

  /* On any thread. */
  void (*free) (GcogenReader *self);
} GcogenReaderFuncs;

struct _GcogenReader
{
  const GcogenReaderFuncs *funcs;
  /* It may wait for ever, as on a pipe or a network, so it needs a thread of its own. @read may set
   * this, and then returns before it waits. */
  gboolean is_slow;
  /* The next @read does not wait, so any pull makes it itself: handing cached data from one processor
   * to another costs more than reading it. @read sets this, and unsets it in place of waiting. */
  gboolean is_cached;
};

/* Takes @reader. */
GcogenGenerator *gcogen_pump_new (GType element_type, GcogenReader *reader);
