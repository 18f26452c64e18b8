/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Rows that come at the end and leave from the start. They are numbered from the first that ever came,
 * and lie in blocks; under a limit, a block that has left is used again. */

#include "config.h"

#include <gcogen/base/gcogen-element-type-private.h>
#include <gcogen/model/gcogen-item-private.h>
#include <gcogen/model/rows/gcogen-rows-private.h>

#define BLOCK_BYTES 4096
#define TEXT_BYTES 16384
#define SHRINK_ROWS 64

typedef struct
{
  guint8 *elements;
  GcogenItem **items; /* NULL until one is asked for */
} Block;

/* The strings of some neighbouring rows. */
typedef struct
{
  GList link;
  guint64 end; /* the number after that of its last row */
  gsize size;
  gsize used;
  char bytes[];
} Text;

typedef struct
{
  GcogenRows base;

  guint64 n_freed;
  guint64 n_gone; /* the number of the first row that is shown */
  guint64 n_added;

  GArray *blocks;
  guint64 first_block; /* the number of the one at the start of that array */
  guint block_length;
  Block spare_block;
  guint8 *tail; /* where the next element goes */
  guint room;   /* how many fit there */

  gboolean holds_text;
  GQueue texts;
  Text *spare_text;
} PlainRows;

static Block *
get_block (PlainRows *self, guint64 number)
{
  return &g_array_index (self->blocks, Block, number / self->block_length - self->first_block);
}

static void
add_block (PlainRows *self)
{
  Block block = self->spare_block;

  self->spare_block = (Block) { NULL };
  if (block.elements == NULL)
    block.elements = g_malloc_n (self->block_length, self->base.type->size);
  g_array_append_val (self->blocks, block);
  self->tail = block.elements;
  self->room = self->block_length;
}

static void
clear_block (Block *block)
{
  g_clear_pointer (&block->elements, g_free);
  g_clear_pointer (&block->items, g_free);
}

static void
retire_block (PlainRows *self, Block *block)
{
  guint n_retired = block + 1 - (Block *) (gpointer) self->blocks->data;

  clear_block (&self->spare_block);
  self->spare_block = *block;
  *block = (Block) { NULL };
  if (2 * n_retired >= self->blocks->len)
    {
      g_array_remove_range (self->blocks, 0, n_retired);
      self->first_block += n_retired;
    }
}

static char *
reserve_text (PlainRows *self, gsize size, guint64 number)
{
  Text *text = self->texts.tail != NULL ? self->texts.tail->data : NULL;

  if (G_UNLIKELY (text == NULL || text->size - text->used < size))
    {
      /* A long string gets a block of its own, so that at most a quarter of any is left unused. */
      gsize room = size > TEXT_BYTES / 4 ? size : TEXT_BYTES;

      text = room == TEXT_BYTES ? g_steal_pointer (&self->spare_text) : NULL;
      if (text == NULL)
        text = g_malloc (sizeof *text + room);
      *text = (Text) { .link.data = text, .size = room };
      g_queue_push_tail_link (&self->texts, &text->link);
    }

  text->end = number + 1;
  text->used += size;
  return text->bytes + text->used - size;
}

static void
retire_texts (PlainRows *self)
{
  Text *text;

  while ((text = g_queue_peek_head (&self->texts)) != NULL && text->end <= self->n_freed)
    {
      g_queue_pop_head_link (&self->texts);
      if (text->size == TEXT_BYTES && self->spare_text == NULL)
        self->spare_text = text;
      else
        g_free (text);
    }
}

static void
copy_texts (PlainRows *self, const guint8 *elements, gsize count)
{
  const GcogenElementType *type = self->base.type;

  for (gsize i = 0; i < count; i++)
    {
      gsize size = gcogen_text_get_size (type, elements + i * type->size);

      gcogen_text_copy (type, self->tail + i * type->size, elements + i * type->size,
                        reserve_text (self, size, self->n_added + i), size);
    }
}

/* A reference is an atomic write, which waits for all stores before it. So this loop makes few, and steps
 * an unbuffered producer itself. It leaves an object that the list may refuse. */
static gsize
take_lent_objects (PlainRows *self, GcogenConsumer *source, gsize max_count)
{
  GType item_type = self->base.item_type;
  gpointer *slots = (gpointer) self->tail;
  gsize count = 0;

  do
    {
      GObject *object = *(gpointer *) source->cursor;

      if (object == NULL
          || (item_type != G_TYPE_OBJECT && !G_TYPE_CHECK_INSTANCE_TYPE (object, item_type)))
        break;
      source->cursor += sizeof (gpointer);
      slots[count++] = g_object_ref (object);
    }
  while (count < max_count && gcogen_consumer_step (source, FALSE));
  return count;
}

static gsize
take_run (PlainRows *self, GcogenConsumer *source, gsize max_count, GError **error)
{
  gsize count = gcogen_rows_count_acceptable (
    &self->base, source->cursor, MIN (gcogen_consumer_count (source), max_count), error);

  if (self->holds_text)
    copy_texts (self, source->cursor, count);
  else
    gcogen_element_type_keep (self->base.type, self->tail, source->cursor, count,
                              (source->run_flags & GCOGEN_RUN_OWNED) != 0);
  source->cursor += count * self->base.type->size;
  return count;
}

