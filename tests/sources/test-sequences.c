/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "helpers.h"

static void
test_range (PullMode mode)
{
  g_autoptr (GString) counted = join (gcogen_range (1, 1001, 1), mode, '\n', NULL);
  g_autoptr (GString) expected = shell_output ("seq 1000");

  g_assert_cmpstr (counted->str, ==, expected->str);
  assert_gives (gcogen_range (0, 6, 3), mode, "0|3|");
  assert_gives (gcogen_range (0, 7, 3), mode, "0|3|6|");
  assert_gives (gcogen_range (2, -2, -2), mode, "2|0|");
  assert_gives (gcogen_range (5, 5, 1), mode, "");
  assert_gives (gcogen_range (0, 5, -1), mode, "");
  assert_gives (gcogen_range (G_MININT64, G_MAXINT64, G_MAXINT64), mode,
                "-9223372036854775808|-1|9223372036854775806|");
  assert_gives (gcogen_range (G_MAXINT64, G_MININT64, G_MININT64), mode, "9223372036854775807|-1|");
}

static void
test_arrays_are_copied (PullMode mode)
{
  GStrv strings = g_strsplit ("a,,c", ",", -1);
  GcogenGenerator *generator = gcogen_from_strv ((const char *const *) strings);

  g_object_unref (gcogen_from_strv ((const char *const *) strings));
  g_strfreev (strings);
  assert_gives (generator, mode, "a||c|");
  assert_gives (gcogen_from_array (G_TYPE_INT64, (gint64[]) { 4, 0 }, 2), mode, "4|0|");
  assert_gives (gcogen_from_array (G_TYPE_INT64, NULL, 0), mode, "");
}

static void
test_values_are_converted (PullMode mode)
{
  GValue values[2] = { G_VALUE_INIT, G_VALUE_INIT };
  g_autoptr (GError) error = NULL;

  g_value_set_int (g_value_init (&values[0], G_TYPE_INT), 7);
  g_value_set_uint (g_value_init (&values[1], G_TYPE_UINT), 300);
  assert_gives (gcogen_from_values (G_TYPE_INT64, values, 2, NULL), mode, "7|300|");
  g_assert_null (gcogen_from_values (G_TYPE_UCHAR, values, 2, &error));
  g_assert_nonnull (error);
}

static void
insert (GListStore *store, guint position, const char *name)
{
  g_autoptr (GSimpleAction) action = g_simple_action_new (name, NULL);

  g_list_store_insert (store, position, action);
}

static const char *
next_name (GcogenIter *iter)
{
  gpointer action;

  return gcogen_iter_next_object (iter, &action, NULL) ? g_action_get_name (action) : NULL;
}

static void
test_list_model_keeps_its_place (void)
{
  g_autoptr (GListStore) store = g_list_store_new (G_TYPE_SIMPLE_ACTION);
  g_autoptr (GcogenGenerator) items = gcogen_from_list_model (G_LIST_MODEL (store));
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;

  for (guint i = 0; i < 5; i++)
    insert (store, i, (char[]) { (char) ('a' + i), 0 });
  gcogen_iter_init (&iter, items);
  g_assert_cmpstr (next_name (&iter), ==, "a");
  insert (store, 0, "behind");
  g_assert_cmpstr (next_name (&iter), ==, "b");
  g_list_store_splice (store, 1, 3, NULL, 0);
  g_assert_cmpstr (next_name (&iter), ==, "d");
  insert (store, 2, "ahead");
  g_assert_cmpstr (next_name (&iter), ==, "ahead");
  g_assert_cmpstr (next_name (&iter), ==, "e");
  g_assert_null (next_name (&iter));
  g_assert_false (g_signal_has_handler_pending (
    store, g_signal_lookup ("items-changed", G_TYPE_LIST_MODEL), 0, TRUE));
}

static GPtrArray *
list_items (GListStore *store)
{
  GPtrArray *items = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (store)); i++)
    g_ptr_array_add (items, g_list_model_get_item (G_LIST_MODEL (store), i));
  return items;
}

