/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "helpers.h"

/* Rows 1 and 2, and then the end or an error. */
typedef struct
{
  int n_calls;
  gboolean fails;
  gboolean holds; /* leaves the task for the test to answer */
  GTask *held;
  gboolean is_destroyed;
} Table;

static void
fetch (GTask *task, gpointer data)
{
  GValue value = G_VALUE_INIT;
  Table *table = data;

  g_value_set_int (g_value_init (&value, G_TYPE_INT), ++table->n_calls);
  if (table->holds)
    table->held = g_object_ref (task);
  else if (table->n_calls > 2 && table->fails)
    g_task_return_new_error (task, G_IO_ERROR, G_IO_ERROR_BUSY, "Locked");
  else
    g_task_return_value (task, table->n_calls > 2 ? NULL : &value);
}

static void
destroy_table (gpointer data)
{
  ((Table *) data)->is_destroyed = TRUE;
}

static void
test_tasks (PullMode mode)
{
  Table table = { 0 };
  GcogenGenerator *rows = gcogen_from_gtasks (G_TYPE_INT64, fetch, &table, destroy_table);

  g_assert_cmpint (table.n_calls, ==, 0);
  assert_gives (rows, mode, "1|2|");
  g_assert_cmpint (table.n_calls, ==, 3);
  g_assert_true (table.is_destroyed);

  table = (Table) { .fails = TRUE };
  assert_fails (gcogen_from_gtasks (G_TYPE_INT64, fetch, &table, NULL), mode, "1|2|",
                G_IO_ERROR_BUSY, "Locked");
}

static void
read_line_async (gpointer stream, GCancellable *cancellable, GAsyncReadyCallback callback,
                 gpointer data)
{
  g_data_input_stream_read_line_async (stream, G_PRIORITY_DEFAULT, cancellable, callback, data);
}

static gboolean
read_line_finish (gpointer stream, GAsyncResult *result, gpointer line, GError **error)
{
  *(char **) line = g_data_input_stream_read_line_finish (stream, result, NULL, error);
  return *(char **) line != NULL;
}

static void
test_gio_pair (PullMode mode)
{
  g_autoptr (GInputStream) bytes = g_memory_input_stream_new_from_data ("a\nb\n", 4, NULL);

  assert_gives (gcogen_from_async (G_TYPE_STRING, read_line_async, read_line_finish,
                                   g_data_input_stream_new (bytes), g_object_unref),
                mode, "a|b|");
  g_assert_true (g_input_stream_is_closed (bytes));
}

static void
answer (Table *table)
{
  g_autoptr (GTask) task = g_steal_pointer (&table->held);

  table->holds = FALSE;
  table->n_calls--;
  fetch (task, table);
}

static void
test_cancelled_pull (void)
{
  Table table = { .holds = TRUE };
  GcogenGenerator *rows = gcogen_from_gtasks (G_TYPE_INT64, fetch, &table, NULL);

  pull_and_cancel (rows);
  answer (&table);
  assert_gives (rows, PULL_ASYNC, "1|2|");
}

static void
test_close (void)
{
  Table table = { .holds = TRUE };
  GcogenGenerator *rows = gcogen_from_gtasks (G_TYPE_INT64, fetch, &table, destroy_table);

  pull_and_cancel (rows);
  g_object_unref (rows);
  while (!g_cancellable_is_cancelled (g_task_get_cancellable (table.held)))
    g_main_context_iteration (NULL, TRUE);
  g_assert_false (table.is_destroyed);
  answer (&table);
  while (!table.is_destroyed)
    g_main_context_iteration (NULL, TRUE);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_in_both_modes ("/cursor/of-tasks", test_tasks);
  add_in_both_modes ("/cursor/of-a-gio-pair", test_gio_pair);
  g_test_add_func ("/cursor/cancelled-pull-loses-nothing", test_cancelled_pull);
  g_test_add_func ("/cursor/close-cancels-the-call-and-waits", test_close);
  return g_test_run ();
}
