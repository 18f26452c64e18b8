/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/scheduler/gcogen-discard-private.h>
#include <gcogen/scheduler/gcogen-private-scheduler-private.h>
#include <gcogen/scheduler/gcogen-scheduler-private.h>

/* How many elements are freed between two looks at the clock. */
#define STEP ((gsize) 256)

typedef struct
{
  GcogenWork work;
  GcogenElementArray array;
  gsize n_freed;
} Discard;

/* Returns whether all are freed. */
static gboolean
free_until (Discard *self, gint64 deadline)
{
  GcogenElementArray *array = &self->array;

  while (!array->type->is_plain && self->n_freed < array->length)
    {
      gsize count = MIN (STEP, array->length - self->n_freed);

      gcogen_element_type_clear (array->type, gcogen_element_array_index (array, self->n_freed),
                                 count);
      self->n_freed += count;
      if (g_get_monotonic_time () >= deadline)
        return FALSE;
    }
  array->length = 0;
  gcogen_element_array_clear (array);
  return TRUE;
}

/* A private context that is pushed may never run again. */
static GcogenScheduler *
get_own_scheduler (void)
{
  GMainContext *own = gcogen_context_get_own ();

  return own == gcogen_context_get_thread_default () ? gcogen_scheduler_get_thread_default ()
                                                     : gcogen_scheduler_get_for_context (own);
}

static void
go_on (GcogenWork *work, gboolean dropped)
{
  Discard *self = (Discard *) work;

  if (free_until (self, dropped ? G_MAXINT64 : g_get_monotonic_time () + GCOGEN_DEFAULT_TIME_SLICE))
    g_free (self);
  else
    gcogen_scheduler_post (get_own_scheduler (), work, NULL);
}

void
gcogen_element_array_discard (GcogenElementArray *array)
{
  Discard first = { { NULL, go_on }, *array };

  *array = GCOGEN_ELEMENT_ARRAY_INIT (array->type);
  if (first.array.length > STEP && g_main_depth () > 0
      && g_main_context_is_owner (gcogen_context_get_own ()))
    go_on (g_memdup2 (&first, sizeof first), FALSE);
  else
    gcogen_element_array_clear (&first.array);
}