/* Reports one wide change, in which some items have gone, some are back, and all may have moved. */
static void
rearrange (GListStore *store, GPtrArray *hidden, GHashTable *stayers)
{
  g_autoptr (GPtrArray) items = list_items (store);
  g_autoptr (GPtrArray) shown = g_ptr_array_new_with_free_func (g_object_unref);
  int start = g_test_rand_int_range (0, (int) items->len + 1);
  int end = g_test_rand_int_range (start, (int) items->len + 1);

  if (hidden->len > 0)
    g_ptr_array_add (shown, g_ptr_array_steal_index (hidden, 0));
  for (int i = start; i < end; i++)
    if (g_test_rand_int_range (0, 8) == 0)
      {
        g_hash_table_remove (stayers, items->pdata[i]);
        g_ptr_array_add (hidden, g_object_ref (items->pdata[i]));
      }
    else
      g_ptr_array_insert (shown, g_test_rand_int_range (0, (int) shown->len + 1),
                          g_object_ref (items->pdata[i]));
  g_list_store_splice (store, start, end - start, shown->pdata, shown->len);
}

static void
check_random_rearrangements (void)
{
  g_autoptr (GListStore) store = g_list_store_new (G_TYPE_SIMPLE_ACTION);
  g_autoptr (GcogenGenerator) items = gcogen_from_list_model (G_LIST_MODEL (store));
  g_autoptr (GPtrArray) hidden = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GHashTable) stayers = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) given = g_hash_table_new (NULL, NULL);
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  gpointer item;

  for (guint i = 0; i < 20; i++)
    {
      insert (store, 0, "item");
      item = g_list_model_get_item (G_LIST_MODEL (store), 0);
      g_hash_table_add (stayers, item);
      g_object_unref (item);
    }

  gcogen_iter_init (&iter, items);
  while (gcogen_iter_next_object (&iter, &item, NULL))
    {
      g_assert_true (g_list_store_find (store, item, NULL));
      g_assert_true (g_hash_table_add (given, item));
      g_hash_table_remove (stayers, item);
      while (g_test_rand_bit ())
        rearrange (store, hidden, stayers);
    }
  g_assert_cmpuint (g_hash_table_size (stayers), ==, 0);
}

static void
test_list_model_is_rearranged (void)
{
  for (guint i = 0; i < 500; i++)
    check_random_rearrangements ();
}

static void
test_list_model_holds_an_item_twice (void)
{
  g_autoptr (GListStore) store = g_list_store_new (G_TYPE_SIMPLE_ACTION);
  g_autoptr (GcogenGenerator) items = gcogen_from_list_model (G_LIST_MODEL (store));
  g_autoptr (GSimpleAction) a = g_simple_action_new ("a", NULL);
  g_autoptr (GSimpleAction) b = g_simple_action_new ("b", NULL);
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;

  g_list_store_splice (store, 0, 0, (gpointer[]) { a, b, a }, 3);
  gcogen_iter_init (&iter, items);
  g_assert_cmpstr (next_name (&iter), ==, "a");
  g_list_store_splice (store, 0, 3, (gpointer[]) { b, a, a }, 3);
  g_assert_cmpstr (next_name (&iter), ==, "b");
  g_assert_cmpstr (next_name (&iter), ==, "a");
  g_assert_null (next_name (&iter));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_in_both_modes ("/range/counts", test_range);
  add_in_both_modes ("/array/is-copied", test_arrays_are_copied);
  add_in_both_modes ("/values/are-converted", test_values_are_converted);
  g_test_add_func ("/list-model/keeps-its-place", test_list_model_keeps_its_place);
  g_test_add_func ("/list-model/gives-each-item-once-however-it-is-rearranged",
                   test_list_model_is_rearranged);
  g_test_add_func ("/list-model/may-hold-an-item-twice", test_list_model_holds_an_item_twice);
  return g_test_run ();
}
