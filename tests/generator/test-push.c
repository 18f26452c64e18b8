/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "threads.h"

#define N_THREADS 4
#define N_EACH 5000

typedef struct
{
  GcogenPushHandle *handle;
  GcogenGenerator *generator;
  int next;
  int end;
  int n_demands;
  guint n_wanted;
  int n_closes;
  int n_destroys;
  GThread *called_on;
  gboolean defers;
} Feed;

static void
push_int (GcogenPushHandle *handle, int value)
{
  g_autoptr (GError) error = NULL;

  gcogen_push_handle_push (handle, G_TYPE_INT, &value, 1, &error);
  g_assert_no_error (error);
}

static void
answer_now (GcogenPushHandle *handle, guint n_wanted, gpointer user_data)
{
  Feed *feed = user_data;

  feed->n_demands++;
  feed->n_wanted = n_wanted;
  feed->called_on = g_thread_self ();
  for (; n_wanted > 0 && feed->next < feed->end; n_wanted--)
    push_int (handle, feed->next++);
  if (feed->next == feed->end)
    gcogen_push_handle_end (handle);
}

static void
never_answer (GcogenPushHandle *handle, guint n_wanted, gpointer user_data)
{
  ((Feed *) user_data)->n_demands++;
}

static void
return_from_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  g_task_return_boolean (task, TRUE);
}

static void
start_call (GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, callback, user_data);

  g_task_run_in_thread (task, return_from_thread);
}

static void
on_answer (GObject *source, GAsyncResult *result, gpointer user_data)
{
  answer_now (((Feed *) user_data)->handle, 1, user_data);
}

static void
answer_later (GcogenPushHandle *handle, guint n_wanted, gpointer user_data)
{
  start_call (on_answer, user_data);
}

static void
on_cleaned (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Feed *feed = user_data;

  feed->defers = FALSE;
  gcogen_push_handle_release_close (feed->handle);
}

static void
on_close (GcogenPushHandle *handle, gpointer user_data)
{
  Feed *feed = user_data;

  g_assert_false (gcogen_push_handle_is_open (handle));
  feed->n_closes++;
  feed->called_on = g_thread_self ();
  if (!feed->defers)
    return;
  gcogen_push_handle_hold_close (handle);
  start_call (on_cleaned, feed);
}

static void
on_destroy (gpointer user_data)
{
  ((Feed *) user_data)->n_destroys++;
}

/* Only the generator holds the handle. */
static void
start_feed (Feed *feed, GcogenDemandFunc func, guint capacity, int end)
{
  g_autoptr (GcogenBuffer) buffer = new_buffer ("ring", capacity);
  g_autoptr (GcogenPushHandle) handle = gcogen_push_handle_new (G_TYPE_INT, buffer);

  *feed = (Feed) { .handle = handle, .end = end };
  g_object_add_weak_pointer (G_OBJECT (handle), (gpointer *) &feed->handle);
  gcogen_push_handle_set_demand_func (handle, func, feed, on_destroy);
  gcogen_push_handle_set_close_func (handle, on_close, feed, on_destroy);
  feed->generator = gcogen_push_handle_create_generator (handle);
}

static void
expect_released (Feed *feed)
{
  g_assert_cmpint (feed->n_closes, ==, 1);
  g_assert_cmpint (feed->n_destroys, ==, 2);
  g_assert_null (feed->handle);
}

static void
end_feed (Feed *feed)
{
  close_blocking (feed->generator);
  expect_released (feed);
  g_object_unref (feed->generator);
}

static void
test_overfull (gconstpointer name)
{
  g_autoptr (GcogenBuffer) buffer = new_buffer (name, 4);
  g_autoptr (GcogenPushHandle) handle = gcogen_push_handle_new (G_TYPE_INT, buffer);
  g_autoptr (GcogenGenerator) generator = gcogen_push_handle_create_generator (handle);
  g_autoptr (GError) reason = g_error_new_literal (G_IO_ERROR, G_IO_ERROR_INVALID_DATA, "bad");
  g_autoptr (GError) error = NULL;

  for (int i = 0; i < 1000; i++)
    {
      g_assert_cmpint (gcogen_push_handle_can_push_more (handle), ==, i < 4);
      push_int (handle, i);
      if (i >= 10 && i % 10 == 0)
        g_assert_cmpint (next_blocking (generator, NULL), ==, i / 10 - 1);
    }
  gcogen_push_handle_fail (handle, reason);
  gcogen_push_handle_end (handle);

  expect_rest (generator, 99, 1000, &error);
  expect_error (&error, G_IO_ERROR_INVALID_DATA);
  expect_all (generator, 0, 0);
}

