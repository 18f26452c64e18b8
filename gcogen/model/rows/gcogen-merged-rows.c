/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Rows that are merged into a list by their keys, or in an order.
 *
 * The list is the first n_shown rows of a tree. Rows behind those change without a signal: a batch's
 * new last rows, until the batch is over; and in a sorted list with a limit, the new rows that old
 * ones keep out of it, until those have gone. */

#include "config.h"

#include <gcogen/base/gcogen-element-value-private.h>
#include <gcogen/model/gcogen-item-private.h>
#include <gcogen/model/gcogen-list-model.h>
#include <gcogen/model/rows/gcogen-row-index-private.h>
#include <gcogen/model/rows/gcogen-row-maker-private.h>
#include <gcogen/model/rows/gcogen-row-tree-private.h>
#include <gcogen/model/rows/gcogen-rows-private.h>

typedef struct
{
  GcogenRows base;

  gboolean has_keys;
  gboolean is_sorted;

  GcogenRowSlabs slabs;
  GcogenRowTree tree;
  GcogenRowIndex index;
  GcogenRowMaker maker;
  GcogenRowTree batch; /* the rows that wait are here, or in the queue */
  GcogenRow *first_queued;
  GcogenRow *last_queued;
  GcogenRow *gone; /* to free once the handlers have been told: that may run any code */
  guint64 n_serials;

  guint32 load;
  gboolean
    has_reserve; /* not until the rows that an unfinished load has left past the limit are gone */
  gboolean drops_old;
  guint n_old;
  guint old_start; /* all old rows lie from here */
  guint old_end;   /* to here */
} MergedRows;

static int
compare_sort_keys (const GcogenRow *row, const GcogenRow *other)
{
  return memcmp (row->sort_key, other->sort_key,
                 MIN (row->sort_key_length, other->sort_key_length));
}

static void
peek_values (const GcogenRow *row, const GcogenRow *other, GValue values[2])
{
  gcogen_element_peek_value (row->type, gcogen_row_get_element (row), &values[0]);
  gcogen_element_peek_value (other->type, gcogen_row_get_element (other), &values[1]);
}

static gboolean
precedes (const GcogenRow *row, const GcogenRow *other, gpointer data)
{
  const GcogenRules *rules = data;
  const GcogenCallback *compare = rules->funcs[GCOGEN_RULE_COMPARE];
  int order = compare_sort_keys (row, other);
  GValue values[2];

  if (order == 0 && compare != NULL)
    {
      peek_values (row, other, values);
      order = ((GcogenCompareFunc) compare->func) (&values[0], &values[1], compare->data);
    }
  if (order == 0)
    return row->serial < other->serial;
  return (order < 0) != rules->is_descending;
}

static GcogenRow *
get_row (MergedRows *self, guint position)
{
  return gcogen_row_tree_get (&self->tree, position);
}

static void
discard (MergedRows *self, GcogenRow *row)
{
  row->leaf = self->gone;
  self->gone = row;
}

static void
free_discarded (MergedRows *self)
{
  for (GcogenRow *row; (row = self->gone) != NULL;)
    {
      self->gone = row->leaf;
      gcogen_row_free (&self->slabs, row);
    }
}

/* Shows or hides rows at the end of the list. */
static void
set_n_shown (MergedRows *self, GcogenChanges *changes, guint n_shown)
{
  guint n_kept = MIN (self->base.n_shown, n_shown);

  gcogen_changes_add (changes, n_kept, self->base.n_shown - n_kept, n_shown - n_kept);
  self->base.n_shown = n_shown;
}

static void
insert_row (MergedRows *self, GcogenChanges *changes, GcogenRow *row)
{
  GcogenRows *rows = &self->base;
  guint position = self->is_sorted
                     ? gcogen_row_tree_search (&self->tree, row, precedes, &self->base.rules)
                     : self->tree.length;

  if (position < rows->n_shown && rows->n_shown >= rows->max_items)
    set_n_shown (self, changes, rows->n_shown - 1);
  if (position < rows->n_shown)
    {
      gcogen_changes_add (changes, position, 0, 1);
      rows->n_shown++;
    }

  gcogen_row_tree_insert (&self->tree, position, row);
  self->old_end += position < self->old_end;
}

static void
remove_row (MergedRows *self, GcogenChanges *changes, GcogenRow *row, guint position)
{
  if (position < self->base.n_shown)
    {
      gcogen_changes_add (changes, position, 1, 0);
      self->base.n_shown--;
    }

  gcogen_row_tree_remove (&self->tree, row);
  self->old_start -= position < self->old_start;
  self->old_end -= position < self->old_end;
  self->n_old -= row->load != self->load;
  if (self->has_keys)
    gcogen_row_index_remove (&self->index, row);
  discard (self, row);
}

