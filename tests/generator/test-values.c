/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What is copied, what is moved, and what is refused. */

#include "support/allocations.h"
#include "support/play.h"

typedef struct
{
  int id;
  char padding[100];
} Token;

static int n_copies;
static int n_live;

static void
copy_token (gpointer copy, gconstpointer token)
{
  *(Token *) copy = *(const Token *) token;
  n_copies++;
  n_live++;
}

static void
clear_token (gpointer token)
{
  n_live -= ((Token *) token)->id != 0;
}

GType token_get_type (void);
GCOGEN_DEFINE_STRUCT_TYPE (Token, token, copy_token, clear_token)

static const Token borrowed[3] = { { 1 }, { 2 }, { 3 } };

static gboolean
lend_tokens (GcogenCoroutine *co, gpointer data, GError **error)
{
  return gcogen_yield (co, token_get_type (), &borrowed[0])
         && gcogen_yield_span (co, token_get_type (), &borrowed[1], 2);
}

static gboolean
give_tokens (GcogenCoroutine *co, gpointer data, GError **error)
{
  Token one = { 1 };
  Token more[2] = { { 2 }, { 3 } };

  n_live++;
  if (!gcogen_yield_take (co, token_get_type (), &one))
    return TRUE;
  n_live += 2;
  return gcogen_yield_take_span (co, token_get_type (), more, 2);
}

static void
start (GcogenIter *iter, const PlayKind *kind, GType type, GcogenBody body)
{
  g_autoptr (GcogenBuffer) buffer = play_buffer_new (kind);

  n_copies = n_live = 0;
  gcogen_iter_start (iter, type, buffer, body);
}

static void
test_borrowed (const PlayKind *kind)
{
  GcogenIter iter;

  start (&iter, kind, token_get_type (), GCOGEN_FIBER (lend_tokens, NULL, NULL));
  for (int i = 0; i < 3; i++)
    {
      const Token *token = gcogen_iter_next (&iter, Token, token_get_type (), NULL);

      g_assert_cmpint (token->id, ==, i + 1);
      g_assert_true ((token == &borrowed[i]) == (kind->buffer == NULL));
    }
  gcogen_iter_clear (&iter);
  g_assert_cmpint (n_copies, ==, kind->buffer == NULL ? 0 : 3);
  g_assert_cmpint (n_live, ==, 0);
}

static void
test_moved_and_stolen (const PlayKind *kind)
{
  for (int n_pulls = 1; n_pulls <= 3; n_pulls++)
    {
      GcogenIter iter;
      Token stolen;

      start (&iter, kind, token_get_type (), GCOGEN_FIBER (give_tokens, NULL, NULL));
      for (int i = 0; i < n_pulls; i++)
        g_assert_nonnull (gcogen_iter_next (&iter, Token, token_get_type (), NULL));
      gcogen_iter_steal (&iter, &stolen);
      gcogen_iter_clear (&iter);
      g_assert_cmpint (stolen.id, ==, n_pulls);
      g_assert_cmpint (n_copies, ==, 0);
      g_assert_cmpint (n_live, ==, 1);
    }
}

static void
test_stealing_a_borrowed_element_copies (void)
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  PlayLog log = { 0 };
  const char *text;
  char *kept[3];

  play_start (&iter, &(PlayKind) { "fiber" }, G_TYPE_STRING, "y3", &log);
  for (int i = 0; i < 3; i++)
    {
      g_assert_true (gcogen_iter_next_string (&iter, &text, NULL));
      gcogen_iter_steal (&iter, &kept[i]);
    }
  gcogen_iter_clear (&iter);
  for (int i = 0; i < 3; i++)
    {
      g_assert_cmpint (kept[i][0], ==, '0' + i);
      g_free (kept[i]);
    }
}

static gboolean
yield_objects (GcogenCoroutine *co, gpointer stream, GError **error)
{
  return gcogen_yield_object (co, NULL) && gcogen_yield_object (co, stream)
         && gcogen_yield_take_object (co, g_object_ref (stream))
         && gcogen_yield_take_object (co, g_cancellable_new ());
}