static void
test_latest (void)
{
  g_autoptr (GcogenBuffer) buffer = new_buffer ("latest", 3);
  g_autoptr (GcogenPushHandle) handle = gcogen_push_handle_new (G_TYPE_INT, buffer);
  g_autoptr (GcogenGenerator) generator = gcogen_push_handle_create_generator (handle);

  for (int i = 0; i < 100; i++)
    push_int (handle, i);
  g_assert_true (gcogen_push_handle_can_push_more (handle));
  gcogen_push_handle_end (handle);
  expect_all (generator, 97, 100);
}

static void
test_values (void)
{
  g_autoptr (GcogenPushHandle) handle = gcogen_push_handle_new (G_TYPE_INT, NULL);
  g_autoptr (GcogenGenerator) generator = gcogen_push_handle_create_generator (handle);
  g_autoptr (GError) error = NULL;
  GValue values[2] = { G_VALUE_INIT, G_VALUE_INIT };
  char *text = g_strdup ("no number");

  g_value_set_double (g_value_init (&values[0], G_TYPE_DOUBLE), 0);
  g_value_set_int64 (g_value_init (&values[1], G_TYPE_INT64), G_MAXINT64);
  g_assert_false (gcogen_push_handle_push_values (handle, values, 2, &error));
  expect_error (&error, G_IO_ERROR_INVALID_ARGUMENT);
  g_assert_false (gcogen_push_handle_push_take (handle, G_TYPE_STRING, &text, 1, &error));
  expect_error (&error, G_IO_ERROR_INVALID_ARGUMENT);

  g_value_set_int64 (&values[1], 1);
  g_assert_true (gcogen_push_handle_push_values (handle, values, 2, NULL));
  gcogen_push_handle_end (handle);
  g_assert_false (gcogen_push_handle_push_value (handle, values, &error));
  expect_error (&error, G_IO_ERROR_CLOSED);
  expect_all (generator, 0, 2);
}

static void
test_close_frees_elements (void)
{
  g_autoptr (GcogenBuffer) buffer = new_buffer ("ring", 4);
  g_autoptr (GcogenPushHandle) handle = gcogen_push_handle_new (G_TYPE_OBJECT, buffer);
  g_autoptr (GObject) object = g_object_new (G_TYPE_OBJECT, NULL);
  GcogenGenerator *generator = gcogen_push_handle_create_generator (handle);
  GObject *given = g_object_ref (object);
  const GValue *value;

  for (int i = 0; i < 10; i++)
    g_assert_true (gcogen_push_handle_push (handle, G_TYPE_OBJECT, &object, 1, NULL));
  g_assert_cmpuint (object->ref_count, ==, 12);
  g_assert_cmpint (gcogen_generator_next (generator, &value, NULL, NULL), ==, GCOGEN_STATUS_READY);
  g_object_unref (generator);

  g_assert_false (gcogen_push_handle_is_open (handle));
  g_assert_false (gcogen_push_handle_push_take (handle, G_TYPE_OBJECT, &given, 1, NULL));
  g_assert_cmpuint (object->ref_count, ==, 1);
}

static void
test_dropped_handle (void)
{
  GcogenPushHandle *handle = gcogen_push_handle_new (G_TYPE_INT, NULL);
  g_autoptr (GcogenGenerator) generator = gcogen_push_handle_create_generator (handle);
  g_autoptr (GError) error = NULL;

  push_int (handle, 0);
  g_object_unref (handle);
  expect_rest (generator, 0, 1, &error);
  expect_error (&error, G_IO_ERROR_BROKEN_PIPE);
}

static void
test_buffer_in_use (void)
{
  g_autoptr (GcogenBuffer) buffer = new_buffer ("ring", 4);
  g_autoptr (GcogenPushHandle) first = gcogen_push_handle_new (G_TYPE_INT, buffer);
  g_autoptr (GcogenPushHandle) second = gcogen_push_handle_new (G_TYPE_INT, buffer);
  g_autoptr (GcogenGenerator) generator = gcogen_push_handle_create_generator (second);
  g_autoptr (GError) error = NULL;

  g_assert_true (gcogen_push_handle_is_open (first));
  g_assert_false (gcogen_push_handle_is_open (second));
  expect_rest (generator, 0, 0, &error);
  expect_error (&error, G_IO_ERROR_BUSY);
}

