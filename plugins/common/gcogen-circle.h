/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/gcogen.h>

/* Slots that are used in a circle: the arithmetic that the buffer plugins share. */
typedef struct
{
  guint8 *slots;
  gsize element_size;
  gsize capacity;
  gsize oldest;
  gsize size;
} Circle;

/* Gives a zeroed or empty circle its slots. Those that it has are kept, if they fit. */
static inline gboolean
circle_prepare (Circle *self, const GcogenElementType *type, gsize capacity, GError **error)
{
  if (self->slots == NULL || self->element_size != type->size || self->capacity != capacity)
    {
      g_free (self->slots);
      *self = (Circle) { gcogen_buffer_allocate (type, capacity, error), type->size, capacity };
    }
  return self->slots != NULL;
}

/* The index of the slot that is @offset after the oldest element. */
static inline gsize
circle_index (const Circle *self, gsize offset)
{
  gsize index = self->oldest + offset;

  return index < self->capacity ? index : index - self->capacity;
}

static inline gpointer
circle_slot (const Circle *self, gsize index)
{
  return self->slots + index * self->element_size;
}

static inline void
circle_settle (Circle *self, gsize n_written, gsize n_read)
{
  self->size += n_written - n_read;
  self->oldest = circle_index (self, n_read);
}

static inline gsize
circle_lend_write (Circle *self, gpointer *slots)
{
  gsize first_free;

  /* Starting over makes the window as long as can be. */
  if (G_LIKELY (self->size == 0))
    {
      self->oldest = 0;
      *slots = self->slots;
      return self->capacity;
    }

  first_free = circle_index (self, self->size);
  *slots = circle_slot (self, first_free);
  return MIN (self->capacity - self->size, self->capacity - first_free);
}

static inline gsize
circle_lend_read (const Circle *self, gpointer *elements)
{
  *elements = circle_slot (self, self->oldest);
  return MIN (self->size, self->capacity - self->oldest);
}
