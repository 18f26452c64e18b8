/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "helpers.h"

static gpointer
emit_three (gpointer group)
{
  for (char name[] = "a"; name[0] <= 'c'; name[0]++)
    g_action_group_action_enabled_changed (group, name, name[0] != 'b');
  g_object_unref (group);
  return NULL;
}

static gboolean
log_emission (const GValue *value, gpointer log)
{
  guint n;
  const GValue *arguments = gcogen_emission_get_arguments (g_value_get_boxed (value), &n);

  g_assert_cmpuint (n, ==, 2);
  g_string_append_printf (log, "%s%d ", g_value_get_string (&arguments[0]),
                          g_value_get_boolean (&arguments[1]));
  return TRUE;
}

static void
assert_emissions (PullMode mode, const char *name, guint max_emissions, const char *expected)
{
  GSimpleActionGroup *group = g_simple_action_group_new ();
  GcogenGenerator *emissions = gcogen_from_signal (group, name, max_emissions);
  g_autoptr (GString) log = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  GThread *thread;

  g_action_group_action_enabled_changed (G_ACTION_GROUP (group), "b", TRUE);
  thread = g_thread_new (NULL, emit_three, group);
  if (max_emissions > 0)
    g_thread_join (thread);
  drain (emissions, mode, log_emission, log, &error);
  if (max_emissions == 0)
    g_thread_join (thread);

  g_assert_cmpstr (log->str, ==, expected);
  g_assert_cmpint (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE), ==,
                   max_emissions == 2);
}

static void
test_signal (PullMode mode)
{
  assert_emissions (mode, "action-enabled-changed", 0, "b1 a1 b0 c1 ");
  assert_emissions (mode, "action-enabled-changed::b", 0, "b1 b0 ");
  assert_emissions (mode, "action-enabled-changed", 4, "b1 a1 b0 c1 ");
  assert_emissions (mode, "action-enabled-changed", 2, "b1 a1 ");
}

static void
test_connection (PullMode mode)
{
  GCancellable *object = g_cancellable_new ();
  GcogenGenerator *dropped = gcogen_from_signal (object, "cancelled", 0);
  guint signal = g_signal_lookup ("cancelled", G_TYPE_CANCELLABLE);
  GcogenGenerator *pulled;
  GcogenGenerator *late;

  assert_fails (gcogen_from_signal (object, "none", 0), mode, "", G_IO_ERROR_INVALID_ARGUMENT,
                "*GCancellable*none*");
  g_assert_true (g_signal_has_handler_pending (object, signal, 0, TRUE));
  g_object_unref (dropped);
  g_assert_false (g_signal_has_handler_pending (object, signal, 0, TRUE));

  pulled = gcogen_from_signal (object, "cancelled", 0);
  late = gcogen_from_signal (object, "cancelled", 0);
  pull_and_cancel (pulled);
  g_object_unref (object);
  assert_gives (pulled, mode, "");
  assert_fails (late, mode, "", G_IO_ERROR_NOT_CONNECTED, "*GCancellable*freed*cancelled*");
}

static gboolean
add_argument (const GValue *value, gpointer sum)
{
  const GcogenEmission *emission = g_value_get_boxed (value);

  *(int *) sum += g_value_get_int (&emission->arguments[0]);
  return TRUE;
}

static int
answer (GObject *object, int number)
{
  return 7;
}

static GType
get_oracle_type (void)
{
  static GType type;

  if (type != 0)
    return type;

  type = g_type_register_static_simple (G_TYPE_OBJECT, "Oracle", sizeof (GObjectClass), NULL,
                                        sizeof (GObject), NULL, 0);
  g_type_class_ref (type);
  g_signal_new_class_handler ("first-wins", type, G_SIGNAL_RUN_LAST | G_SIGNAL_DETAILED,
                              G_CALLBACK (answer), g_signal_accumulator_first_wins, NULL, NULL,
                              G_TYPE_INT, 1, G_TYPE_INT);
  g_signal_new_class_handler ("last-wins", type, G_SIGNAL_RUN_FIRST | G_SIGNAL_DETAILED,
                              G_CALLBACK (answer), NULL, NULL, NULL, G_TYPE_INT, 1, G_TYPE_INT);
  g_signal_new ("private", type, G_SIGNAL_RUN_LAST | G_SIGNAL_NO_HOOKS, 0, NULL, NULL, NULL,
                G_TYPE_INT, 0);
  return type;
}