/* Whether @row would be in order in the place of @old. */
static gboolean
fits_in_place (MergedRows *self, GcogenRow *row, GcogenRow *old)
{
  guint position;

  if (self->base.rules.funcs[GCOGEN_RULE_COMPARE] == NULL && compare_sort_keys (row, old) == 0)
    return TRUE;

  position = gcogen_row_tree_get_position (old);
  return (position == 0 || precedes (get_row (self, position - 1), row, &self->base.rules))
         && (position + 1 == self->tree.length
             || precedes (row, get_row (self, position + 1), &self->base.rules));
}

static GObject *
get_item_of (MergedRows *self, GcogenRow *row, gboolean may_make)
{
  gpointer element = gcogen_row_get_element (row);
  GObject *object = gcogen_rows_get_own_item (&self->base, row->type, element);

  if (row->item == NULL && object == NULL && may_make)
    row->item = G_OBJECT (gcogen_item_new (row->type, element, FALSE));
  return row->item != NULL ? row->item : object;
}

static void
update_row (MergedRows *self, GcogenChanges *changes, GcogenRow *old, GcogenRow *row,
            gboolean is_equal)
{
  guint position;

  row->serial = old->serial;
  if (is_equal)
    g_set_object (&row->item, get_item_of (self, old, FALSE));

  if (!fits_in_place (self, row, old))
    {
      remove_row (self, changes, old, gcogen_row_tree_get_position (old));
      insert_row (self, changes, row);
      gcogen_row_index_add (&self->index, row);
      return;
    }

  if (!is_equal && (position = gcogen_row_tree_get_position (old)) < self->base.n_shown)
    gcogen_changes_add (changes, position, 1, 1);
  gcogen_row_tree_replace (old, row);
  gcogen_row_index_add (&self->index, row);
  self->n_old -= old->load != self->load;
  discard (self, old);
}

static void
merge_row (MergedRows *self, GcogenChanges *changes, GcogenRow *row, GError **error)
{
  GcogenRow *old = self->has_keys ? gcogen_row_index_find (&self->index, row) : NULL;
  gboolean is_equal = FALSE;
  GValue values[2];

  if (old != NULL && !row->is_removal)
    {
      peek_values (old, row, values);
      is_equal = gcogen_rules_find_equal (&self->base.rules, &values[0], &values[1], error);
    }

  if (old != NULL && row->is_removal)
    remove_row (self, changes, old, gcogen_row_tree_get_position (old));
  if (row->is_removal || *error != NULL)
    discard (self, row);
  else if (old != NULL)
    update_row (self, changes, old, row, is_equal);
  else
    {
      insert_row (self, changes, row);
      if (self->has_keys)
        gcogen_row_index_add (&self->index, row);
    }
}

/* However many old rows rank before them, the best new ones are among this many. */
static gboolean
is_overfull (MergedRows *self)
{
  return self->tree.length - (self->has_reserve ? self->n_old : 0) > self->base.max_items;
}

/* Removes the worst row, or the oldest: that is an old one, as long as there is any. */
static void
evict (MergedRows *self, GcogenChanges *changes)
{
  guint position = self->is_sorted ? self->tree.length - 1 : 0;

  if (!self->is_sorted && self->n_old > 0)
    {
      while (get_row (self, self->old_start)->load == self->load)
        self->old_start++;
      position = self->old_start;
    }
  remove_row (self, changes, get_row (self, position), position);
}

/* It goes from the end, so that a view at the top rebuilds its widgets only once. */
static void
sweep (MergedRows *self, GcogenChanges *changes)
{
  GcogenRow *row = get_row (self, --self->old_end);

  if (row->load != self->load)
    remove_row (self, changes, row, self->old_end);
}

/* Takes the next row that waits. A new one is in the index already. */
static GcogenRow *
take_waiting (MergedRows *self, gboolean *is_new)
{
  GcogenRow *row = self->first_queued;

  *is_new = self->batch.length > 0;
  if (*is_new)
    gcogen_row_tree_remove (&self->batch, row = gcogen_row_tree_get (&self->batch, 0));
  else
    self->first_queued = row->leaf;
  return row;
}

static gboolean
has_work (MergedRows *self)
{
  return is_overfull (self) || self->batch.length > 0 || self->first_queued != NULL
         || (self->drops_old && self->n_old > 0);
}

static void
step (MergedRows *self, GcogenChanges *changes, GError **error)
{
  GcogenRow *row;
  gboolean is_new;

  if (self->is_sorted && !is_overfull (self))
    self->has_reserve = TRUE;

  if (is_overfull (self))
    evict (self, changes);
  else if (self->batch.length == 0 && self->first_queued == NULL)
    sweep (self, changes);
  else if (self->base.n_waiting == 0)
    {
      /* The load has been stopped. */
      row = take_waiting (self, &is_new);
      if (is_new && self->has_keys)
        gcogen_row_index_remove (&self->index, row);
      discard (self, row);
    }
  else
    {
      self->base.n_waiting--;
      row = take_waiting (self, &is_new);
      if (is_new)
        insert_row (self, changes, row);
      else
        merge_row (self, changes, row, error);
      if (is_overfull (self))
        evict (self, changes);
    }
}

