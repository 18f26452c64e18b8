/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/iter/gcogen-iter.h>
#include <gcogen/model/gcogen-list-model.h>
#include <gcogen/model/gcogen-pace-private.h>
#include <gcogen/model/rows/gcogen-rows-private.h>
#include <gcogen/waiter/gcogen-alarm-private.h>

/* How a list model loads, and announces what it has loaded. Call these on the thread's own stack. */

typedef enum
{
  GCOGEN_LOAD_NONE,
  GCOGEN_LOAD_RESTING, /* not pulling yet, or between pages: nothing holds up a close */
  GCOGEN_LOAD_PULLING,
  GCOGEN_LOAD_ENDING, /* the generator is over, and the list has yet to follow */
  GCOGEN_LOAD_DONE,
} GcogenLoadState;

/* They are carried out in this order. */
typedef enum
{
  GCOGEN_REQUEST_EMPTY = 1 << 0,
  GCOGEN_REQUEST_LOAD = 1 << 1,
  GCOGEN_REQUEST_STOP = 1 << 2,
} GcogenRequests;

typedef struct _GcogenSearch GcogenSearch;

struct _GcogenListModel
{
  GObject parent_instance;

  /* The properties, as they have been announced. */
  GcogenGenerator *generator;
  GType item_type;
  guint page_size;
  guint max_items;
  guint n_notified;
  gboolean is_loading;
  gboolean is_done;
  GError *error;
  gboolean is_error_old; /* it is of an earlier load, and about to be cleared */

  GcogenRules rules;
  GcogenSearch *search;
  GcogenRows *rows;
  GcogenChanges changes;
  gboolean is_showing; /* the rows have work left for show() */

  GcogenLoadState state;
  GcogenGenerator *source; /* while resting or pulling */
  GcogenIter iter;         /* while pulling */
  GcogenRows *new_rows;    /* from the load's first element on; they may be the same as rows */
  guint64 n_taken;
  guint64 n_wanted; /* counts only with a page size */
  GError *failure;  /* to announce after the rows that came before it */

  GcogenScheduler *scheduler;
  GcogenWaiter *loader;
  GcogenPace pace;
  gint64 batch_start;
  gint64 rest_end; /* of the handlers' rest after a batch */
  GcogenAlarm *rest_alarm;

  /* Handlers and the producer may call back in. What they ask for waits until they have returned,
   * or the handlers after them would get their signals in the wrong order. */
  gboolean is_busy;
  gboolean must_wake;
  GcogenRequests requests;
  GError *requested_failure;
};

void gcogen_load_init (GcogenListModel *self);
void gcogen_load_clear (GcogenListModel *self);

/* Closes the generator, and emits nothing unless the model is busy. */
void gcogen_load_dispose (GcogenListModel *self);

/* Has the model take up to @n_wanted elements, later. It emits nothing, so any stack will do. */
void gcogen_load_want (GcogenListModel *self, guint64 n_wanted);

/* The rows follow later. */
void gcogen_load_set_max_items (GcogenListModel *self, guint max_items);

/* How many elements have been taken and have yet to be shown. */
static inline guint
gcogen_load_count_waiting (GcogenListModel *self)
{
  return self->new_rows != NULL ? self->new_rows->n_waiting : 0;
}

/* The rest take effect at once, unless the model is busy. Their caller holds a reference. */

/* Empties the list, and loads from @generator if there is one. */
void gcogen_load_restart (GcogenListModel *self, GcogenGenerator *generator);

/* Loads from @generator over the rows. With none, the load ends at once; with @failure, if that is
 * given, which it takes. */
void gcogen_load_replace (GcogenListModel *self, GcogenGenerator *generator, GError *failure);

/* Takes @failure, to report when the load is over. */
void gcogen_load_add_failure (GcogenListModel *self, GError *failure);

void gcogen_load_stop (GcogenListModel *self);

/* Brings the properties up to date. */
void gcogen_load_update (GcogenListModel *self);
