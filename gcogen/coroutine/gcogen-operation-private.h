/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/waiter/gcogen-waiter-private.h>

/* A GIO-style asynchronous call, and its result. It is not a GTask, which costs ten times as much,
 * completes at a priority that starves redraws, and overrides a result with a late cancellation. */

#define GCOGEN_TYPE_OPERATION (gcogen_operation_get_type ())
G_DECLARE_FINAL_TYPE (GcogenOperation, gcogen_operation, GCOGEN, OPERATION, GObject)

typedef struct
{
  gsize data_size;
  /* Runs on the caller's scheduler: first soon after the start, then after each wake of the call's
   * waiter. Returns TRUE when the call is over. It is not run once the call is cancelled. */
  gboolean (*poll) (GcogenOperation *self);
  /* Runs once, before the callback, however the call has ended. Optional. */
  void (*stop) (GcogenOperation *self);
  /* Frees what the data holds, with the result. Optional. */
  GDestroyNotify clear;
} GcogenOperationFuncs;

struct _GcogenOperation
{
  GObject parent_instance;

  gpointer data; /* zeroed at first */
  GcogenWaiter *waiter;
  GCancellable *cancellable;
  GError *error; /* setting it before the first poll ends the call */

  const GcogenOperationFuncs *funcs;
  gpointer source;
  gpointer tag;
  GAsyncReadyCallback callback;
  gpointer user_data;
  gulong cancel_id;
};

/* Fill in the data, then call gcogen_operation_start(). The call owns itself until its callback has run. */
GcogenOperation *gcogen_operation_new (const GcogenOperationFuncs *funcs, gpointer source,
                                       gpointer tag, GCancellable *cancellable,
                                       GAsyncReadyCallback callback, gpointer user_data);
void gcogen_operation_start (GcogenOperation *self);

gboolean gcogen_operation_is_valid (GAsyncResult *result, gpointer source, gpointer tag);

/* Returns the call's data; or NULL, with its error. */
gpointer gcogen_operation_finish (GAsyncResult *result, GError **error);
