/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/generator/gcogen-buffer-discard-private.h>
#include <gcogen/scheduler/gcogen-discard-private.h>

static gboolean
free_some (gpointer data)
{
  GcogenBufferLease *lease = data;
  gpointer elements;
  gsize count = MIN (lease->lend_read (lease->buffer, 0, 0, &elements), GCOGEN_DISCARD_STEP);

  gcogen_element_type_clear (lease->type, elements, count);
  if (count > 0 && lease->lend_read (lease->buffer, 0, count, &elements) > 0)
    return FALSE;
  gcogen_buffer_lease_release (lease);
  return TRUE;
}

/* Whoever else has the buffer may use it again at once, so its elements have to move out. */
static void
move_out (GcogenBufferLease *lease, gpointer elements, gsize count)
{
  GcogenElementArray left = GCOGEN_ELEMENT_ARRAY_INIT (lease->type);

  for (; count > 0 && gcogen_element_array_try_reserve (&left, count);
       count = lease->lend_read (lease->buffer, 0, count, &elements))
    {
      memcpy (gcogen_element_array_index (&left, left.length), elements, count * left.type->size);
      left.length += count;
    }
  gcogen_buffer_lease_close (lease, 0, 0);
  gcogen_element_array_discard (&left);
}

void
gcogen_buffer_lease_discard (GcogenBufferLease *lease, gsize n_written, gsize n_read)
{
  gpointer elements;
  gsize count = lease->lend_read (lease->buffer, n_written, n_read, &elements);

  if (count == 0)
    gcogen_buffer_lease_release (lease);
  else if (lease->type->is_plain
           || lease->iface->get_size (lease->buffer) <= GCOGEN_LONGEST_OWNING_RUN)
    gcogen_buffer_lease_close (lease, 0, 0);
  else if (g_atomic_int_get (&G_OBJECT (lease->buffer)->ref_count) == 1)
    gcogen_discard (free_some, lease);
  else
    move_out (lease, elements, count);
}