static gsize
add (GcogenRows *rows, GcogenConsumer *source, gsize max_count, GcogenWaiter *waiter,
     GError **error)
{
  PlainRows *self = (PlainRows *) rows;
  gsize count = 0;

  if (G_UNLIKELY (self->room == 0))
    add_block (self);
  max_count = MIN (max_count, self->room);

  if (rows->type->fundamental == G_TYPE_OBJECT && (source->run_flags & GCOGEN_RUN_OWNED) == 0
      && rows->n_shown + rows->n_waiting < G_MAXINT - GCOGEN_ROWS_PER_LOOK)
    count = take_lent_objects (self, source, MIN (max_count, GCOGEN_ROWS_PER_LOOK));
  if (count == 0)
    count = take_run (self, source, max_count, error);

  self->tail += count * rows->type->size;
  self->room -= count;
  self->n_added += count;
  rows->n_waiting += count;
  return count;
}

static void
clear_rows (PlainRows *self, Block *block, guint start, guint count)
{
  const GcogenElementType *type = self->base.type;

  if (!self->holds_text)
    gcogen_element_type_clear (type, block->elements + start * type->size, count);
  for (guint i = start; block->items != NULL && i < start + count; i++)
    g_clear_object (&block->items[i]);
}

/* Frees a few of the rows that have left. */
static void
free_some (PlainRows *self)
{
  Block *block = get_block (self, self->n_freed);
  guint start = self->n_freed % self->block_length;
  guint count = MIN (MIN (self->n_gone - self->n_freed, self->block_length - start), SHRINK_ROWS);

  self->n_freed += count;
  clear_rows (self, block, start, count);
  retire_texts (self);
  if (start + count == self->block_length)
    retire_block (self, block);
}

static gboolean
show (GcogenRows *rows, GcogenChanges *changes, GcogenTurn *turn, GError **error)
{
  PlainRows *self = (PlainRows *) rows;
  guint n_new = MIN (rows->n_waiting, rows->max_items);
  guint n_kept = MIN (rows->n_shown, rows->max_items - n_new);

  gcogen_changes_add (changes, 0, rows->n_shown - n_kept, 0);
  self->n_gone += rows->n_shown - n_kept;
  rows->n_shown = n_kept;

  gcogen_changes_add (changes, n_kept, 0, n_new);
  self->n_gone += rows->n_waiting - n_new;
  rows->n_shown += n_new;
  rows->n_waiting = 0;
  gcogen_changes_announce (changes);

  while (self->n_freed < self->n_gone)
    {
      free_some (self);
      if (gcogen_turn_is_over (turn))
        break;
    }
  return self->n_freed == self->n_gone;
}

static GObject *
get_item (GcogenRows *rows, guint position)
{
  PlainRows *self = (PlainRows *) rows;
  Block *block = get_block (self, self->n_gone + position);
  guint offset = (self->n_gone + position) % self->block_length;
  guint8 *element = block->elements + offset * rows->type->size;
  GObject *object = gcogen_rows_get_own_item (rows, rows->type, element);

  if (object != NULL)
    return object;

  if (block->items == NULL)
    block->items = g_new0 (GcogenItem *, self->block_length);
  if (block->items[offset] == NULL)
    block->items[offset] = gcogen_item_new (rows->type, element, !self->holds_text);
  return G_OBJECT (block->items[offset]);
}

/* No load follows over these rows, so those that waited can stay where they are. */
static gboolean
stop (GcogenRows *rows)
{
  rows->n_waiting = 0;
  return FALSE;
}

/* The newest go first, so that the heap is given back to the system bit by bit. */
static gboolean
shrink (GcogenRows *rows)
{
  PlainRows *self = (PlainRows *) rows;
  GList *text = self->texts.tail;

  if (text != NULL && (text->prev == NULL || ((Text *) text->prev->data)->end >= self->n_added))
    {
      g_free (g_queue_pop_tail_link (&self->texts)->data);
      return TRUE;
    }

  if (self->n_freed < self->n_added)
    {
      Block *block = get_block (self, self->n_added - 1);
      guint end = (self->n_added - 1) % self->block_length + 1;
      guint count = MIN (MIN (self->n_added - self->n_freed, end), SHRINK_ROWS);

      self->n_added -= count;
      clear_rows (self, block, end - count, count);
      if (count == end)
        clear_block (block);
      return TRUE;
    }

  for (guint i = 0; i < self->blocks->len; i++)
    clear_block (&g_array_index (self->blocks, Block, i));
  clear_block (&self->spare_block);
  g_array_unref (self->blocks);
  g_free (self->spare_text);
  g_free (self);
  return FALSE;
}

GcogenRows *
gcogen_plain_rows_new (const GcogenElementType *type, GType item_type)
{
  static const GcogenRowsFuncs funcs = { add, show, get_item, stop, shrink };
  PlainRows *self = g_new0 (PlainRows, 1);

  self->base = (GcogenRows) { &funcs, type, item_type };
  self->blocks = g_array_new (FALSE, FALSE, sizeof (Block));
  self->block_length = MAX (1, BLOCK_BYTES / type->size);
  self->holds_text = gcogen_element_is_text (type);
  return &self->base;
}
