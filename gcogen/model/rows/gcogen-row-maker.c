/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/model/rows/gcogen-row-maker-private.h>
#include <gcogen/model/rows/gcogen-sort-key-private.h>
#include <gcogen/operators/gcogen-key-private.h>

void
gcogen_row_maker_init (GcogenRowMaker *self, GcogenRowSlabs *slabs, GcogenRules *rules)
{
  self->slabs = slabs;
  self->rules = rules;
  self->sort_key = g_string_new (NULL);
}

static void
clear_values (GValue *values, gsize count)
{
  gcogen_element_type_clear (gcogen_element_type_get (G_TYPE_VALUE), values, count);
}

void
gcogen_row_maker_forget_answers (GcogenRowMaker *self)
{
  clear_values (self->keys + self->key_answers.start,
                self->key_answers.end - self->key_answers.start);
  g_clear_error (&self->key_answers.error);
  g_clear_error (&self->removal_answers.error);
  self->key_answers = self->removal_answers = (GcogenAnswers) { 0 };
}

void
gcogen_row_maker_clear (GcogenRowMaker *self)
{
  gcogen_row_maker_forget_answers (self);
  g_string_free (self->sort_key, TRUE);
}

/* Returns whether the function is to be called now, for answers from the start of their array. */
static gboolean
must_ask (GcogenAnswers *answers)
{
  if (answers->start < answers->end || answers->error != NULL)
    return FALSE;
  answers->start = 0;
  return TRUE;
}

/* Returns how many of @count elements have an answer; none only with an error. */
static gsize
count_answered (GcogenAnswers *answers, gsize count, GError **error)
{
  if (answers->start == answers->end)
    g_propagate_error (error, g_steal_pointer (&answers->error));
  return MIN (count, answers->end - answers->start);
}

/* Returns how many of @elements have keys now, and are either all removals or all not. */
static gsize
find_keys (GcogenRowMaker *self, const GcogenElementType *type, gconstpointer elements, gsize count,
           GcogenWaiter *waiter, GError **error)
{
  GcogenAnswers *keys = &self->key_answers;
  GcogenAnswers *removals = &self->removal_answers;
  gsize n_alike = 1;

  if (must_ask (keys))
    keys->end =
      gcogen_rules_make_keys (self->rules, type, elements, count, self->keys, waiter, &keys->error);
  count = count_answered (keys, count, error);
  if (count == 0)
    return 0;

  if (must_ask (removals))
    removals->end = gcogen_rules_find_removals (self->rules, type, elements, count, self->removals,
                                                waiter, &removals->error);
  count = count_answered (removals, count, error);
  while (n_alike < count
         && self->removals[removals->start + n_alike] == self->removals[removals->start])
    n_alike++;
  return MIN (count, n_alike);
}

static GcogenRow *
make_row (GcogenRowMaker *self, GcogenRows *rows, gpointer element, gboolean is_owned,
          gboolean has_key, const GValue *sort_key, GError **error)
{
  GValue *key = has_key ? &self->keys[self->key_answers.start] : NULL;
  GcogenRow *row;

  self->sort_key->len = 0;
  if ((key != NULL && !gcogen_key_check (key, error))
      || (sort_key != NULL && !gcogen_sort_key_append (self->sort_key, sort_key, error)))
    return NULL;

  row = gcogen_row_new (self->slabs, rows->type, element, is_owned, key, self->sort_key);
  if (has_key)
    {
      self->key_answers.start++;
      row->is_removal = self->removals[self->removal_answers.start++] != FALSE;
    }
  return row;
}

gsize
gcogen_row_maker_make (GcogenRowMaker *self, GcogenRows *rows, const GcogenRun *run, gsize count,
                       GcogenRow **results, GcogenWaiter *waiter, GError **error)
{
  gboolean has_keys = gcogen_rules_have_key (self->rules, rows->type);
  gboolean has_sort_keys = self->rules->funcs[GCOGEN_RULE_SORT_KEY] != NULL;
  GValue sort_keys[GCOGEN_ROW_MAKER_MAX];
  g_autoptr (GError) later_error = NULL;
  gsize done = 0;

  count = MIN (count, GCOGEN_ROW_MAKER_MAX);
  if (has_keys && (count = find_keys (self, rows->type, run->elements, count, waiter, error)) == 0)
    return 0;

  /* A removal is never shown, so it needs neither a place in the order nor the type of the items. */
  if (has_keys && self->removals[self->removal_answers.start])
    has_sort_keys = FALSE;
  else if ((count = gcogen_rows_count_acceptable (rows, run->elements, count, error)) == 0)
    return 0;

  if (has_sort_keys)
    count = gcogen_rules_make_sort_keys (self->rules, rows->type, run->elements, count, sort_keys,
                                         waiter, &later_error);
  while (
    done < count
    && (results[done] = make_row (self, rows, (guint8 *) run->elements + done * rows->type->size,
                                  (run->flags & GCOGEN_RUN_OWNED) != 0, has_keys,
                                  has_sort_keys ? &sort_keys[done] : NULL, error))
         != NULL)
    done++;

  if (has_sort_keys)
    clear_values (sort_keys, count);
  if (done == count && later_error != NULL)
    g_propagate_error (error, g_steal_pointer (&later_error));
  return done;
}
