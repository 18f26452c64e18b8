/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Calls a function on GValues for raw elements. */

#include "config.h"

#include <gcogen/base/gcogen-element-value-private.h>
#include <gcogen/base/gcogen-pool-private.h>
#include <gcogen/operators/gcogen-reply-state-private.h>

GcogenReply *
gcogen_reply_new (GcogenCallback *callback)
{
  GcogenReply *self = gcogen_pool_alloc (sizeof *self);

  self->ref_count = 1;
  self->callback = callback;
  self->type = callback->result_type;
  self->error = NULL;
  self->late = NULL;
  return self;
}

void
gcogen_reply_note_silence (GcogenReply *self, guint8 *result)
{
  if (self->callback->needs_no_answer && self->error == NULL)
    {
      memset (result, 0, self->type->size);
      self->n_results = 1;
    }
  else
    gcogen_callback_ensure_error (&self->error);
}

void
gcogen_reply_end (GcogenReply *self, GError **error)
{
  if (self->error != NULL)
    g_propagate_error (error, g_steal_pointer (&self->error));
  gcogen_reply_unref (self);
}

gboolean
gcogen_callback_join (GcogenCallback *self, gconstpointer first, gconstpointer second,
                      gpointer result, GError **error)
{
  GcogenReply *reply = gcogen_reply_new (self);
  gboolean is_set = gcogen_reply_call (reply, self->argument_type, first, second, 1, result) > 0;

  gcogen_reply_end (reply, error);
  return is_set;
}

gboolean
gcogen_callback_map (gconstpointer element, gpointer result, gpointer self, GError **error)
{
  return gcogen_callback_join (self, element, NULL, result, error);
}

G_ALWAYS_INLINE static inline gsize
run (GcogenCallback *self, const GcogenElementType *layout, GcogenSlice *slice,
     const guint8 *elements, const guint8 *seconds, gsize count, guint8 *results, GError **error)
{
  GcogenReply *reply = gcogen_reply_new (self);
  gsize done = 0;

  for (;;)
    {
      gsize end =
        done
        + gcogen_reply_call (reply, layout, elements + done * layout->size,
                             seconds != NULL ? seconds + done * self->second_type->size : NULL,
                             count - done, results + done * self->result_type->size);

      /* What a slow function leaves unanswered has been copied in vain. */
      if (G_UNLIKELY (reply->n_ahead > 0))
        self->reach = end - done < reply->n_ahead ? MAX (end - done, GCOGEN_REPLY_MIN_AHEAD)
                                                  : MAX (self->reach, 2 * reply->n_ahead);

      while (self->stops_at_false && done < end)
        if (!((const gboolean *) results)[done++])
          {
            gcogen_reply_end (reply, NULL);
            return done;
          }

      done = end;
      if (done == count || reply->error != NULL || gcogen_slice_is_over (slice))
        break;

      if (G_UNLIKELY (gcogen_reply_is_kept (reply)))
        {
          gcogen_reply_unref (reply);
          reply = gcogen_reply_new (self);
        }
    }

  gcogen_reply_end (reply, error);
  return done;
}

gsize
gcogen_callback_run (GcogenCallback *self, GcogenSlice *slice, gconstpointer elements,
                     gconstpointer seconds, gsize count, gpointer results, GError **error)
{
  GCOGEN_WITH_LAYOUT (self->argument_type, layout,
                      count = run (self, layout, slice, elements, seconds, count, results, error));
  return count;
}

void
gcogen_callback_clear (GcogenCallback *self)
{
  GDestroyNotify destroy = self->destroy;

  self->destroy = NULL;
  if (destroy != NULL)
    destroy (self->data);
}
