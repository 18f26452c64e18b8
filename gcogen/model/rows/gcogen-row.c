/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-type-private.h>
#include <gcogen/base/gcogen-sanitizers-private.h>
#include <gcogen/model/rows/gcogen-row-private.h>
#include <gcogen/model/rows/gcogen-rows-private.h>
#include <gcogen/operators/gcogen-key-private.h>
#include <sys/mman.h>
#include <unistd.h>

#define SLAB_BYTES 32768
#define MANY_SLABS 64
#define STEP 16
#define ROUND_UP(size, step) (((size) + (step) - 1) / (step) * (step))
#define FIRST_OFFSET ROUND_UP (sizeof (Slab), STEP)
#define SHRINK_ROWS 64

/* A row that is too large for the queues has a slab of its own. */
typedef struct
{
  GList link;
  GList room_link;
  GQueue *queue; /* which it is in while it has room */
  gsize row_size;
  gsize end; /* the offset from which on no row has been */
  guint n_rows;
  GcogenRow *freed; /* places that can be used again */
} Slab;

static gboolean
has_room (const Slab *slab)
{
  return slab->queue != NULL && (slab->freed != NULL || slab->end + slab->row_size <= SLAB_BYTES);
}

static GcogenRow *
allocate (GcogenRowSlabs *slabs, gsize size)
{
  GQueue *queue =
    (size - 1) / STEP < GCOGEN_ROW_N_SIZES ? &slabs->with_room[(size - 1) / STEP] : NULL;
  Slab *slab = queue != NULL && queue->head != NULL ? queue->head->data : NULL;
  GcogenRow *row;

  if (slab == NULL)
    {
      slab = g_malloc (queue != NULL ? SLAB_BYTES : FIRST_OFFSET + size);
      *slab = (Slab) { { slab }, { slab }, queue, ROUND_UP (size, STEP), FIRST_OFFSET };
      g_queue_push_tail_link (&slabs->all, &slab->link);
      if (queue != NULL)
        g_queue_push_head_link (queue, &slab->room_link);
    }

  row = slab->freed != NULL ? slab->freed : (gpointer) ((guint8 *) slab + slab->end);
  ASAN_UNPOISON_MEMORY_REGION (row, size);
  if (slab->freed != NULL)
    slab->freed = row->leaf;
  else
    slab->end += slab->row_size;
  slab->n_rows++;
  if (queue != NULL && !has_room (slab))
    g_queue_unlink (queue, &slab->room_link);

  *row = (GcogenRow) { .slab_offset = (guint8 *) row - (guint8 *) slab };
  return row;
}

/* malloc() may keep the slabs of a long list, and then give them all back to the system in one call
 * of many milliseconds. That is quick if their pages are gone already. */
static void
release_pages (Slab *slab)
{
  gsize page = (gsize) sysconf (_SC_PAGESIZE);
  gsize start = ROUND_UP ((guintptr) slab, page) - (guintptr) slab;

  if (start + page <= SLAB_BYTES)
    madvise ((guint8 *) slab + start, (SLAB_BYTES - start) / page * page, MADV_DONTNEED);
}

static void
deallocate (GcogenRowSlabs *slabs, GcogenRow *row)
{
  Slab *slab = (gpointer) ((guint8 *) row - row->slab_offset);

  if (slab->queue != NULL && !has_room (slab))
    g_queue_push_tail_link (slab->queue, &slab->room_link);
  *row = (GcogenRow) { .leaf = slab->freed };
  slab->freed = row;
  if (--slab->n_rows > 0)
    {
      ASAN_POISON_MEMORY_REGION (row + 1, slab->row_size - sizeof *row);
      return;
    }

  if (slab->queue != NULL)
    g_queue_unlink (slab->queue, &slab->room_link);
  g_queue_unlink (&slabs->all, &slab->link);
  if (slabs->all.length >= MANY_SLABS && slab->row_size <= (gsize) GCOGEN_ROW_N_SIZES * STEP)
    release_pages (slab);
  g_free (slab);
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

/* The newest go first, so that the heap is given back to the system bit by bit. All at once, that
 * takes many milliseconds. */
gboolean
gcogen_row_slabs_shrink (GcogenRowSlabs *slabs)
{
  for (guint i = 0; i < SHRINK_ROWS; i++)
    {
      Slab *slab = g_queue_peek_tail (&slabs->all);
      GcogenRow *row;

      if (slab == NULL)
        return FALSE;

      /* Whether it is in its queue must not change with its end. */
      if (has_room (slab))
        g_queue_unlink (slab->queue, &slab->room_link);
      slab->queue = NULL;

      slab->end -= slab->row_size;
      row = (gpointer) ((guint8 *) slab + slab->end);
      if (row->type != NULL)
        gcogen_row_free (slabs, row);
    }
  return TRUE;
}
