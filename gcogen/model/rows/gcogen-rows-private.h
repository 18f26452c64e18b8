/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-state-private.h>
#include <gcogen/model/rows/gcogen-changes-private.h>
#include <gcogen/model/rows/gcogen-rules-private.h>

/* The elements of a list, and the objects that show them. An element first waits, unseen, until the
 * model has a batch to show. No step takes longer in a long list. Use it on the thread's own stack. */
typedef struct _GcogenRows GcogenRows;

/* How many rows are handled between two looks at the clock. */
#define GCOGEN_ROWS_PER_LOOK 64

/* One turn of a model in the main loop. */
typedef struct
{
  GcogenWaiter *waiter;
  guint n_rows;   /* about how many it has handled since it looked at the clock */
  guint max_rows; /* how many of those that wait show() may take */
} GcogenTurn;

/* Whether the time slice is over, by the clock: on a busy machine, the thread that ends slices can be
 * milliseconds late. */
gboolean gcogen_time_is_up (void);

static inline gboolean
gcogen_turn_is_over (GcogenTurn *self)
{
  if (G_LIKELY (++self->n_rows < GCOGEN_ROWS_PER_LOOK))
    return gcogen_waiter_need_preempt (self->waiter);
  self->n_rows = 0;
  return gcogen_time_is_up ();
}

typedef struct
{
  /* Takes up to @max_count elements of @source, which has one, to wait. Returns how many: at least one,
   * unless it sets an error, which is about the element after those. It may run the caller's functions
   * and step the producer, and changes nothing that is shown. */
  gsize (*add) (GcogenRows *self, GcogenConsumer *source, gsize max_count, GcogenWaiter *waiter,
                GError **error);

  /* Puts the waiting elements in the list, applies the limit, and announces all that. Returns FALSE
   * if the turn has ended first. */
  gboolean (*show) (GcogenRows *self, GcogenChanges *changes, GcogenTurn *turn, GError **error);

  /* Returns the same object each time, with no new reference. */
  GObject *(*get_item) (GcogenRows *self, guint position);

  /* Ends a load: what still waits will not be shown, and old rows stay. Returns whether show() has to
   * finish that, before anything is added. */
  gboolean (*stop) (GcogenRows *self);

  /* Frees a few rows, or once there are none, @self. Returns whether there is more to free. */
  gboolean (*shrink) (GcogenRows *self);
} GcogenRowsFuncs;

struct _GcogenRows
{
  const GcogenRowsFuncs *funcs;
  const GcogenElementType *type; /* of the elements that are being added */
  GType item_type;
  guint max_items;
  guint n_shown;
  guint n_waiting;
  gboolean sorts_batches; /* so that the more rows wait, the fewer signals each of them takes */
  GcogenRules rules;      /* that it was loaded under */

  GcogenWork freeing;
  GcogenScheduler *freeing_scheduler;
};

/* Rows in the order in which they came, each as small as its element. */
GcogenRows *gcogen_plain_rows_new (const GcogenElementType *type, GType item_type);

/* Rows that have keys or an order. */
GcogenRows *gcogen_merged_rows_new (const GcogenElementType *type, GType item_type,
                                    const GcogenRules *rules);

/* Starts a load of @type over @rows, which become old ones. Returns FALSE if they have
 * no keys, or other rules. */
gboolean gcogen_merged_rows_reload (GcogenRows *rows, const GcogenElementType *type,
                                    const GcogenRules *rules);

/* Has show() remove the old rows that have not come again. It does nothing for plain rows. */
void gcogen_merged_rows_drop_old (GcogenRows *rows);

/* Both free @self, which may be NULL, a time slice at a time on the context of @scheduler. The first
 * frees a short list at once. */
void gcogen_rows_free (GcogenRows *self, GcogenScheduler *scheduler);
void gcogen_rows_free_soon (GcogenRows *self, GcogenScheduler *scheduler);

/* Call it in each turn that has freed many elements. */
void gcogen_settle_heap (void);

/* Returns the element's object, if that can be the item itself. */
GObject *gcogen_rows_get_own_item (const GcogenRows *self, const GcogenElementType *type,
                                   gconstpointer element);

/* Returns how many of @elements, from the first, the list can hold; none only with an error. */
gsize gcogen_rows_count_acceptable (const GcogenRows *self, gconstpointer elements, gsize count,
                                    GError **error);

/* Strings and views: rows hold their text themselves, in place of an allocation each. */
gboolean gcogen_element_is_text (const GcogenElementType *type);

/* How many bytes gcogen_text_copy() needs. */
gsize gcogen_text_get_size (const GcogenElementType *type, gconstpointer element);

/* Makes @copy an element that borrows its text from the @size bytes at @room. */
void gcogen_text_copy (const GcogenElementType *type, gpointer copy, gconstpointer element,
                       char *room, gsize size);
