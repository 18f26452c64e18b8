/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/operators/gcogen-reply.h>
#include <gcogen/scheduler/gcogen-scheduler-private.h>

/* A caller's function on GValues, with what it takes to call it on raw elements. */
typedef struct
{
  GCallback func;
  gpointer data;
  GDestroyNotify destroy;
  const GcogenElementType *argument_type;
  const GcogenElementType *result_type;
  const GcogenElementType *second_type; /* only for a GcogenPairFunc */
  gboolean stops_at_false;              /* no call follows that answer */
  gboolean needs_no_answer;             /* it then counts as having given a zeroed result */
  gsize reach;                          /* the most that it may read ahead; 0 at first */
} GcogenCallback;

void gcogen_callback_clear (GcogenCallback *self);

/* These call the function once, from any thread's own stack. The first is a GcogenRawMapFunc whose
 * data is the callback. */
gboolean gcogen_callback_map (gconstpointer element, gpointer result, gpointer self,
                              GError **error);
gboolean gcogen_callback_join (GcogenCallback *self, gconstpointer first, gconstpointer second,
                               gpointer result, GError **error);

/* Works through @count elements, or pairs of them, until @slice is over or the function fails.
 * Returns how many results it has made. */
gsize gcogen_callback_run (GcogenCallback *self, GcogenSlice *slice, gconstpointer elements,
                           gconstpointer seconds, gsize count, gpointer results, GError **error);

/* For a function that has given no result: it must not pass for the end. */
void gcogen_callback_ensure_error (GError **error);

/* Where an answer goes that may come after the call. It must last until it is delivered. */
typedef struct _GcogenLateAnswer GcogenLateAnswer;
struct _GcogenLateAnswer
{
  const GcogenElementType *type;
  gpointer result;
  GcogenScheduler *scheduler; /* has to run for the answer to come; it holds a reference */
  /* Is called once, on any thread, and takes @error. With no error, the result has been set. */
  void (*deliver) (GcogenLateAnswer *self, GError *error);
};

GcogenReply *gcogen_reply_new_late (GcogenLateAnswer *late);