static gpointer
push_many (gpointer handle)
{
  static int next_id;
  int id = g_atomic_int_add (&next_id, 1);

  for (int i = 0; i < N_EACH; i++)
    push_int (handle, i * N_THREADS + id);
  return NULL;
}

static void
test_threads (void)
{
  g_autoptr (GcogenPushHandle) handle = gcogen_push_handle_new (G_TYPE_INT, NULL);
  g_autoptr (GcogenGenerator) generator = gcogen_push_handle_create_generator (handle);
  GThread *threads[N_THREADS];
  int counts[N_THREADS] = { 0 };

  for (int i = 0; i < N_THREADS; i++)
    threads[i] = g_thread_new ("push", push_many, handle);
  for (int i = 0; i < N_THREADS * N_EACH; i++)
    {
      int value = (i % 2 == 0 ? next_async : next_blocking) (generator, NULL);

      g_assert_cmpint (value, >=, 0);
      g_assert_cmpint (value / N_THREADS, ==, counts[value % N_THREADS]++);
    }
  for (int i = 0; i < N_THREADS; i++)
    g_thread_join (threads[i]);
}

static void
test_demand_at_once (void)
{
  Feed feed;

  start_feed (&feed, answer_now, 4, 10);
  g_assert_cmpint (feed.n_demands, ==, 0);
  g_assert_cmpint (next_blocking (feed.generator, NULL), ==, 0);
  g_assert_cmpuint (feed.n_wanted, ==, 4);
  g_assert_cmpint (feed.next, ==, 4);
  g_assert_cmpint (next_async (feed.generator, NULL), ==, 1);
  expect_all (feed.generator, 2, 10);
  g_assert_cmpint (feed.n_demands, ==, 3);
  expect_released (&feed);
  end_feed (&feed);
}

static void
note_context (GcogenPushHandle *handle, guint n_wanted, gpointer contexts)
{
  g_hash_table_add (contexts, g_main_context_get_thread_default ());
  push_int (handle, 7);
}

static void
test_no_context_each (void)
{
  g_autoptr (GHashTable) contexts = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) generators = g_ptr_array_new_with_free_func (g_object_unref);

  for (int i = 0; i < 2000; i++)
    {
      g_autoptr (GcogenPushHandle) handle = gcogen_push_handle_new (G_TYPE_INT, NULL);

      gcogen_push_handle_set_demand_func (handle, note_context, contexts, NULL);
      g_ptr_array_add (generators, gcogen_push_handle_create_generator (handle));
      g_assert_cmpint (next_blocking (generators->pdata[i], NULL), ==, 7);
    }
  g_assert_cmpuint (g_hash_table_size (contexts), <=, 8);
  g_ptr_array_foreach (generators, (GFunc) close_blocking, NULL);
}

static gboolean
must_not_run (gpointer data)
{
  g_assert_not_reached ();
}

static void
test_demand_later (void)
{
  guint idle;
  Feed feed;

  start_feed (&feed, answer_later, 4, 20);
  for (int i = 0; i < 10; i++)
    g_assert_cmpint ((i % 2 == 1 ? next_async : next_blocking) (feed.generator, NULL), ==, i);
  idle = g_idle_add (must_not_run, NULL);
  expect_all (feed.generator, 10, 20);
  g_source_remove (idle);
  g_assert_true (feed.called_on == g_thread_self ());
  end_feed (&feed);
}

static gpointer
push_next (gpointer data)
{
  Feed *feed = data;
  int value = g_atomic_int_add (&feed->next, 1);

  g_assert_cmpint (g_atomic_int_get (&feed->n_demands), ==, value + 1);
  push_int (feed->handle, value);
  return NULL;
}

static GThread *answerers[200];

static void
answer_on_a_thread (GcogenPushHandle *handle, guint n_wanted, gpointer user_data)
{
  int index = g_atomic_int_add (&((Feed *) user_data)->n_demands, 1);

  g_assert_cmpint (index, <, G_N_ELEMENTS (answerers));
  answerers[index] = g_thread_new ("answer", push_next, user_data);
}