static void
ask (GObject *oracle, const char *signal, const char *detail, int number)
{
  g_autofree char *name = g_strconcat (signal, detail, NULL);
  int result = 0;

  g_signal_emit_by_name (oracle, name, number, &result);
  g_assert_cmpint (result, ==, 7);
}

static void
assert_keeps_result (PullMode mode, const char *signal)
{
  g_autoptr (GObject) other = g_object_new (get_oracle_type (), NULL);
  GObject *oracle = g_object_new (get_oracle_type (), NULL);
  g_autofree char *name = g_strconcat (signal, "::a", NULL);
  GcogenGenerator *emissions = gcogen_from_signal (oracle, name, 0);
  g_autoptr (GError) error = NULL;
  int sum = 0;

  g_object_unref (gcogen_from_signal (oracle, name, 0));
  ask (oracle, signal, "::a", 1);
  ask (oracle, signal, "::b", 10);
  ask (other, signal, "::a", 100);
  ask (oracle, signal, "::a", 1000);
  g_object_unref (oracle);
  drain (emissions, mode, add_argument, &sum, &error);
  g_assert_no_error (error);
  g_assert_cmpint (sum, ==, 1001);
}

static void
test_result (PullMode mode)
{
  g_autoptr (GObject) oracle = g_object_new (get_oracle_type (), NULL);

  assert_keeps_result (mode, "first-wins");
  assert_keeps_result (mode, "last-wins");
  assert_fails (gcogen_from_signal (oracle, "private", 0), mode, "", G_IO_ERROR_NOT_SUPPORTED,
                "*private*Oracle*");
}

static void
disable (gpointer action)
{
  g_simple_action_set_enabled (action, FALSE);
}

/* A file monitor emits from the context that was the thread's default as it was made. */
static gpointer
listen_with_no_main_loop (gpointer context)
{
  g_autoptr (GFile) folder = g_file_new_for_path (".");
  g_autoptr (GcogenGenerator) changes = NULL;
  g_autoptr (GFileMonitor) monitor = NULL;
  const GcogenEmission *change;
  const GValue *value;

  if (context != NULL)
    g_main_context_push_thread_default (context);
  monitor = g_file_monitor_directory (folder, G_FILE_MONITOR_NONE, NULL, NULL);
  changes = gcogen_from_signal (monitor, "changed", 0);
  shell ("rm -f new; touch new");
  g_assert_cmpint (gcogen_generator_next (changes, &value, NULL, NULL), ==, GCOGEN_STATUS_READY);
  change = g_value_get_boxed (value);
  g_assert_true (g_file_has_parent (g_value_get_object (&change->arguments[0]), folder));
  if (context != NULL)
    g_main_context_pop_thread_default (context);
  return NULL;
}

static void
test_no_main_loop (PullMode mode)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GSimpleAction) action = g_simple_action_new ("a", NULL);
  g_autoptr (GcogenGenerator) states = gcogen_from_property (action, "enabled");
  const GValue *value;

  listen_with_no_main_loop (NULL);
  g_thread_join (g_thread_new ("listen", listen_with_no_main_loop, context));

  g_idle_add_once (disable, action);
  for (int expected = TRUE; expected >= FALSE; expected--)
    {
      g_assert_cmpint (gcogen_generator_next (states, &value, NULL, NULL), ==, GCOGEN_STATUS_READY);
      g_assert_cmpint (g_value_get_boolean (value), ==, expected);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_in_both_modes ("/signal/gives-emissions-up-to-a-limit", test_signal);
  add_in_both_modes ("/signal/is-connected-until-the-close", test_connection);
  add_in_both_modes ("/signal/keeps-its-result", test_result);
  add_in_both_modes ("/signal/comes-with-no-main-loop", test_no_main_loop);
  return g_test_run ();
}
