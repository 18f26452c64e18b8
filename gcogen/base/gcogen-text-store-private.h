/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>
#include <string.h>

/* Copies of lent strings and views, end to end in blocks that never move and are used again.
 *
 * Each copy lies at an odd address, which no allocator gives. So such elements can stand among owned
 * ones, and gcogen_element_type_clear() passes over them. They must not be moved out, though: a run
 * that has any is not GCOGEN_RUN_OWNED. */

typedef struct _GcogenTextBlock GcogenTextBlock;

/* A zeroed one is empty. */
typedef struct
{
  char *cursor;
  char *limit;
  GcogenTextBlock *block; /* the newest */
} GcogenTextStore;

void gcogen_text_store_grow (GcogenTextStore *self, gsize size);

/* Ends the life of all copies. It keeps the newest block, unless that is large. */
void gcogen_text_store_reset (GcogenTextStore *self);
void gcogen_text_store_clear (GcogenTextStore *self);

gboolean gcogen_text_store_is_empty (const GcogenTextStore *self);

/* The copy ends in a NUL. */
static inline char *
gcogen_text_store_add (GcogenTextStore *self, const char *text, gsize length)
{
  gsize size = (length + 2) & ~(gsize) 1;
  char *copy;

  if (G_UNLIKELY (size > (guintptr) self->limit - (guintptr) self->cursor))
    gcogen_text_store_grow (self, size);
  copy = self->cursor;
  self->cursor += size;
  copy[length] = '\0';
  return memcpy (copy, text, length);
}

static inline gboolean
gcogen_text_is_stored (const char *text)
{
  return ((guintptr) text & 1) != 0;
}

/* Frees the text of an element, unless a store has it. */
static inline void
gcogen_text_free (const char *text)
{
  if (!gcogen_text_is_stored (text))
    g_free ((char *) text);
}