static gboolean
show (GcogenRows *rows, GcogenChanges *changes, GcogenTurn *turn, GError **error)
{
  MergedRows *self = (MergedRows *) rows;
  guint n_waiting = rows->n_waiting;
  guint n_shown;

  while (has_work (self))
    {
      step (self, changes, error);
      if (*error != NULL || n_waiting - rows->n_waiting >= turn->max_rows
          || gcogen_turn_is_over (turn))
        break;
    }

  /* Under a limit that has been lowered, an unsorted list loses its first rows, a slice at a time. */
  n_shown = self->is_sorted ? rows->max_items : MAX (rows->max_items, rows->n_shown);
  set_n_shown (self, changes, MIN (self->tree.length, n_shown));
  gcogen_changes_announce (changes);
  free_discarded (self);
  if (has_work (self))
    gcogen_settle_heap ();
  return !has_work (self);
}

/* A row with a new key depends on no other, unless a limit makes them compete. So those can be put in
 * order first, and then neighbours share a signal. The others follow, in the order in which they came. */
static void
make_wait (MergedRows *self, GcogenRow *row)
{
  GcogenRows *rows = &self->base;

  row->load = self->load;
  row->serial = self->n_serials++;
  if (!rows->sorts_batches || (self->has_keys && gcogen_row_index_find (&self->index, row) != NULL))
    {
      if (self->first_queued == NULL)
        self->first_queued = row;
      else
        self->last_queued->leaf = row;
      self->last_queued = row;
    }
  else if (!row->is_removal)
    {
      gcogen_row_tree_insert (
        &self->batch, gcogen_row_tree_search (&self->batch, row, precedes, &rows->rules), row);
      if (self->has_keys)
        gcogen_row_index_add (&self->index, row);
    }
  else
    {
      gcogen_row_free (&self->slabs, row);
      return;
    }
  rows->n_waiting++;
}

static gsize
add (GcogenRows *rows, GcogenConsumer *source, gsize max_count, GcogenWaiter *waiter,
     GError **error)
{
  MergedRows *self = (MergedRows *) rows;
  GcogenRow *made[GCOGEN_ROW_MAKER_MAX];
  GcogenRun run;
  gsize count;

  gcogen_consumer_get_run (source, &run);
  if (rows->n_waiting == 0)
    rows->sorts_batches = self->is_sorted && rows->max_items == G_MAXUINT;
  count = gcogen_row_maker_make (&self->maker, rows, &run, MIN (run.n_elements, max_count), made,
                                 waiter, error);
  source->cursor += count * rows->type->size;
  for (gsize i = 0; i < count; i++)
    make_wait (self, made[i]);
  return count;
}

static GObject *
get_item (GcogenRows *rows, guint position)
{
  MergedRows *self = (MergedRows *) rows;

  return get_item_of (self, get_row (self, position), TRUE);
}

static gboolean
stop (GcogenRows *rows)
{
  MergedRows *self = (MergedRows *) rows;

  rows->n_waiting = 0;
  self->drops_old = FALSE;
  gcogen_row_maker_forget_answers (&self->maker);
  return has_work (self);
}

static gboolean
shrink (GcogenRows *rows)
{
  MergedRows *self = (MergedRows *) rows;

  if (gcogen_row_index_shrink (&self->index) || gcogen_row_tree_shrink (&self->tree)
      || gcogen_row_tree_shrink (&self->batch) || gcogen_row_slabs_shrink (&self->slabs))
    return TRUE;

  gcogen_row_maker_clear (&self->maker);
  g_free (self);
  return FALSE;
}

static const GcogenRowsFuncs funcs = { add, show, get_item, stop, shrink };

GcogenRows *
gcogen_merged_rows_new (const GcogenElementType *type, GType item_type, const GcogenRules *rules)
{
  MergedRows *self = g_new0 (MergedRows, 1);

  self->base = (GcogenRows) { &funcs, type, item_type };
  self->has_keys = gcogen_rules_have_key (rules, type);
  self->is_sorted = gcogen_rules_have_order (rules);
  gcogen_rules_copy (&self->base.rules, rules);
  gcogen_row_maker_init (&self->maker, &self->slabs, &self->base.rules);
  return &self->base;
}

gboolean
gcogen_merged_rows_reload (GcogenRows *rows, const GcogenElementType *type,
                           const GcogenRules *rules)
{
  MergedRows *self = (MergedRows *) rows;

  if (rows->funcs != &funcs || !self->has_keys || !gcogen_rules_have_key (rules, type)
      || !gcogen_rules_equal (&self->base.rules, rules))
    return FALSE;

  g_assert (self->batch.length == 0 && self->first_queued == NULL);
  rows->type = type;
  self->load++;
  self->has_reserve = FALSE;
  self->n_old = self->old_end = self->tree.length;
  self->old_start = 0;
  return TRUE;
}

void
gcogen_merged_rows_drop_old (GcogenRows *rows)
{
  if (rows->funcs == &funcs)
    ((MergedRows *) rows)->drops_old = TRUE;
}
