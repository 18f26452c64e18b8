/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The calls that give a GcogenListModel its keys and its order. */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/model/gcogen-load-private.h>

typedef struct
{
  GcogenListModel *model;
  GcogenRule rule;
  GCallback func;
  gpointer data;
  GDestroyNotify destroy;
} Call;

static void
set_rule (gpointer data)
{
  const Call *call = data;

  gcogen_rules_set (&call->model->rules, call->rule, call->func, call->data, call->destroy);
}

/**
 * gcogen_list_model_set_key_func:
 * @self: a model
 * @func: (scope notified) (closure user_data) (destroy destroy) (nullable): replies with the key of
 *   an element; or %NULL for none
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Gives each row a key. A later element with the same key takes the earlier one's place, and
 * gcogen_list_model_replace() keeps the rows whose keys come again. Without a function, the key of a
 * #GcogenEntry is its path, and other elements have none.
 *
 * A key is a number, a string, bytes, a #GVariant or a #GFile, compared by value; or another object,
 * compared by identity. Any other fails the load with %G_IO_ERROR_INVALID_ARGUMENT.
 *
 * @func is called once for each element, on the model's thread. If it fails, so does the load. Set it
 * before the main loop runs: a load that has taken an element goes on without it.
 *
 * Since: 1.1
 */
void
gcogen_list_model_set_key_func (GcogenListModel *self, GcogenElementFunc func, gpointer user_data,
                                GDestroyNotify destroy)
{
  g_return_if_fail (GCOGEN_IS_LIST_MODEL (self));

  gcogen_hop (set_rule, &(Call) { self, GCOGEN_RULE_KEY, G_CALLBACK (func), user_data, destroy });
}

/**
 * gcogen_list_model_set_remove_func:
 * @self: a model that has keys
 * @func: (scope notified) (closure user_data) (destroy destroy) (nullable): replies with %TRUE for an
 *   element that means "remove this key"; or %NULL for the default
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Lets an element remove the row that has its key, if there is one. Such an element is not shown, and
 * is not asked for a sort key. By default only a #GcogenEntry with %GCOGEN_CHANGE_DELETED does that.
 *
 * @func is called once for each element, on the model's thread. If it fails, so does the load. Set it
 * before the main loop runs: a load that has taken an element goes on without it.
 *
 * Since: 1.1
 */
void
gcogen_list_model_set_remove_func (GcogenListModel *self, GcogenElementFunc func,
                                   gpointer user_data, GDestroyNotify destroy)
{
  g_return_if_fail (GCOGEN_IS_LIST_MODEL (self));

  gcogen_hop (set_rule,
              &(Call) { self, GCOGEN_RULE_REMOVE, G_CALLBACK (func), user_data, destroy });
}

/**
 * gcogen_list_model_set_equal_func:
 * @self: a model that has keys
 * @func: (scope notified) (closure user_data) (destroy destroy) (nullable): replies with %TRUE if a
 *   row's element and a later one with the same key are equal; or %NULL for none
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Spares a row the signal when its element comes again unchanged: the row keeps its item. The model
 * itself compares numbers, strings, bytes, variants, files, entries and structs that own nothing, and
 * knows an object that comes twice. It asks @func only if that has not found the two equal.
 *
 * @func runs on the model's thread while the list is changing, so it must not use the model. If it
 * fails, so does the load. Set it before the main loop runs: a load that has taken an element goes on
 * without it.
 *
 * Since: 1.1
 */
void
gcogen_list_model_set_equal_func (GcogenListModel *self, GcogenPairFunc func, gpointer user_data,
                                  GDestroyNotify destroy)
{
  g_return_if_fail (GCOGEN_IS_LIST_MODEL (self));

  gcogen_hop (set_rule, &(Call) { self, GCOGEN_RULE_EQUAL, G_CALLBACK (func), user_data, destroy });
}

/**
 * gcogen_list_model_set_sort_key_func:
 * @self: a model
 * @func: (scope notified) (closure user_data) (destroy destroy) (nullable): replies with what to sort
 *   an element by; or %NULL for none
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Keeps the rows sorted as they come, the least first unless #GcogenListModel:descending is set. Rows
 * that sort alike stay in the order in which they came.
 *
 * A sort key is %NULL, which comes first; a number or a #GDateTime; a string or bytes, ordered as by
 * memcmp(), so give g_utf8_collate_key() for a reader's order; or a #GVariant, whose tuples and arrays
 * are ordered member by member. Any other fails the load with %G_IO_ERROR_INVALID_ARGUMENT.
 *
 * @func is called once for each element, on the model's thread. If it fails, so does the load. Set it
 * before the main loop runs: a load that has taken an element goes on without it.
 *
 * Since: 1.1
 */
void
gcogen_list_model_set_sort_key_func (GcogenListModel *self, GcogenElementFunc func,
                                     gpointer user_data, GDestroyNotify destroy)
{
  g_return_if_fail (GCOGEN_IS_LIST_MODEL (self));

  gcogen_hop (set_rule,
              &(Call) { self, GCOGEN_RULE_SORT_KEY, G_CALLBACK (func), user_data, destroy });
}

/**
 * gcogen_list_model_set_compare_func:
 * @self: a model
 * @func: (scope notified) (closure user_data) (destroy destroy) (nullable): orders two elements; or
 *   %NULL for none
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Keeps the rows sorted as they come, the least first unless #GcogenListModel:descending is set. Rows
 * that sort alike stay in the order in which they came. If there is a sort key too, @func only orders
 * the rows whose sort keys are equal.
 *
 * @func is called about log2(n) times for each element, so a script should give a sort key. It runs on
 * the model's thread while the list is changing, and must not use the model. Set it before the main
 * loop runs: a load that has taken an element goes on without it.
 *
 * Since: 1.1
 */
void
gcogen_list_model_set_compare_func (GcogenListModel *self, GcogenCompareFunc func,
                                    gpointer user_data, GDestroyNotify destroy)
{
  g_return_if_fail (GCOGEN_IS_LIST_MODEL (self));

  gcogen_hop (set_rule,
              &(Call) { self, GCOGEN_RULE_COMPARE, G_CALLBACK (func), user_data, destroy });
}
