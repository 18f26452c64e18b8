/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/model/gcogen-changes-private.h>

void
gcogen_changes_announce (GcogenChanges *self)
{
  guint n_removed = self->n_removed;
  guint n_added = self->n_added;

  if (n_removed == 0 && n_added == 0)
    return;
  self->n_items += n_added - n_removed;
  self->n_removed = self->n_added = 0;
  g_list_model_items_changed (self->list, self->position, n_removed, n_added);
}

void
gcogen_changes_add (GcogenChanges *self, guint position, guint n_removed, guint n_added)
{
  guint start;
  guint end;

  if (n_removed == 0 && n_added == 0)
    return;
  if (position > self->position + self->n_added || position + n_removed < self->position)
    {
      gcogen_changes_announce (self);
      self->position = position;
    }

  /* The span that either change covers, in the list as it is between the two. */
  start = MIN (self->position, position);
  end = MAX (self->position + self->n_added, position + n_removed);
  self->position = start;
  self->n_removed += end - start - self->n_added;
  self->n_added = end - start - n_removed + n_added;
}
