/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "rig.h"

static gboolean
is_odd (gconstpointer token, gpointer user_data, GError **error)
{
  return *((const Token *) token)->number % 2 != 0;
}

static gboolean
multiply (gconstpointer token, gpointer result, gpointer factor, GError **error)
{
  *(Token *) result = token_make (*((const Token *) token)->number * GPOINTER_TO_INT (factor));
  return TRUE;
}

static void
is_above (const GValue *value, GcogenReply *reply, gpointer least)
{
  gcogen_reply_set_boolean (reply, token_from_value (value) > GPOINTER_TO_INT (least));
}

static void
negate (const GValue *value, GcogenReply *reply, gpointer user_data)
{
  g_assert_null (user_data);
  token_reply (reply, -token_from_value (value));
}

static GcogenGenerator *
take_three (GcogenGenerator *source)
{
  return gcogen_generator_take (source, 3);
}

static void
test_stages_run_in_order (void)
{
  assert_timeline (
    GCOGEN_CHAIN (rig_script ("*"), GCOGEN_FILTER (is_odd),
                  GCOGEN_MAP (TYPE_TOKEN, multiply, rig_hold (GINT_TO_POINTER (10)), rig_release),
                  GCOGEN_FILTER (is_above, GINT_TO_POINTER (10)), GCOGEN_MAP (TYPE_TOKEN, negate),
                  GCOGEN_THEN (take_three), GCOGEN_THEN (gcogen_generator_chunk, 2)),
    "[-30,-50]@0 [-70]@0 end@0");
}

static void
test_last_owns_all (void)
{
  GcogenGenerator *chain =
    GCOGEN_CHAIN (rig_script ("*"), GCOGEN_FILTER (is_odd), GCOGEN_THEN (gcogen_generator_skip, 1));

  g_assert_cmpint (rig_count_alive (), ==, 1);
  g_object_unref (chain);
  assert_all_freed ();
}

static void
count_call (const GValue *value, GcogenReply *reply, gpointer n_calls)
{
  ++*(int *) n_calls;
}

static void
test_tap_does_not_run_ahead (void)
{
  int n_calls = 0;
  g_autoptr (GcogenGenerator) chain = GCOGEN_CHAIN (
    gcogen_range (0, 100, 1), GCOGEN_THEN (gcogen_generator_tap, count_call, &n_calls, NULL),
    GCOGEN_THEN (gcogen_generator_take, 5));

  g_assert_cmpint (gcogen_generator_count (chain, NULL, NULL), ==, 5);
  g_assert_cmpint (n_calls, ==, 5);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/chain/stages-run-in-order", test_stages_run_in_order);
  g_test_add_func ("/chain/last-stage-owns-all", test_last_owns_all);
  g_test_add_func ("/chain/tap-does-not-run-ahead", test_tap_does_not_run_ahead);
  return g_test_run ();
}
