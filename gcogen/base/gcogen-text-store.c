/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-text-store-private.h>

#define SMALLEST_BLOCK ((gsize) 512)
#define LARGEST_BLOCK ((gsize) 1024 * 1024)

struct _GcogenTextBlock
{
  GcogenTextBlock *older;
  gsize size;
  char unused; /* makes the address of the text odd */
  char text[];
};

G_STATIC_ASSERT (G_STRUCT_OFFSET (GcogenTextBlock, text) % 2 == 1);

static void
free_blocks (GcogenTextBlock *block)
{
  while (block != NULL)
    {
      GcogenTextBlock *older = block->older;

      g_free (block);
      block = older;
    }
}

void
gcogen_text_store_grow (GcogenTextStore *self, gsize size)
{
  gsize usual = self->block != NULL ? MIN (2 * self->block->size, LARGEST_BLOCK) : SMALLEST_BLOCK;
  GcogenTextBlock *block = g_malloc (sizeof *block + MAX (size, usual));

  block->older = self->block;
  block->size = MAX (size, usual);
  *self = (GcogenTextStore) { block->text, block->text + block->size, block };
}

void
gcogen_text_store_reset (GcogenTextStore *self)
{
  if (self->block == NULL || self->block->size > LARGEST_BLOCK)
    {
      gcogen_text_store_clear (self);
      return;
    }

  free_blocks (g_steal_pointer (&self->block->older));
  self->cursor = self->block->text;
}

void
gcogen_text_store_clear (GcogenTextStore *self)
{
  free_blocks (self->block);
  *self = (GcogenTextStore) { NULL };
}

gboolean
gcogen_text_store_is_empty (const GcogenTextStore *self)
{
  return self->block == NULL || self->cursor == self->block->text;
}