static void
test_demand_across_threads (void)
{
  Feed feed;

  start_feed (&feed, answer_on_a_thread, 4, 0);
  for (int i = 0; i < (int) G_N_ELEMENTS (answerers); i++)
    g_assert_cmpint ((i % 2 == 0 ? next_async : next_blocking) (feed.generator, NULL), ==, i);
  for (gsize i = 0; i < G_N_ELEMENTS (answerers); i++)
    g_thread_join (answerers[i]);
  end_feed (&feed);
}

static void
answer_with_nothing_first (GcogenPushHandle *handle, guint n_wanted, gpointer user_data)
{
  Feed *feed = user_data;

  if (feed->n_demands++ < 5)
    gcogen_push_handle_push_values (handle, NULL, 0, NULL);
  else
    answer_now (handle, n_wanted, feed);
}

static void
test_empty_answer (void)
{
  Feed feed;

  start_feed (&feed, answer_with_nothing_first, 4, 3);
  g_assert_cmpint (next_async (feed.generator, NULL), ==, 0);
  expect_all (feed.generator, 1, 3);
  end_feed (&feed);
}

static void
test_one_demand_at_a_time (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;
  GAsyncResult *result = NULL;
  Feed feed;

  start_feed (&feed, never_answer, 4, 0);
  gcogen_generator_next_async (feed.generator, cancellable, keep_result, &result);
  run_what_is_ready ();
  g_cancellable_cancel (cancellable);
  finish_next (feed.generator, &result, &error);
  expect_error (&error, G_IO_ERROR_CANCELLED);

  next_blocking (feed.generator, &error);
  expect_error (&error, G_IO_ERROR_WOULD_BLOCK);

  gcogen_generator_next_async (feed.generator, NULL, keep_result, &result);
  run_what_is_ready ();
  g_assert_cmpint (feed.n_demands, ==, 1);
  push_int (feed.handle, 5);
  g_assert_cmpint (finish_next (feed.generator, &result, NULL), ==, 5);
  end_feed (&feed);
}

static void
test_close_while_pending (void)
{
  g_autoptr (GError) error = NULL;
  GAsyncResult *pulled = NULL;
  GAsyncResult *closed = NULL;
  Feed feed;

  start_feed (&feed, never_answer, 4, 0);
  feed.defers = TRUE;
  gcogen_generator_next_async (feed.generator, NULL, keep_result, &pulled);
  run_what_is_ready ();
  gcogen_generator_close_async (feed.generator, NULL, keep_result, &closed);
  finish_next (feed.generator, &pulled, &error);
  expect_error (&error, G_IO_ERROR_CLOSED);
  finish_close (feed.generator, &closed);
  g_assert_false (feed.defers);
  end_feed (&feed);
}

static void
test_deferred_blocking_close (void)
{
  Feed feed;

  start_feed (&feed, answer_now, 4, 100);
  feed.defers = TRUE;
  g_assert_cmpint (next_blocking (feed.generator, NULL), ==, 0);
  end_feed (&feed);
  g_assert_false (feed.defers);
}

static void
test_unref_posts_close (void)
{
  for (int how = 0; how < 5; how++)
    {
      g_autoptr (GCancellable) cancellable = g_cancellable_new ();
      Feed feed;

      start_feed (&feed, answer_now, 4, 100);
      feed.defers = how % 2 == 1;
      if (how > 0)
        g_assert_cmpint ((how == 1 ? next_blocking : next_async) (feed.generator, NULL), ==, 0);

      g_signal_connect (cancellable, "cancelled", G_CALLBACK (unref_when_cancelled),
                        feed.generator);
      if (how == 3)
        unref_on_thread (feed.generator);
      else if (how == 4)
        g_cancellable_cancel (cancellable);
      else
        g_object_unref (feed.generator);
      g_assert_cmpint (feed.n_closes + feed.n_destroys, ==, 0);

      while (feed.handle != NULL)
        g_main_context_iteration (NULL, TRUE);
      expect_released (&feed);
      g_assert_true (feed.called_on == g_thread_self ());
    }
}

static void
pull_from_itself (GcogenPushHandle *handle, guint n_wanted, gpointer user_data)
{
  Feed *feed = user_data;
  g_autoptr (GError) error = NULL;

  next_blocking (feed->generator, &error);
  expect_error (&error, G_IO_ERROR_PENDING);
  push_int (handle, 0);
  gcogen_generator_start_close (feed->generator);
}

