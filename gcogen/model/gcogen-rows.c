/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-type-private.h>
#include <gcogen/model/gcogen-item-private.h>
#include <gcogen/model/gcogen-rows-private.h>
#include <glib/gi18n-lib.h>

#define BLOCK_BYTES 4096
#define SHRINK_ROWS 64

typedef struct
{
  guint8 *elements;
  GcogenItem **items; /* NULL until one is asked for */
} Block;

struct _GcogenRows
{
  const GcogenElementType *type;
  GType item_type;
  gboolean can_wrap;
  gboolean are_items; /* each element but NULL is of the item type */
  guint block_length;
  guint length;
  GArray *blocks;
  guint8 *tail; /* where the next element goes */
  guint room;   /* how many fit there */
};

static void
clear_block (gpointer data)
{
  Block *block = data;

  g_free (block->elements);
  g_free (block->items);
}

GcogenRows *
gcogen_rows_new (const GcogenElementType *type, GType item_type)
{
  GcogenRows *self = g_new0 (GcogenRows, 1);

  self->type = type;
  self->item_type = item_type;
  self->can_wrap = g_type_is_a (GCOGEN_TYPE_ITEM, item_type);
  self->are_items = g_type_is_a (type->gtype, item_type);
  self->block_length = MAX (1, BLOCK_BYTES / type->size);
  self->blocks = g_array_new (FALSE, FALSE, sizeof (Block));
  g_array_set_clear_func (self->blocks, clear_block);
  return self;
}

void
gcogen_rows_free (GcogenRows *self)
{
  while (gcogen_rows_shrink (self))
    continue;
  g_array_unref (self->blocks);
  g_free (self);
}

guint
gcogen_rows_get_length (const GcogenRows *self)
{
  return self->length;
}

static GObject *
get_object (const GcogenRows *self, gconstpointer element)
{
  if (self->type->fundamental == G_TYPE_OBJECT)
    return *(GObject *const *) element;
  if (self->type->gtype == G_TYPE_VALUE && G_VALUE_HOLDS_OBJECT (element))
    return g_value_get_object (element);
  return NULL;
}

/* Returns the element's object, if that can be the item itself. */
static GObject *
get_own_item (const GcogenRows *self, gconstpointer element)
{
  GObject *object = get_object (self, element);

  return self->are_items || G_TYPE_CHECK_INSTANCE_TYPE (object, self->item_type) ? object : NULL;
}

static void
refuse (const GcogenRows *self, gconstpointer element, GError **error)
{
  GObject *object = get_object (self, element);
  GType type = self->type->gtype == G_TYPE_VALUE ? G_VALUE_TYPE (element) : self->type->gtype;

  if (object == NULL && (type == G_TYPE_INVALID || g_type_is_a (type, G_TYPE_OBJECT)))
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                 _("A list of %s cannot hold an element that is NULL"),
                    g_type_name (self->item_type));
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                 _("A list of %s cannot hold an element of type %s"),
                    g_type_name (self->item_type),
                    g_type_name (object != NULL ? G_OBJECT_TYPE (object) : type));
}

static gsize
count_acceptable (const GcogenRows *self, const guint8 *elements, gsize n_elements)
{
  gsize count = self->can_wrap ? n_elements : 0;

  while (count < n_elements && get_own_item (self, elements + count * self->type->size) != NULL)
    count++;
  return count;
}

static gboolean
add_block (GcogenRows *self, GError **error)
{
  Block block = { NULL };

  if (self->length == G_MAXINT)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE,
                   _("A list cannot hold more than %d items"), G_MAXINT);
      return FALSE;
    }

  self->room = MIN (self->block_length, G_MAXINT - self->length);
  self->tail = block.elements = g_malloc_n (self->block_length, self->type->size);
  g_array_append_val (self->blocks, block);
  return TRUE;
}

gsize
gcogen_rows_append (GcogenRows *self, gpointer elements, gsize n_elements, gboolean owned,
                    GError **error)
{
  gsize count =
    count_acceptable (self, elements, MIN (n_elements, self->room > 0 ? self->room : 1));

  if (G_UNLIKELY (count == 0))
    {
      refuse (self, elements, error);
      return 0;
    }
  if (G_UNLIKELY (self->room == 0) && !add_block (self, error))
    return 0;

  /* What an unbuffered producer of objects lends needs none of the general copy's dispatch. */
  if (count == 1 && !owned && self->are_items && *(gpointer *) elements != NULL)
    *(gpointer *) self->tail = g_object_ref (*(gpointer *) elements);
  else
    gcogen_element_type_keep (self->type, self->tail, elements, count, owned);
  self->tail += count * self->type->size;
  self->room -= count;
  self->length += count;
  return count;
}

GObject *
gcogen_rows_get_item (GcogenRows *self, guint position)
{
  Block *block = &g_array_index (self->blocks, Block, position / self->block_length);
  guint offset = position % self->block_length;
  guint8 *element = block->elements + offset * self->type->size;
  GObject *object = get_own_item (self, element);

  if (object != NULL)
    return object;

  if (block->items == NULL)
    block->items = g_new0 (GcogenItem *, self->block_length);
  if (block->items[offset] == NULL)
    block->items[offset] = gcogen_item_new_take (self->type, element);
  return G_OBJECT (block->items[offset]);
}

gboolean
gcogen_rows_shrink (GcogenRows *self)
{
  Block *block;
  guint start;
  guint end;

  if (self->length == 0)
    return FALSE;

  block = &g_array_index (self->blocks, Block, self->blocks->len - 1);
  end = (self->length - 1) % self->block_length + 1;
  start = end - MIN (end, SHRINK_ROWS);
  self->length -= end - start;

  gcogen_element_type_clear (self->type, block->elements + start * self->type->size, end - start);
  for (guint i = start; block->items != NULL && i < end; i++)
    g_clear_object (&block->items[i]);
  if (start == 0)
    g_array_set_size (self->blocks, self->blocks->len - 1);
  return self->length > 0;
}