static void
test_objects (const PlayKind *kind)
{
  gpointer stream = g_memory_input_stream_new ();
  gpointer expected[] = { NULL, stream, stream };
  g_autoptr (GError) error = NULL;
  gpointer object;
  GcogenIter iter;

  g_object_add_weak_pointer (stream, &stream);
  start (&iter, kind, G_TYPE_SEEKABLE, GCOGEN_FIBER (yield_objects, stream, g_object_unref));
  for (gsize i = 0; i < G_N_ELEMENTS (expected); i++)
    {
      g_assert_true (gcogen_iter_next_object (&iter, &object, NULL));
      g_assert_true (object == expected[i]);
    }
  g_assert_false (gcogen_iter_next_object (&iter, &object, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT);
  g_assert_cmpstr (error->message, ==, "The elements are of type GSeekable, not GCancellable");
  gcogen_iter_clear (&iter);
  g_assert_null (stream);
}

static gboolean
yield_wrongly (GcogenCoroutine *co, gpointer way, GError **error)
{
  GValue big = G_VALUE_INIT;
  const gint64 wide = 0;

  g_value_set_int64 (g_value_init (&big, G_TYPE_INT64), G_MAXINT64);
  if (!gcogen_yield_int (co, 0))
    return TRUE;

  switch (GPOINTER_TO_INT (way))
    {
    case 0:
      g_assert_false (gcogen_yield_double (co, 1));
      break;
    case 1:
      g_assert_false (gcogen_yield_take_string (co, g_strdup ("leaked if not freed")));
      break;
    case 2:
      g_assert_false (gcogen_yield (co, G_TYPE_INT, &wide));
      break;
    default:
      g_assert_false (gcogen_yield_value (co, &big));
    }
  return TRUE;
}

static void
test_wrong_type (const PlayKind *kind)
{
  for (int way = 0; way < 4; way++)
    {
      g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
      g_autoptr (GError) error = NULL;
      double real;
      int number;

      start (&iter, kind, G_TYPE_INT, GCOGEN_FIBER (yield_wrongly, GINT_TO_POINTER (way), NULL));
      g_assert_false (gcogen_iter_next_double (&iter, &real, &error));
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT);
      g_clear_error (&error);

      g_assert_true (gcogen_iter_next_int (&iter, &number, NULL));
      g_assert_cmpint (number, ==, 0);
      g_assert_false (gcogen_iter_next_int (&iter, &number, &error));
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT);
    }
}

static void
test_stored_and_shown (const PlayKind *kind)
{
  PlayLog log = { 0 };
  g_autoptr (GcogenGenerator) strings = play_new (kind, G_TYPE_STRING, "t300 s700", &log);
  g_autoptr (GcogenGenerator) views = gcogen_generator_show_as_views (strings);
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  GcogenView view;
  int n_seen = 0;

  gcogen_iter_init (&iter, views);
  while (gcogen_iter_next_view (&iter, &view, NULL))
    {
      g_autofree char *expected = g_strdup_printf ("%d", n_seen++);

      g_assert_cmpmem (view.data, view.length, expected, strlen (expected));
    }
  g_assert_cmpint (n_seen, ==, 1000);
}

static gboolean
count_fiber (GcogenCoroutine *co, gpointer end, GError **error)
{
  for (int i = 0; i < *(int *) end && gcogen_yield_int (co, i); i++)
    ;
  return TRUE;
}

static GcogenStep
count_frame (GcogenCoroutine *co, gpointer state)
{
  int *left = state;

  GCOGEN_BEGIN (co);
  while (*left > 0)
    GCOGEN_YIELD_INT (co, --*left);
  GCOGEN_END (co);
}

/* Returns the number of hand-overs. */
static int
run_counter (const PlayKind *kind, GcogenBuffer *buffer, int end)
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  gsize n_elements;
  int n_runs = 0;
  gsize total = 0;

  gcogen_iter_start (&iter, G_TYPE_INT, buffer,
                     kind->is_frame ? GCOGEN_FRAME (count_frame, &end, NULL)
                                    : GCOGEN_FIBER (count_fiber, &end, NULL));
  for (; gcogen_iter_next_batch (&iter, int, G_TYPE_INT, &n_elements, NULL) != NULL; n_runs++)
    total += n_elements;
  g_assert_cmpuint (total, ==, end);
  return n_runs;
}

static gboolean
count_hand_overs (GcogenCoroutine *co, gpointer data, GError **error)
{
  const PlayKind *kind = data;
  g_autoptr (GcogenBuffer) ring = gcogen_buffer_new ("ring", 16, error);

  g_assert_cmpint (run_counter (kind, NULL, 100), ==, 100);
  g_assert_cmpint (run_counter (kind, ring, 100), ==, 7);
  return TRUE;
}

