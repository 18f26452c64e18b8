/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "helpers.h"

#define N_VALUES 20000

G_DECLARE_FINAL_TYPE (Gauge, gauge, TEST, GAUGE, GObject)

struct _Gauge
{
  GObject parent_instance;
  int level;
};

G_DEFINE_FINAL_TYPE (Gauge, gauge, G_TYPE_OBJECT)

static void
gauge_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_int64 (value, g_atomic_int_get (&TEST_GAUGE (object)->level));
}

static void
gauge_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  g_atomic_int_set (&TEST_GAUGE (object)->level, (int) g_value_get_int64 (value));
}

static void
gauge_class_init (GaugeClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = gauge_get_property;
  object_class->set_property = gauge_set_property;
  g_object_class_install_property (
    object_class, 1,
    g_param_spec_int64 ("fill-level", NULL, NULL, 0, G_MAXINT, 0, G_PARAM_READWRITE));
  g_object_class_install_property (
    object_class, 2, g_param_spec_int64 ("secret", NULL, NULL, 0, G_MAXINT, 0, G_PARAM_WRITABLE));
}

static void
gauge_init (Gauge *self)
{
}

static void
set_level (Gauge *gauge, gint64 level)
{
  g_object_set (gauge, "fill-level", level, NULL);
}

static void
test_values (PullMode mode)
{
  Gauge *gauge = g_object_new (gauge_get_type (), "fill-level", (gint64) 7, NULL);
  GcogenGenerator *levels = gcogen_from_property (gauge, "fill_level");

  set_level (gauge, 0);
  set_level (gauge, 0);
  g_object_set (gauge, "secret", (gint64) 3, NULL);
  set_level (gauge, 7);
  g_object_unref (gauge);
  assert_gives (levels, mode, "7|0|7|");
}

static void
test_strings (PullMode mode)
{
  GApplication *application = g_application_new ("org.example.First", G_APPLICATION_NON_UNIQUE);
  GcogenGenerator *ids = gcogen_from_property (application, "application-id");

  g_object_notify (G_OBJECT (application), "application-id");
  g_application_set_application_id (application, "org.example.Second");
  g_object_unref (application);
  assert_gives (ids, mode, "org.example.First|org.example.Second|");
}

static void
test_variants (void)
{
  g_autoptr (GSimpleAction) action =
    g_simple_action_new_stateful ("a", NULL, g_variant_new_int32 (1));
  g_autoptr (GcogenGenerator) states = gcogen_from_property (action, "state");
  const GValue *state;

  g_simple_action_set_state (action, g_variant_new_int32 (2));
  for (int i = 1; i <= 2; i++)
    {
      g_assert_cmpint (gcogen_generator_next (states, &state, NULL, NULL), ==, GCOGEN_STATUS_READY);
      g_assert_cmpint (g_variant_get_int32 (g_value_get_variant (state)), ==, i);
    }
  pull_and_cancel (states);

  g_simple_action_set_state (action, g_variant_new_int32 (3));
  g_assert_true (gcogen_generator_close (states, NULL, NULL));
  g_assert_cmpuint (g_signal_handler_find (action, G_SIGNAL_MATCH_ID,
                                           g_signal_lookup ("notify", G_TYPE_OBJECT), 0, NULL, NULL,
                                           NULL),
                    ==, 0);
}

/* As a class's own setter does it. GLib sends no notification at all for a g_object_set() that began
 * while the object had no handler. */
static gpointer
count_up (gpointer gauge)
{
  for (int level = 1; level <= N_VALUES; level++)
    {
      g_atomic_int_set (&TEST_GAUGE (gauge)->level, level);
      g_object_notify (gauge, "fill-level");
    }
  g_object_unref (gauge);
  return NULL;
}

static gboolean
check_is_next (const GValue *value, gpointer data)
{
  gint64 *last = data;

  if (*last >= 0)
    g_assert_cmpint (g_value_get_int64 (value), ==, *last + 1);
  *last = g_value_get_int64 (value);
  return TRUE;
}

/* The thread is under way already as the generator is made. */
static void
test_other_thread (PullMode mode)
{
  Gauge *gauge = g_object_new (gauge_get_type (), NULL);
  GThread *thread = g_thread_new ("count", count_up, g_object_ref (gauge));
  GcogenGenerator *levels = gcogen_from_property (gauge, "fill-level");
  gint64 last = -1;

  g_object_unref (gauge);
  drain (levels, mode, check_is_next, &last, NULL);
  g_assert_cmpint (last, ==, N_VALUES);
  g_thread_join (thread);
}

static void
test_bad_names (PullMode mode)
{
  g_autoptr (Gauge) gauge = g_object_new (gauge_get_type (), NULL);

  assert_fails (gcogen_from_property (gauge, "none"), mode, "", G_IO_ERROR_INVALID_ARGUMENT,
                "*Gauge*none*");
  assert_fails (gcogen_from_property (gauge, "secret"), mode, "", G_IO_ERROR_INVALID_ARGUMENT,
                "*readable*secret*");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_in_both_modes ("/property/gives-the-value-now-and-each-new-one", test_values);
  add_in_both_modes ("/property/may-be-a-string", test_strings);
  g_test_add_func ("/property/disconnects-as-it-closes", test_variants);
  add_in_both_modes ("/property/loses-nothing-of-another-thread", test_other_thread);
  add_in_both_modes ("/property/must-be-readable", test_bad_names);
  return g_test_run ();
}
