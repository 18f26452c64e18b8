/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "support/rules.h"

static gboolean
is_below_seven (GcogenBuffer *buffer, gpointer user_data)
{
  return gcogen_buffer_get_size (buffer) < 7;
}

static gpointer
make_policy (gconstpointer name, guint capacity, GError **error)
{
  g_autoptr (GcogenBuffer) storage = gcogen_buffer_new (name, capacity, error);

  return gcogen_policy_buffer_new (storage, is_below_seven, NULL, NULL);
}

static gpointer
make_plain_policy (gconstpointer name, guint capacity, GError **error)
{
  return g_object_new (GCOGEN_TYPE_POLICY_BUFFER, "capacity", capacity, NULL);
}

static gpointer
make_tight_budget (gconstpointer name, guint capacity, GError **error)
{
  GcogenBuffer *buffer = gcogen_buffer_new (name, capacity, error);

  g_object_set (buffer, "max-bytes", (guint64) 50, NULL);
  return buffer;
}

int
main (int argc, char **argv)
{
  g_auto (GStrv) names = NULL;

  g_test_init (&argc, &argv, NULL);
  names = gcogen_buffer_list_names ();
  g_assert_cmpuint (g_strv_length (names), >=, 4);

  for (guint i = 0; names[i] != NULL; i++)
    test_add_rules (gcogen_buffer_rules, "plugin", names[i], gcogen_subject_make_buffer);
  test_add_rules (gcogen_buffer_rules, "tight", "budget", make_tight_budget);
  test_add_rules (gcogen_buffer_rules, "policy", "default", make_plain_policy);
  test_add_rules (gcogen_buffer_rules, "policy", "ring", make_policy);
  test_add_rules (gcogen_buffer_rules, "policy", "array", make_policy);
  test_add_rules (gcogen_buffer_rules, "policy", "budget", make_policy);
  return g_test_run ();
}