/* With a slice that never ends, the counts are exact. */
static void
test_hand_overs (void)
{
  GcogenScheduler *scheduler = gcogen_scheduler_get_thread_default ();

  g_object_set (scheduler, "time-slice", G_MAXINT, NULL);
  play_run_task (
    GCOGEN_FIBER (count_hand_overs, &((PlayKind) { "frame", .is_frame = TRUE }), NULL));
  play_run_task (GCOGEN_FIBER (count_hand_overs, &((PlayKind) { "fiber" }), NULL));
  g_object_set (scheduler, "time-slice", GCOGEN_DEFAULT_TIME_SLICE, NULL);
}

static gboolean
count_allocations (GcogenCoroutine *co, gpointer data, GError **error)
{
  const PlayKind *kind = data;
  g_autoptr (GcogenBuffer) buffer = play_buffer_new (kind);
  gsize least = G_MAXSIZE;

  /* The first rounds warm the pools, and start the ticker. */
  for (int round = 0; round < 10 && least > 0; round++)
    {
      test_allocations_begin ();
      run_counter (kind, buffer, 20000);
      for (int run = 0; run < 10; run++)
        run_counter (kind, buffer, 100);
      least = test_allocations_end ();
    }
  g_assert_cmpuint (least, ==, 0);
  return TRUE;
}

/* In a task: under a blocking pull, GLib allocates for each push of the thread-default context. */
static void
test_no_allocations (const PlayKind *kind)
{
  g_autoptr (GcogenTask) task =
    gcogen_task_spawn (NULL, GCOGEN_FIBER (count_allocations, (gpointer) kind, NULL));

  while (!gcogen_task_is_done (task))
    g_main_context_iteration (NULL, TRUE);
}

static gboolean
hold_at_most_three (GcogenBuffer *buffer, gpointer log)
{
  return gcogen_buffer_get_size (buffer) < 3;
}

static gboolean
refuse (GcogenBuffer *buffer, gpointer data)
{
  return FALSE;
}

static void
test_can_push_more_is_exact (const PlayKind *kind)
{
  for (gsize limit = 1; limit <= 3; limit += 2)
    {
      g_autoptr (GcogenBuffer) ring = gcogen_buffer_new ("ring", 16, NULL);
      g_autoptr (GcogenBuffer) policy =
        gcogen_policy_buffer_new (ring, limit == 1 ? refuse : hold_at_most_three, NULL, NULL);

      g_assert_cmpint (run_counter (kind, policy, 300), >=, 300 / limit);
      g_assert_cmpint (run_counter (kind, policy, 300), <=, limit == 1 ? 300 : 250);
    }
}

static void
test_buffer_serves_one_generator (void)
{
  g_autoptr (GcogenBuffer) ring = gcogen_buffer_new ("ring", 4, NULL);
  int end = 100;
  GcogenGenerator *first =
    gcogen_generator_new (G_TYPE_INT, ring, GCOGEN_FIBER (count_fiber, &end, NULL));
  g_autoptr (GcogenGenerator) second =
    gcogen_generator_new (G_TYPE_INT, ring, GCOGEN_FIBER (count_fiber, &end, NULL));
  g_autoptr (GError) error = NULL;

  g_assert_cmpint (play_next (first, NULL), ==, 0);
  g_assert_cmpint (play_next (second, &error), ==, -1);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_BUSY);
  g_assert_cmpint (play_next (first, NULL), ==, 1);
  g_object_unref (first);
  run_counter (&(PlayKind) { "fiber" }, ring, 10);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  play_add_test ("/values/borrowed-is-lent-or-copied", test_borrowed);
  play_add_test ("/values/moved-is-never-copied", test_moved_and_stolen);
  g_test_add_func ("/values/stealing-a-borrowed-element-copies",
                   test_stealing_a_borrowed_element_copies);
  play_add_test ("/values/objects-are-checked", test_objects);
  play_add_test ("/values/wrong-type-is-reported", test_wrong_type);
  play_add_test ("/values/stored-and-shown", test_stored_and_shown);
  g_test_add_func ("/cost/hand-overs", test_hand_overs);
  play_add_test ("/cost/no-allocations", test_no_allocations);
  play_add_test ("/buffer/can-push-more-is-exact", test_can_push_more_is_exact);
  g_test_add_func ("/buffer/serves-one-generator", test_buffer_serves_one_generator);
  return g_test_run ();
}
