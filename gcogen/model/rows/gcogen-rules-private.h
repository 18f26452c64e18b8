/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/operators/gcogen-reply-private.h>

typedef enum
{
  GCOGEN_RULE_KEY,
  GCOGEN_RULE_REMOVE,
  GCOGEN_RULE_EQUAL,
  GCOGEN_RULE_SORT_KEY,
  GCOGEN_RULE_COMPARE,
  GCOGEN_N_RULES,
} GcogenRule;

/* The functions by which a model tells rows apart and orders them. Rows keep a copy of the rules that
 * they were loaded under, so each function is counted; one that is not set is NULL. */
typedef struct
{
  GcogenCallback *funcs[GCOGEN_N_RULES];
  gboolean is_descending;
} GcogenRules;

void gcogen_rules_set (GcogenRules *self, GcogenRule rule, GCallback func, gpointer data,
                       GDestroyNotify destroy);
void gcogen_rules_copy (GcogenRules *copy, const GcogenRules *self);
void gcogen_rules_clear (GcogenRules *self);
gboolean gcogen_rules_equal (const GcogenRules *self, const GcogenRules *other);

gboolean gcogen_rules_have_key (const GcogenRules *self, const GcogenElementType *type);

static inline gboolean
gcogen_rules_have_order (const GcogenRules *self)
{
  return self->funcs[GCOGEN_RULE_SORT_KEY] != NULL || self->funcs[GCOGEN_RULE_COMPARE] != NULL;
}

/* Each of these three makes one result an element, from the first on, and returns how many it has
 * made: fewer than @count once the time slice is over, or with an error. */

gsize gcogen_rules_find_removals (GcogenRules *self, const GcogenElementType *type,
                                  gconstpointer elements, gsize count, gboolean *results,
                                  GcogenWaiter *waiter, GError **error);
gsize gcogen_rules_make_keys (GcogenRules *self, const GcogenElementType *type,
                              gconstpointer elements, gsize count, GValue *results,
                              GcogenWaiter *waiter, GError **error);
gsize gcogen_rules_make_sort_keys (GcogenRules *self, const GcogenElementType *type,
                                   gconstpointer elements, gsize count, GValue *results,
                                   GcogenWaiter *waiter, GError **error);

/* Whether a row that shows @old need not change to show @new. It is %FALSE with an error. */
gboolean gcogen_rules_find_equal (GcogenRules *self, const GValue *old, const GValue *new,
                                  GError **error);
