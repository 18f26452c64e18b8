/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/scheduler/gcogen-discard-private.h>
#include <gcogen/scheduler/gcogen-private-scheduler-private.h>
#include <gcogen/scheduler/gcogen-scheduler-private.h>

typedef struct
{
  GcogenWork work;
  GcogenDiscardFunc func;
  gpointer data;
} Discard;

typedef struct
{
  GcogenElementArray array;
  gsize n_freed;
} Remains;

/* A private context that is pushed may never run again. */
static GcogenScheduler *
get_own_scheduler (void)
{
  GMainContext *own = gcogen_context_get_own ();

  return own == gcogen_context_get_thread_default () ? gcogen_scheduler_get_thread_default ()
                                                     : gcogen_scheduler_get_for_context (own);
}

static void
go_on (GcogenWork *work, gboolean must_finish)
{
  Discard *self = (Discard *) work;
  gint64 deadline = g_get_monotonic_time () + GCOGEN_DEFAULT_TIME_SLICE;

  while (!self->func (self->data))
    if (!must_finish && g_get_monotonic_time () >= deadline)
      {
        gcogen_scheduler_post (get_own_scheduler (), work, NULL);
        return;
      }
  g_free (self);
}

void
gcogen_discard (GcogenDiscardFunc func, gpointer data)
{
  Discard self = { { NULL, go_on }, func, data };

  go_on (g_memdup2 (&self, sizeof self),
         g_main_depth () == 0 || !g_main_context_is_owner (gcogen_context_get_own ()));
}

static gboolean
free_some (gpointer data)
{
  Remains *self = data;
  GcogenElementArray *array = &self->array;
  gsize count = MIN (GCOGEN_DISCARD_STEP, array->length - self->n_freed);

  gcogen_element_type_clear (array->type, gcogen_element_array_index (array, self->n_freed), count);
  self->n_freed += count;
  if (self->n_freed < array->length)
    return FALSE;

  array->length = 0;
  gcogen_element_array_clear (array);
  g_free (self);
  return TRUE;
}

void
gcogen_element_array_discard (GcogenElementArray *array)
{
  Remains remains = { *array };

  *array = GCOGEN_ELEMENT_ARRAY_INIT (array->type);
  if (remains.array.length > GCOGEN_DISCARD_STEP && !array->type->is_plain)
    gcogen_discard (free_some, g_memdup2 (&remains, sizeof remains));
  else
    gcogen_element_array_clear (&remains.array);
}