static void
test_reentry (void)
{
  g_autoptr (GError) error = NULL;
  Feed feed;

  start_feed (&feed, pull_from_itself, 4, 0);
  next_blocking (feed.generator, &error);
  expect_error (&error, G_IO_ERROR_CLOSED);
  end_feed (&feed);
}

static void
check_stack (GcogenPushHandle *handle, guint n_wanted, gpointer top)
{
  g_assert_cmpuint ((guintptr) top - (guintptr) __builtin_frame_address (0), <, 65536);
  push_int (handle, 0);
  gcogen_push_handle_end (handle);
}

static gboolean
consume_in_fiber (GcogenCoroutine *co, gpointer generator, GError **error)
{
  expect_all (generator, 0, 1);
  return TRUE;
}

static void
test_own_stack (void)
{
  g_autoptr (GcogenPushHandle) handle = gcogen_push_handle_new (G_TYPE_INT, NULL);
  g_autoptr (GcogenGenerator) generator = NULL;
  g_autoptr (GcogenTask) task = NULL;

  gcogen_push_handle_set_demand_func (handle, check_stack, __builtin_frame_address (0), NULL);
  generator = gcogen_push_handle_create_generator (handle);
  task = gcogen_task_spawn (NULL, GCOGEN_FIBER (consume_in_fiber, generator, NULL));
  while (!gcogen_task_is_done (task))
    g_main_context_iteration (NULL, TRUE);
}

static gpointer
push_while_open (gpointer handle)
{
  for (int i = 0; gcogen_push_handle_is_open (handle);)
    if (gcogen_push_handle_can_push_more (handle))
      i += gcogen_push_handle_push (handle, G_TYPE_INT, &i, 1, NULL);
    else
      g_thread_yield ();
  return NULL;
}

static void
test_cancel_race (void)
{
  g_autoptr (GcogenBuffer) buffer = new_buffer ("ring", 16);
  g_autoptr (GcogenPushHandle) handle = gcogen_push_handle_new (G_TYPE_INT, buffer);
  g_autoptr (GcogenGenerator) generator = gcogen_push_handle_create_generator (handle);
  GThread *thread = g_thread_new ("push", push_while_open, handle);

  race_with_cancellation (generator, 5000);
  close_blocking (generator);
  g_thread_join (thread);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_data_func ("/push/loses-nothing-when-full/ring", "ring", test_overfull);
  g_test_add_data_func ("/push/loses-nothing-when-full/array", "array", test_overfull);
  g_test_add_data_func ("/push/loses-nothing-when-full/budget", "budget", test_overfull);
  g_test_add_func ("/push/latest-keeps-the-newest", test_latest);
  g_test_add_func ("/push/converts-all-or-none", test_values);
  g_test_add_func ("/push/close-frees-each-element", test_close_frees_elements);
  g_test_add_func ("/push/dropped-handle-fails-the-generator", test_dropped_handle);
  g_test_add_func ("/push/buffer-in-use", test_buffer_in_use);
  g_test_add_func ("/push/from-many-threads", test_threads);
  g_test_add_func ("/push/cancellation-loses-nothing", test_cancel_race);
  g_test_add_func ("/push/demand/answered-at-once", test_demand_at_once);
  g_test_add_func ("/push/demand/makes-no-context-each", test_no_context_each);
  g_test_add_func ("/push/demand/answered-later", test_demand_later);
  g_test_add_func ("/push/demand/answered-by-a-thread", test_demand_across_threads);
  g_test_add_func ("/push/demand/answered-with-nothing", test_empty_answer);
  g_test_add_func ("/push/demand/one-at-a-time", test_one_demand_at_a_time);
  g_test_add_func ("/push/demand/pulls-and-closes-itself", test_reentry);
  g_test_add_func ("/push/demand/runs-on-the-threads-stack", test_own_stack);
  g_test_add_func ("/push/close/while-a-pull-is-pending", test_close_while_pending);
  g_test_add_func ("/push/close/blocking-waits-for-cleanup", test_deferred_blocking_close);
  g_test_add_func ("/push/close/is-posted-from-an-unref", test_unref_posts_close);
  return g_test_run ();
}
