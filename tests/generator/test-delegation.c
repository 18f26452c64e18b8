/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "support/play.h"

typedef struct
{
  GcogenGenerator *inner;
  gboolean survives_errors;
} Outer;

static void
outer_clear (gpointer data)
{
  g_clear_object (&((Outer *) data)->inner);
}

static void
outer_free (gpointer data)
{
  outer_clear (data);
  g_free (data);
}

static gboolean
wrap_fiber (GcogenCoroutine *co, gpointer data, GError **error)
{
  Outer *self = data;

  return gcogen_yield_int (co, -1)
         && (gcogen_yield_from (co, self->inner, self->survives_errors ? NULL : error)
             || self->survives_errors)
         && gcogen_yield_int (co, -2);
}

static GcogenStep
wrap_frame (GcogenCoroutine *co, gpointer state)
{
  Outer *self = state;
  GError *error = NULL;

  GCOGEN_BEGIN (co);
  GCOGEN_YIELD_INT (co, -1);
  GCOGEN_AWAIT (co, gcogen_yield_from (co, self->inner, self->survives_errors ? NULL : &error));
  if (error != NULL)
    GCOGEN_FAIL (co, error);
  GCOGEN_YIELD_INT (co, -2);
  GCOGEN_END (co);
}

/* Yields -1, the elements of @inner, and -2. Takes @inner. */
static GcogenGenerator *
wrap (const PlayKind *kind, GcogenGenerator *inner, gboolean survives_errors)
{
  g_autoptr (GcogenBuffer) buffer = play_buffer_new (kind);
  Outer outer = { inner, survives_errors };

  if (kind->is_frame)
    return gcogen_generator_new (G_TYPE_INT, buffer,
                                 GCOGEN_FRAME (wrap_frame, &outer, outer_clear));
  return gcogen_generator_new (
    G_TYPE_INT, buffer, GCOGEN_FIBER (wrap_fiber, g_memdup2 (&outer, sizeof outer), outer_free));
}

static gboolean
append (const GValue *value, gpointer text)
{
  g_string_append_printf (text, "%d ", g_value_get_int (value));
  return TRUE;
}

/* Takes @generator. */
static void
assert_gives (GcogenGenerator *generator, gboolean is_async, const char *expected, int code)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;

  if (is_async)
    {
      gcogen_generator_foreach_async (generator, append, text, NULL, NULL, keep_result, &result);
      wait_for_result (&result);
      gcogen_generator_foreach_finish (generator, result, &error);
    }
  else
    gcogen_generator_foreach (generator, append, text, NULL, &error);

  g_assert_cmpstr (text->str, ==, expected);
  if (code == 0)
    g_assert_no_error (error);
  else
    g_assert_error (error, G_IO_ERROR, code);
  g_object_unref (generator);
}

static void
test_order (const PlayKind *kind)
{
  for (int is_async = 0; is_async < 2; is_async++)
    {
      PlayLog logs[5] = { { 0 } };
      GcogenGenerator *started = play_new (kind, G_TYPE_INT, "y3 r y1", &logs[3]);

      assert_gives (
        wrap (kind, wrap (kind, play_new (kind, G_TYPE_INT, "y2 w1 s2 r", &logs[0]), FALSE), FALSE),
        is_async, "-1 -1 0 1 2 3 -2 -2 ", 0);
      assert_gives (
        wrap (kind, wrap (kind, play_new (kind, G_TYPE_INT, "y2 e", &logs[1]), FALSE), FALSE),
        is_async, "-1 -1 0 1 ", G_IO_ERROR_BROKEN_PIPE);
      assert_gives (
        wrap (kind, wrap (kind, play_new (kind, G_TYPE_INT, "y2 e", &logs[2]), FALSE), TRUE),
        is_async, "-1 -1 0 1 -2 ", 0);
      g_assert_cmpint (play_next (started, NULL), ==, 0);
      assert_gives (wrap (kind, started, FALSE), is_async, "-1 1 2 3 -2 ", 0);
      assert_gives (wrap (kind, play_new (kind, G_TYPE_STRING, "y1", &logs[4]), FALSE), is_async,
                    "-1 ", G_IO_ERROR_INVALID_ARGUMENT);

      for (gsize i = 0; i < G_N_ELEMENTS (logs); i++)
        g_assert_cmpint (logs[i].n_cleanups, ==, 1);
    }
}

static void
test_close_reaches_the_delegate (const PlayKind *kind)
{
  for (int n_pulls = 1; n_pulls < 6; n_pulls++)
    {
      PlayLog log = { 0 };
      g_autoptr (GcogenGenerator) generator =
        wrap (kind, wrap (kind, play_new (kind, G_TYPE_INT, "y2 r *", &log), FALSE), FALSE);
      const GValue *value;

      for (int i = 0; i < n_pulls; i++)
        g_assert_cmpint (gcogen_generator_next (generator, &value, NULL, NULL), ==,
                         GCOGEN_STATUS_READY);
      g_assert_true (gcogen_generator_close (generator, NULL, NULL));
      g_assert_cmpint (log.n_cleanups, ==, 1);
    }
}

