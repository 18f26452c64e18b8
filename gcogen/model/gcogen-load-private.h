/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/iter/gcogen-iter.h>
#include <gcogen/model/gcogen-list-model.h>
#include <gcogen/model/gcogen-pace-private.h>
#include <gcogen/model/gcogen-rows-private.h>

/* How a list model loads, and announces what it has loaded. Call these on the thread's own stack. */

struct _GcogenListModel
{
  GObject parent_instance;

  /* The properties, as they have been announced. */
  GcogenGenerator *generator;
  GType item_type;
  guint page_size;
  guint n_items;
  gboolean is_loading;
  gboolean is_done;
  GError *error;

  GcogenScheduler *scheduler;
  GcogenWaiter *loader;
  GcogenGenerator *source; /* what fills the rows, until it is over */
  GcogenIter iter;
  GError *failure; /* to announce after the rows that came before it */
  GcogenRows *rows;
  guint64 n_wanted; /* counts only with a page size */
  GcogenPace pace;

  GcogenWaiter *sweeper;
  GQueue old_rows;

  /* Handlers and the producer may call back in. What they ask for waits until they have returned,
   * or the handlers after them would get their signals in the wrong order. */
  gboolean is_busy;
  gboolean must_restart;
  gboolean must_wake;
};

void gcogen_load_init (GcogenListModel *self);
void gcogen_load_clear (GcogenListModel *self);

/* Closes the generator, and emits nothing unless the model is busy. */
void gcogen_load_stop (GcogenListModel *self);

/* Has the model load up to @n_wanted items, later. It emits nothing, so any stack will do. */
void gcogen_load_want (GcogenListModel *self, guint64 n_wanted);

/* Empties the list and loads from @generator, at once unless the model is busy. */
void gcogen_load_restart (GcogenListModel *self, GcogenGenerator *generator);

/* Brings the properties up to date, at once unless the model is busy. */
void gcogen_load_update (GcogenListModel *self);
