/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-element-value-private.h>
#include <gcogen/operators/gcogen-reply-private.h>

/* What a reply and the loop that calls the function share. */

/* Reading ahead costs a script about as much as three calls. */
#define GCOGEN_REPLY_MIN_AHEAD 4

struct _GcogenReply
{
  int ref_count;
  GcogenCallback *callback;
  const GcogenElementType *type;
  const guint8 *arguments[2];
  gsize n_at_hand;
  gsize n_ahead;   /* how many it has been shown, if it has read ahead */
  guint8 *results; /* NULL after the call */
  gsize n_results;
  GError *error;
  GcogenLateAnswer *late; /* whom to tell, if the answer may come after the call */
};

GcogenReply *gcogen_reply_new (GcogenCallback *callback);

/* Gives its error, if it has one, and drops the reference. */
void gcogen_reply_end (GcogenReply *self, GError **error);

/* After a call that has set no result. */
void gcogen_reply_note_silence (GcogenReply *self, guint8 *result);

/* A script that keeps a reply must not answer a later call through it. */
static inline gboolean
gcogen_reply_is_kept (GcogenReply *self)
{
  return __atomic_load_n (&self->ref_count, __ATOMIC_ACQUIRE) > 1;
}

/* Returns how many results there are. With none, the reply has an error. */
G_ALWAYS_INLINE static inline gsize
gcogen_reply_call (GcogenReply *self, const GcogenElementType *layout, const guint8 *first,
                   const guint8 *second, gsize n_at_hand, guint8 *results)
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
    gcogen_reply_note_silence (self, results);
  return self->n_results;
}
