/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-type-private.h>
#include <gcogen/base/gcogen-sanitizers-private.h>
#include <gcogen/model/gcogen-row-private.h>
#include <gcogen/model/gcogen-rows-private.h>
#include <gcogen/operators/gcogen-key-private.h>

#define SLAB_BYTES 16384
#define STEP 16
#define ROUND_UP(size, step) (((size) + (step) -1) / (step) * (step))

typedef struct
{
  GList link; /* in the queue of its size, while it has room */
  guint row_size;
  guint n_rows;
  guint16 unused; /* the offset from which on no row has been yet */
  guint16 freed;  /* that of a free place, which begins with the offset of the next; or 0 */
} Slab;

static gboolean
has_room (const Slab *slab)
{
  return slab->freed != 0 || slab->unused + slab->row_size <= SLAB_BYTES;
}

/* Sets the row's slab_offset. */
static GcogenRow *
allocate (GcogenRowSlabs *slabs, gsize size)
{
  GcogenRow *row;
  GQueue *queue;
  Slab *slab;
  guint16 offset;

  if (size > (gsize) GCOGEN_ROW_N_SIZES * STEP)
    {
      row = g_malloc (size);
      *row = (GcogenRow){ NULL };
      return row;
    }

  queue = &slabs->with_room[(size - 1) / STEP];
  if (queue->head == NULL)
    {
      slab = g_malloc (SLAB_BYTES);
      *slab = (Slab){ { slab }, ROUND_UP (size, STEP), .unused = ROUND_UP (sizeof *slab, STEP) };
      g_queue_push_head_link (queue, &slab->link);
    }

  slab = queue->head->data;
  offset = slab->freed != 0 ? slab->freed : slab->unused;
  row = (gpointer) ((guint8 *) slab + offset);
  ASAN_UNPOISON_MEMORY_REGION (row, slab->row_size);
  if (offset == slab->freed)
    memcpy (&slab->freed, row, sizeof slab->freed);
  else
    slab->unused += slab->row_size;
  slab->n_rows++;
  if (!has_room (slab))
    g_queue_unlink (queue, &slab->link);

  *row = (GcogenRow){ .slab_offset = offset };
  return row;
}

static void
deallocate (GcogenRowSlabs *slabs, GcogenRow *row)
{
  guint16 offset = row->slab_offset;
  Slab *slab = (gpointer) ((guint8 *) row - offset);
  GQueue *queue;

  if (offset == 0)
    {
      g_free (row);
      return;
    }

  queue = &slabs->with_room[slab->row_size / STEP - 1];
  if (!has_room (slab))
    g_queue_push_tail_link (queue, &slab->link);
  memcpy (row, &slab->freed, sizeof slab->freed);
  ASAN_POISON_MEMORY_REGION (row, slab->row_size);
  slab->freed = offset;
  if (--slab->n_rows == 0)
    {
      g_queue_unlink (queue, &slab->link);
      g_free (slab);
    }
}

static gsize
get_element_offset (const GcogenElementType *type, gsize sort_key_length)
{
  gsize alignment = type->size % 16 == 0 ? 16 : 8;

  return ROUND_UP (sizeof (GcogenRow) + sort_key_length, alignment);
}

gpointer
gcogen_row_get_element (const GcogenRow *self)
{
  return (guint8 *) self + get_element_offset (self->type, self->sort_key_length);
}

const GValue *
gcogen_row_get_key (const GcogenRow *self)
{
  return (gpointer) ((guint8 *) gcogen_row_get_element (self) + ROUND_UP (self->type->size, 8));
}

/* A string key lies in the row too. */
static void
move_key (GValue *kept, GValue *key, char *room, gsize size)
{
  *kept = *key;
  if (G_VALUE_TYPE (key) != G_TYPE_STRING)
    return;

  kept->data[0].v_pointer = size > 0 ? memcpy (room, key->data[0].v_pointer, size) : NULL;
  g_value_unset (key);
}

GcogenRow *
gcogen_row_new (GcogenRowSlabs *slabs, const GcogenElementType *type, gpointer element,
                gboolean is_owned, GValue *key, const GString *sort_key)
{
  gboolean is_text = gcogen_element_is_text (type);
  gsize text_size = is_text ? gcogen_text_get_size (type, element) : 0;
  const char *key_text =
    key != NULL && G_VALUE_TYPE (key) == G_TYPE_STRING ? key->data[0].v_pointer : NULL;
  gsize key_size = key_text != NULL ? strlen (key_text) + 1 : 0;
  gsize text_offset = get_element_offset (type, sort_key->len) + ROUND_UP (type->size, 8)
                      + (key != NULL ? sizeof *key : 0);
  GcogenRow *self = allocate (slabs, text_offset + text_size + key_size);
  char *text = (char *) self + text_offset;

  self->type = type;
  self->sort_key_length = sort_key->len;
  memcpy (self->sort_key, sort_key->str, sort_key->len);
  if (key != NULL)
    {
      self->has_key = TRUE;
      self->hash = gcogen_key_hash (key);
      move_key ((GValue *) gcogen_row_get_key (self), key, text + text_size, key_size);
    }

  if (is_text)
    gcogen_text_copy (type, gcogen_row_get_element (self), element, text, text_size);
  else
    gcogen_element_type_keep (type, gcogen_row_get_element (self), element, 1, is_owned);
  return self;
}

void
gcogen_row_free (GcogenRowSlabs *slabs, GcogenRow *self)
{
  if (self->has_key && G_VALUE_TYPE (gcogen_row_get_key (self)) > G_TYPE_STRING)
    g_value_unset ((GValue *) gcogen_row_get_key (self));
  if (!gcogen_element_is_text (self->type))
    gcogen_element_type_clear (self->type, gcogen_row_get_element (self), 1);
  g_clear_object (&self->item);
  deallocate (slabs, self);
}
