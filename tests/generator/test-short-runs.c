/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The first and the last pull of an iter's own frame, which take a path of their own in a task. */

#include "support/play.h"
#include "support/specimen.h"

typedef struct
{
  int next;
  int end;
  int depth;
} Count;

/* Leaves a part of a window behind at each call and each return. */
static GcogenStep
count_with_calls (GcogenCoroutine *co, gpointer state)
{
  Count *count = state;

  GCOGEN_BEGIN (co);
  while (count->next < (count->depth > 0 ? MIN (count->end, 3 * count->depth) : count->end))
    GCOGEN_YIELD_INT (co, count->next++);
  if (count->next < count->end)
    GCOGEN_CALL (co, GCOGEN_FRAME (count_with_calls,
                                   (&(Count) { count->next, count->end, count->depth + 1 }), NULL));
  GCOGEN_END (co);
}

static void
assert_counts (GcogenBuffer *buffer, int length, int depth)
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  g_autoptr (GError) error = NULL;
  Count count = { 0, length, depth };
  int n_read = 0;
  int value;

  gcogen_iter_start (&iter, G_TYPE_INT, buffer, GCOGEN_FRAME (count_with_calls, &count, NULL));
  while (gcogen_iter_next_int (&iter, &value, &error))
    g_assert_cmpint (value, ==, n_read++);
  g_assert_no_error (error);
  g_assert_cmpint (n_read, ==, length);
  g_assert_false (gcogen_iter_next_int (&iter, &value, &error));
  g_assert_no_error (error);
}

static gboolean
count_each_length (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  g_autoptr (GcogenBuffer) ring = gcogen_buffer_new ("ring", 4, NULL);
  g_autoptr (GcogenBuffer) array = gcogen_buffer_new ("array", 5, NULL);
  GcogenBuffer *buffers[] = { NULL, ring, ring, array };

  for (int length = 0; length < 14; length++)
    for (gsize i = 0; i < 2 * G_N_ELEMENTS (buffers); i++)
      assert_counts (buffers[i / 2], length, (int) (i % 2));
  return TRUE;
}

static void
test_each_length (void)
{
  count_each_length (NULL, NULL, NULL);
  play_run_task (GCOGEN_FIBER (count_each_length, NULL, NULL));
}

static gpointer
count_on_a_thread (gpointer buffer)
{
  assert_counts (buffer, 6, 0);
  return NULL;
}

static gboolean
use_and_drop (GcogenCoroutine *co, gpointer buffer, GError **error)
{
  assert_counts (buffer, 6, 0);
  g_thread_join (g_thread_new ("user", count_on_a_thread, buffer));
  assert_counts (buffer, 6, 0);
  g_object_unref (buffer);
  return TRUE;
}

static void
test_lets_go_of_the_buffer (void)
{
  GcogenBuffer *ring = gcogen_buffer_new ("ring", 4, NULL);

  g_object_add_weak_pointer (G_OBJECT (ring), (gpointer *) &ring);
  play_run_task (GCOGEN_FIBER (use_and_drop, ring, NULL));
  g_assert_null (ring);
}

static gboolean
pull_once_cancelled (GcogenCoroutine *co, gpointer task, GError **error)
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  int value;

  gcogen_task_cancel (*(GcogenTask **) task);
  gcogen_iter_start (&iter, G_TYPE_INT, NULL,
                     GCOGEN_FRAME (count_with_calls, (&(Count) { 0, 3, 0 }), NULL));
  g_assert_false (gcogen_iter_next_int (&iter, &value, error));
  g_assert_error (*error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_clear_pointer ((GcogenTask **) task, gcogen_task_unref);
  return FALSE;
}

static void
test_cancelled_task (void)
{
  GcogenTask *task = gcogen_task_spawn (NULL, GCOGEN_FIBER (pull_once_cancelled, &task, NULL));

  while (task != NULL)
    g_main_context_iteration (NULL, TRUE);
}

static void
cancel_task (gpointer task)
{
  gcogen_task_cancel (*(GcogenTask **) task);
}

static gboolean
pull_until_cancelled (GcogenCoroutine *co, gpointer log, GError **error)
{
  static const PlayKind kind = { "frame", "ring", 4, .is_frame = TRUE };
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  GType type = specimen_get_type (SPECIMEN_N_TYPES - 1);

  play_start (&iter, &kind, type, "t1 x t9", log);
  while (specimen_pull (&iter, gcogen_element_type_get (type), NULL, error) != NULL)
    ;
  return FALSE;
}

/* The cancellation comes after the first step, whose elements are then in a window not yet lent. */
static void
test_cancelled_in_the_first_step (void)
{
  g_autoptr (GcogenTask) task = NULL;
  PlayLog log = { .hook = cancel_task, .hook_data = &task };

  task = gcogen_task_spawn (NULL, GCOGEN_FIBER (pull_until_cancelled, &log, NULL));
  while (!gcogen_task_is_done (task))
    g_main_context_iteration (NULL, TRUE);
  g_assert_cmpint (log.n_yielded, <, 10);
  g_assert_cmpint (log.n_cleanups, ==, 1);
  g_assert_cmpint (specimen_count_live (), ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/short-runs/deliver-each-length", test_each_length);
  g_test_add_func ("/short-runs/let-go-of-the-buffer", test_lets_go_of_the_buffer);
  g_test_add_func ("/short-runs/do-not-begin-in-a-cancelled-task", test_cancelled_task);
  g_test_add_func ("/short-runs/free-what-a-cancelled-task-has-not-seen",
                   test_cancelled_in_the_first_step);
  return g_test_run ();
}
