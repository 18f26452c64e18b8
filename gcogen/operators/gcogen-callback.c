/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Calls a function on GValues for raw elements. */

#include "config.h"

#include <gcogen/base/gcogen-element-value-private.h>
#include <gcogen/base/gcogen-pool-private.h>
#include <gcogen/operators/gcogen-reply-state-private.h>

static GcogenReply *
reply_new (GcogenCallback *callback)
{
  GcogenReply *self = gcogen_pool_alloc (sizeof *self);

  self->ref_count = 1;
  self->callback = callback;
  self->type = callback->result_type;
  self->error = NULL;
  self->late = NULL;
  return self;
}

static void
note_silence (GcogenReply *self, guint8 *result)
{
  if (self->callback->needs_no_answer && self->error == NULL)
    {
      memset (result, 0, self->type->size);
      self->n_results = 1;
    }
  else
    gcogen_callback_ensure_error (&self->error);
}

/* Returns how many results there are. With none, the reply has an error. */
G_ALWAYS_INLINE static inline gsize
call (GcogenReply *self, const GcogenElementType *layout, const guint8 *first, const guint8 *second,
      gsize n_at_hand, guint8 *results)
{
  const GcogenCallback *callback = self->callback;
  GValue values[2];

  self->arguments[0] = first;
  self->arguments[1] = second;
  self->n_at_hand = n_at_hand;
  self->n_ahead = self->n_results = 0;
  self->results = results;

  gcogen_element_peek_value (layout, first, &values[0]);
  if (second == NULL)
    ((GcogenElementFunc) callback->func) (&values[0], self, callback->data);
  else
    {
      gcogen_element_peek_value (callback->second_type, second, &values[1]);
      ((GcogenPairFunc) callback->func) (&values[0], &values[1], self, callback->data);
    }

  self->results = NULL;
  if (G_UNLIKELY (self->n_results == 0))
    note_silence (self, results);
  return self->n_results;
}

static void
reply_end (GcogenReply *self, GError **error)
{
  if (self->error != NULL)
    g_propagate_error (error, g_steal_pointer (&self->error));
  gcogen_reply_unref (self);
}

gboolean
gcogen_callback_join (GcogenCallback *self, gconstpointer first, gconstpointer second,
                      gpointer result, GError **error)
{
  GcogenReply *reply = reply_new (self);
  gboolean is_set = call (reply, self->argument_type, first, second, 1, result) > 0;

  reply_end (reply, error);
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
  GcogenReply *reply = reply_new (self);
  gsize done = 0;

  for (;;)
    {
      gsize end = done
                  + call (reply, layout, elements + done * layout->size,
                          seconds != NULL ? seconds + done * self->second_type->size : NULL,
                          count - done, results + done * self->result_type->size);

      /* What a slow function leaves unanswered has been copied in vain. */
      if (G_UNLIKELY (reply->n_ahead > 0))
        self->reach = end - done < reply->n_ahead ? MAX (end - done, GCOGEN_REPLY_MIN_AHEAD)
                                                  : MAX (self->reach, 2 * reply->n_ahead);

      while (self->stops_at_false && done < end)
        if (!((const gboolean *) results)[done++])
          {
            reply_end (reply, NULL);
            return done;
          }

      done = end;
      if (done == count || reply->error != NULL || gcogen_slice_is_over (slice))
        break;

      /* A script that keeps a reply must not answer a later call through it. */
      if (G_UNLIKELY (g_atomic_int_get (&reply->ref_count) > 1))
        {
          gcogen_reply_unref (reply);
          reply = reply_new (self);
        }
    }

  reply_end (reply, error);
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