static gboolean
delegate_to_itself (GcogenCoroutine *co, gpointer self, GError **error)
{
  return gcogen_yield_from (co, *(GcogenGenerator **) self, error);
}

static gboolean
pull_from_itself (GcogenCoroutine *co, gpointer self, GError **error)
{
  return gcogen_yield_int (co, 0) && gcogen_yield_int (co, 1)
         && play_next (*(GcogenGenerator **) self, error) >= 0;
}

static void
test_itself (void)
{
  GcogenGenerator *generator =
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_FIBER (delegate_to_itself, &generator, NULL));

  assert_gives (generator, FALSE, "", G_IO_ERROR_PENDING);
  generator =
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_FIBER (pull_from_itself, &generator, NULL));
  assert_gives (generator, TRUE, "0 1 ", G_IO_ERROR_PENDING);
}

#define DEPTH 100000

static int n_cleared;

static void
count_clear (gpointer state)
{
  n_cleared++;
}

static GcogenStep
call_deeper (GcogenCoroutine *co, gpointer state)
{
  int depth = *(int *) state;

  GCOGEN_BEGIN (co);
  if (depth > 1)
    GCOGEN_CALL (co, GCOGEN_FRAME (call_deeper, &(int) { depth - 1 }, count_clear));
  GCOGEN_YIELD_INT (co, depth);
  GCOGEN_END (co);
}

typedef struct
{
  Outer outer;
  int depth;
} Level;

static void
level_clear (gpointer state)
{
  outer_clear (state);
  n_cleared++;
}

static GcogenStep
delegate_deeper (GcogenCoroutine *co, gpointer state)
{
  Level *self = state;
  Level next = { .depth = self->depth - 1 };

  GCOGEN_BEGIN (co);
  if (self->depth > 1)
    {
      self->outer.inner =
        gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_FRAME (delegate_deeper, &next, level_clear));
      GCOGEN_AWAIT (co, gcogen_yield_from (co, self->outer.inner, NULL));
    }
  GCOGEN_YIELD_INT (co, self->depth);
  GCOGEN_END (co);
}

static void
test_deep (void)
{
  for (int i = 0; i < 4; i++)
    {
      int n_pulls = i % 2 ? DEPTH : 3;
      GcogenIter iter;
      int number;

      n_cleared = 0;
      gcogen_iter_start (
        &iter, G_TYPE_INT, NULL,
        i / 2 ? GCOGEN_FRAME (delegate_deeper, &(Level) { .depth = DEPTH }, level_clear)
              : GCOGEN_FRAME (call_deeper, &(int) { DEPTH }, count_clear));
      for (int expected = 1; expected <= n_pulls; expected++)
        {
          g_assert_true (gcogen_iter_next_int (&iter, &number, NULL));
          g_assert_cmpint (number, ==, expected);
        }
      gcogen_iter_clear (&iter);
      g_assert_cmpint (n_cleared, ==, DEPTH);
    }
}

static GcogenStep
count_twice (GcogenCoroutine *co, gpointer state)
{
  int *bounds = state;

  GCOGEN_BEGIN (co);
  if (bounds[1] - bounds[0] > 5)
    {
      GCOGEN_CALL (co, GCOGEN_FRAME (count_twice,
                                     (&(int[2]) { bounds[0], (bounds[0] + bounds[1]) / 2 }), NULL));
      GCOGEN_CALL (co, GCOGEN_FRAME (count_twice,
                                     (&(int[2]) { (bounds[0] + bounds[1]) / 2, bounds[1] }), NULL));
      GCOGEN_RETURN (co);
    }
  while (bounds[0] < bounds[1])
    GCOGEN_YIELD_INT (co, bounds[0]++);
  GCOGEN_END (co);
}

static void
test_calls_share_the_buffer (const PlayKind *kind)
{
  g_autoptr (GcogenBuffer) buffer = play_buffer_new (kind);
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  int bounds[2] = { 0, 5000 };
  int n_seen = 0;
  int number;

  gcogen_iter_start (&iter, G_TYPE_INT, buffer, GCOGEN_FRAME (count_twice, &bounds, NULL));
  while (gcogen_iter_next_int (&iter, &number, NULL))
    g_assert_cmpint (number, ==, n_seen++);
  g_assert_cmpint (n_seen, ==, 5000);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  play_add_test ("/delegation/keeps-order-and-errors", test_order);
  play_add_test ("/delegation/close-reaches-the-delegate", test_close_reaches_the_delegate);
  play_add_test ("/delegation/calls-share-the-buffer", test_calls_share_the_buffer);
  g_test_add_func ("/delegation/to-itself-is-an-error", test_itself);
  g_test_add_func ("/delegation/goes-100000-deep", test_deep);
  return g_test_run ();
}
