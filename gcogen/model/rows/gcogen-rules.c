/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/model/rows/gcogen-rules-private.h>
#include <gcogen/operators/gcogen-key-private.h>
#include <gcogen/sources/gcogen-entry.h>
#include <gcogen/waiter/gcogen-waiter-private.h>

static void
release (GcogenCallback *callback)
{
  if (callback != NULL)
    g_rc_box_release_full (callback, (GDestroyNotify) gcogen_callback_clear);
}

void
gcogen_rules_set (GcogenRules *self, GcogenRule rule, GCallback func, gpointer data,
                  GDestroyNotify destroy)
{
  gboolean is_test = rule == GCOGEN_RULE_REMOVE || rule == GCOGEN_RULE_EQUAL;
  GcogenCallback *old = self->funcs[rule];
  GcogenCallback *callback = g_rc_box_new (GcogenCallback);

  *callback = (GcogenCallback) {
    .func = func,
    .data = data,
    .destroy = destroy,
    .result_type = gcogen_element_type_get (is_test ? G_TYPE_BOOLEAN : G_TYPE_VALUE),
  };
  self->funcs[rule] = func != NULL ? g_steal_pointer (&callback) : NULL;
  release (old);
  release (callback);
}

void
gcogen_rules_copy (GcogenRules *copy, const GcogenRules *self)
{
  *copy = *self;
  for (guint i = 0; i < GCOGEN_N_RULES; i++)
    if (self->funcs[i] != NULL)
      copy->funcs[i] = g_rc_box_acquire (self->funcs[i]);
}

void
gcogen_rules_clear (GcogenRules *self)
{
  for (guint i = 0; i < GCOGEN_N_RULES; i++)
    release (g_steal_pointer (&self->funcs[i]));
}

gboolean
gcogen_rules_equal (const GcogenRules *self, const GcogenRules *other)
{
  return memcmp (self->funcs, other->funcs, sizeof self->funcs) == 0
         && self->is_descending == other->is_descending;
}

gboolean
gcogen_rules_have_key (const GcogenRules *self, const GcogenElementType *type)
{
  return self->funcs[GCOGEN_RULE_KEY] != NULL || type->gtype == GCOGEN_TYPE_ENTRY;
}

static gsize
run (GcogenCallback *callback, const GcogenElementType *type, gconstpointer elements, gsize count,
     gpointer results, GcogenWaiter *waiter, GError **error)
{
  callback->argument_type = type;
  return gcogen_callback_run (callback, gcogen_waiter_get_slice (waiter), elements, NULL, count,
                              results, error);
}

static const GcogenEntry *
get_entry (const GValue *value)
{
  return G_VALUE_TYPE (value) == GCOGEN_TYPE_ENTRY ? value->data[0].v_pointer : NULL;
}

gsize
gcogen_rules_find_removals (GcogenRules *self, const GcogenElementType *type,
                            gconstpointer elements, gsize count, gboolean *results,
                            GcogenWaiter *waiter, GError **error)
{
  if (self->funcs[GCOGEN_RULE_REMOVE] != NULL)
    return run (self->funcs[GCOGEN_RULE_REMOVE], type, elements, count, results, waiter, error);

  for (gsize i = 0; i < count; i++)
    {
      GValue value;

      gcogen_element_type_peek_value (type, (const guint8 *) elements + i * type->size, &value);
      results[i] =
        get_entry (&value) != NULL && get_entry (&value)->change == GCOGEN_CHANGE_DELETED;
    }
  return count;
}

gsize
gcogen_rules_make_keys (GcogenRules *self, const GcogenElementType *type, gconstpointer elements,
                        gsize count, GValue *results, GcogenWaiter *waiter, GError **error)
{
  const GcogenEntry *entries = elements;

  if (self->funcs[GCOGEN_RULE_KEY] != NULL)
    return run (self->funcs[GCOGEN_RULE_KEY], type, elements, count, results, waiter, error);

  g_assert (type->gtype == GCOGEN_TYPE_ENTRY);
  memset (results, 0, count * sizeof *results);
  for (gsize i = 0; i < count; i++)
    g_value_set_string (g_value_init (&results[i], G_TYPE_STRING), entries[i].path);
  return count;
}

gsize
gcogen_rules_make_sort_keys (GcogenRules *self, const GcogenElementType *type,
                             gconstpointer elements, gsize count, GValue *results,
                             GcogenWaiter *waiter, GError **error)
{
  return run (self->funcs[GCOGEN_RULE_SORT_KEY], type, elements, count, results, waiter, error);
}

gboolean
gcogen_rules_find_equal (GcogenRules *self, const GValue *old, const GValue *new, GError **error)
{
  GcogenCallback *callback = self->funcs[GCOGEN_RULE_EQUAL];
  gboolean is_equal;

  if (get_entry (old) != NULL && get_entry (new) != NULL)
    is_equal = gcogen_entry_equal (get_entry (old), get_entry (new));
  else if (gcogen_key_check (old, NULL) && gcogen_key_check (new, NULL))
    is_equal = gcogen_key_equal (old, new);
  else
    is_equal = old->g_type == new->g_type && old->data[0].v_pointer == new->data[0].v_pointer;

  if (is_equal || callback == NULL)
    return is_equal;

  callback->argument_type = callback->second_type = gcogen_element_type_get (G_TYPE_VALUE);
  return gcogen_callback_join (callback, old, new, &is_equal, error) && is_equal;
}
