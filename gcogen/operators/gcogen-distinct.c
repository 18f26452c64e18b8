/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-value-private.h>
#include <gcogen/base/gcogen-hop.h>
#include <gcogen/operators/gcogen-key-private.h>
#include <gcogen/operators/gcogen-stage-private.h>
#include <gcogen/scheduler/gcogen-discard-private.h>

#define FIRST_BUCKETS 16

typedef struct
{
  gsize number; /* of the key, from 1; or 0 for none */
  guint hash;
} Bucket;

/* The keys lie in one array, and not in a GHashTable, so that many can be freed a slice at a time. */
typedef struct
{
  GcogenElementArray keys;
  Bucket *buckets; /* at most half are in use */
  gsize n_buckets;
  GcogenStep run;
} Distinct;

/* Gives the bucket of @key, or the free one where it belongs. A @key of NULL matches none. */
static Bucket *
find_bucket (Distinct *self, guint hash, const GValue *key)
{
  for (gsize i = hash;; i++)
    {
      Bucket *bucket = &self->buckets[i & (self->n_buckets - 1)];

      if (bucket->number == 0
          || (bucket->hash == hash && key != NULL
              && gcogen_key_equal (key,
                                   gcogen_element_array_index (&self->keys, bucket->number - 1))))
        return bucket;
    }
}

static void
grow (Distinct *self)
{
  g_autofree Bucket *old = self->buckets;
  gsize n_old = self->n_buckets;

  self->n_buckets = MAX (FIRST_BUCKETS, 2 * n_old);
  self->buckets = g_new0 (Bucket, self->n_buckets);
  for (gsize i = 0; i < n_old; i++)
    if (old[i].number != 0)
      *find_bucket (self, old[i].hash, NULL) = old[i];
}

/* Returns whether it is new. If it is @owned, it is then moved in. */
static gboolean
add_key (Distinct *self, GValue *key, gboolean owned)
{
  guint hash = gcogen_key_hash (key);
  Bucket *bucket;

  if (2 * self->keys.length >= self->n_buckets)
    grow (self);
  bucket = find_bucket (self, hash, key);
  if (bucket->number != 0)
    return FALSE;
  gcogen_element_array_append (&self->keys, key, 1, owned);
  *bucket = (Bucket) { self->keys.length, hash };
  return TRUE;
}

static gboolean
is_new (GcogenStage *stage, gconstpointer element)
{
  gboolean has_func = stage->callback.func != NULL;
  gboolean is_added;
  GValue key;

  if (!gcogen_key_get (&stage->callback, element, &key, &stage->error))
    {
      gcogen_stage_stop (stage);
      return FALSE;
    }
  is_added = add_key (stage->state, &key, has_func);
  if (has_func && !is_added)
    gcogen_element_type_clear (stage->callback.result_type, &key, 1);
  return is_added;
}

/* Lends the new elements before the first that is not, which it drops. */
static void
find_new (gpointer data)
{
  GcogenStage *stage = data;
  guint8 *first = stage->source.cursor;
  gsize count = MIN (gcogen_iter_count (&stage->source), stage->n_slots);
  gsize n_new = 0;
  gsize n_used = 0;

  do
    n_new += is_new (stage, first + n_used++ * stage->source_size);
  while (n_new == n_used && n_used < count
         && !gcogen_slice_is_over ((GcogenSlice *) stage->handle.preempt));

  stage->source.cursor += n_used * stage->source_size;
  ((Distinct *) stage->state)->run = gcogen_stage_lend (stage, first, n_new * stage->source_size);
}

static GcogenStep
distinct (GcogenStage *stage)
{
  gcogen_hop (find_new, stage);
  return ((Distinct *) stage->state)->run;
}

GCOGEN_DEFINE_STAGE_STEP (step_distinct, distinct)

static void
clear_distinct (GcogenStage *stage)
{
  Distinct *self = stage->state;

  gcogen_element_array_discard (&self->keys);
  g_free (self->buckets);
}

/**
 * gcogen_generator_distinct:
 * @self: a generator
 * @key_func: (scope notified) (closure user_data) (destroy destroy) (nullable): replies with the key
 *   of an element; or %NULL, to make each element its own key
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Gives only the first element that has each key. It keeps every key until it ends.
 *
 * Numbers, strings, string arrays, bytes, views, variants, #GFile objects and structs that point to
 * nothing are compared by what they hold, and other objects by identity. Any other boxed key fails
 * the generator with %G_IO_ERROR_INVALID_ARGUMENT.
 *
 * Returns: (transfer full): a generator of the same type, which holds a reference on @self
 *
 * Since: 1.1
 */
GcogenGenerator *
gcogen_generator_distinct (GcogenGenerator *self, GcogenElementFunc key_func, gpointer user_data,
                           GDestroyNotify destroy)
{
  static const GcogenStageKind kind = { sizeof (Distinct), clear_distinct, .process = distinct,
                                        .step = step_distinct };
  const GcogenElementType *value_type = gcogen_element_type_get (G_TYPE_VALUE);
  GcogenStage *stage;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self), NULL);

  stage = gcogen_stage_new (&kind, NULL, self);
  gcogen_stage_set_callback (stage, value_type, G_CALLBACK (key_func), user_data, destroy);
  ((Distinct *) stage->state)->keys = GCOGEN_ELEMENT_ARRAY_INIT (value_type);
  return (GcogenGenerator *) stage;
}
