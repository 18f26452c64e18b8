/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A close never waits for something that cannot come. */

#include "support/play.h"
#include "support/specimen.h"
#include "support/stage.h"

static const PlayKind frame = { "frame", .is_frame = TRUE };
static const PlayKind fiber = { "fiber" };
static const PlayKind push = { "push", .is_push = TRUE };
static const PlayKind thread = { "thread", .is_thread = TRUE };

static void
test_pull_that_has_not_begun (const PlayKind *kind)
{
  PlayLog log = { 0 };
  g_autoptr (GcogenGenerator) generator = play_new (kind, G_TYPE_INT, "y1", &log);
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;
  const GValue *value;

  gcogen_generator_next_async (generator, NULL, keep_result, &result);
  g_assert_true (gcogen_generator_close (generator, NULL, NULL));
  g_assert_cmpint (log.n_cleanups, ==, 1);
  wait_for_result (&result);
  gcogen_generator_next_finish (generator, result, &value, &error);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CLOSED);
}

static void
assert_close_would_block (GcogenGenerator *generator)
{
  g_autoptr (GError) error = NULL;

  g_assert_false (gcogen_generator_close (generator, NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);
}

static void
wait_for_cleanup (const PlayLog *log)
{
  while (log->n_cleanups == 0)
    g_main_context_iteration (NULL, TRUE);
}

static gpointer
pull_once (gpointer iter)
{
  int number;

  g_assert_true (gcogen_iter_next_int (iter, &number, NULL));
  return NULL;
}

static void
test_consumer_on_another_thread (void)
{
  PlayLog log = { 0 };
  g_autoptr (GcogenGenerator) generator = play_new (&fiber, G_TYPE_INT, "s5", &log);
  GcogenIter iter;

  g_assert_cmpint (play_next_async (generator, NULL, NULL), ==, 0);
  gcogen_iter_init (&iter, generator);
  g_thread_join (g_thread_new (NULL, pull_once, &iter));
  assert_close_would_block (generator);
  gcogen_iter_clear (&iter);
  wait_for_cleanup (&log);
}

static void
test_unanswered_demand (void)
{
  PlayLog log = { 0 };
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GcogenGenerator) generator = play_new (&push, G_TYPE_INT, "r", &log);

  g_main_context_push_thread_default (context);
  gcogen_generator_next_async (generator, NULL, NULL, NULL);
  while (log.n_starts == 0)
    g_main_context_iteration (context, TRUE);
  assert_close_would_block (generator);
  while (log.n_cleanups == 0)
    g_main_context_iteration (context, TRUE);
  run_what_is_ready ();
  g_main_context_pop_thread_default (context);
}

/* The thread ends first, and only then is the helper, which needs the main loop, told to. */
static void
test_later_stage (void)
{
  const PlayKind kind = { "fiber", .inner = &thread };
  PlayLog log = { 0 };
  g_autoptr (GcogenGenerator) generator = play_new (&kind, G_TYPE_INT, "h d(y1 p)", &log);

  g_assert_cmpint (play_next_async (generator, NULL, NULL), ==, 0);
  assert_close_would_block (generator);
  while (!log.is_cleaned_up)
    g_main_context_iteration (NULL, TRUE);
  g_assert_true (gcogen_generator_close (generator, NULL, NULL));
  g_assert_cmpint (log.n_cleanups, ==, 2);
}

/* Because of the helper, the frame is cleared from the private context of the close. */
static void
test_left_behind_by_a_blocking_close (void)
{
  const PlayKind kind = { "frame", .is_frame = TRUE, .inner = &push };
  PlayLog log = { 0 };
  GcogenGenerator *generator = play_new (&kind, G_TYPE_INT, "h i(y5)", &log);

  g_assert_cmpint (play_next (generator, NULL), ==, 0);
  g_assert_true (gcogen_generator_close (generator, NULL, NULL));
  g_object_unref (generator);
  run_what_is_ready ();
  g_assert_cmpint (log.n_cleanups, ==, 2);
}

/* The frame leaves its iter's close to the thread that it is on, whose context that close is on too. */
static void
test_left_behind_on_a_thread (void)
{
  const PlayKind relay = { "fiber", .inner = &thread };
  const PlayKind delegate = { "frame", .is_frame = TRUE, .inner = &relay };
  const PlayKind kind = { "thread", .is_thread = TRUE, .inner = &delegate };
  PlayLog log = { 0 };
  g_autoptr (GcogenGenerator) generator = play_new (&kind, G_TYPE_INT, "d(i(i(y1 p)))", &log);
  Stage *stage = stage_enter (FALSE, 0, 0);

  g_assert_cmpint (play_next (generator, NULL), ==, 0);
  g_assert_true (gcogen_generator_close (generator, NULL, NULL));
  STAGE_WAIT_UNTIL (stage, g_atomic_int_get (&log.n_cleanups) == 4);
  g_clear_object (&generator);
  STAGE_WAIT_UNTIL (stage, specimen_count_live () == 0);
  stage_leave (stage);
}

/* The fiber's private context first runs the delegate's, and later the other way round. */
static void
test_private_contexts_swap (void)
{
  const PlayKind kind = { "fiber", "ring", 4, .inner = &push };
  PlayLog log = { 0 };
  g_autoptr (GcogenGenerator) generator = play_new (&kind, G_TYPE_INT, "a y4 d(a y1) w0 y1", &log);
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  gsize n_values;
  int number;

  g_assert_nonnull (gcogen_generator_next_batch (generator, 20, &n_values, NULL, NULL));
  gcogen_iter_init (&iter, generator);
  for (int i = (int) n_values; i < 6; i++)
    g_assert_true (gcogen_iter_next_int (&iter, &number, NULL) && number == i);
}

static void
close_when_told (gpointer queue)
{
  gcogen_generator_start_close (g_async_queue_pop (queue));
}

/* After blocking pulls the fiber has no thread of its own, so it unwinds on the one that it waits for. */
static void
test_by_an_inner_thread (void)
{
  const PlayKind kind = { "fiber", .inner = &thread };
  g_autoptr (GAsyncQueue) queue = g_async_queue_new ();
  PlayLog log = { .hook = close_when_told, .hook_data = queue };
  g_autoptr (GcogenGenerator) generator = play_new (&kind, G_TYPE_INT, "i(y1 f x p)", &log);
  Stage *stage = stage_enter (FALSE, 0, 0);

  g_assert_cmpint (play_next (generator, NULL), ==, 0);
  g_async_queue_push (queue, generator);
  STAGE_WAIT_UNTIL (stage, g_atomic_int_get (&log.n_cleanups) == 2);
  stage_leave (stage);
}

static gpointer
pull_first (gpointer generator)
{
  g_assert_cmpint (play_next (generator, NULL), ==, 0);
  return NULL;
}

static void
check_close_after_a_move (const PlayKind *kind, const char *script)
{
  PlayLog log = { 0 };
  g_autoptr (GcogenGenerator) generator = play_new (kind, G_TYPE_INT, script, &log);

  g_thread_join (g_thread_new (NULL, pull_first, generator));
  g_assert_true (gcogen_generator_close (generator, NULL, NULL));
  g_assert_cmpint (g_atomic_int_get (&log.n_cleanups), ==, 2);
}

static void
test_inner_producer_after_a_move (void)
{
  check_close_after_a_move (&frame, "d(y5)");
  check_close_after_a_move (&fiber, "d(y5)");
  check_close_after_a_move (&(PlayKind) { "fiber", .inner = &thread }, "i(y5 p)");
}

typedef struct
{
  PlayLog log;
  GParamSpec *pspec;
  guint n_references;
} Thaw;

static void
count_references (GObject *generator, GParamSpec *pspec, Thaw *thaw)
{
  run_what_is_ready ();
  thaw->n_references = generator->ref_count;
}

static void
notify (gpointer thaw, GObject *generator)
{
  g_signal_connect (generator, "notify", G_CALLBACK (count_references), thaw);
  g_object_notify_by_pspec (generator, ((Thaw *) thaw)->pspec);
}

/* A notification from dispose comes at the very end of the unref. Here the close is over by then, as it
 * could be on another thread, and the generator must still have an owner. */
static void
test_close_ends_inside_the_unref (void)
{
  g_autoptr (GParamSpec) pspec = g_param_spec_pointer ("probe", NULL, NULL, G_PARAM_READABLE);
  Thaw thaw = { .pspec = pspec };
  GcogenGenerator *generator = play_new (&fiber, G_TYPE_INT, "h y1", &thaw.log);
  guint with_one_owner;

  g_assert_cmpint (play_next_async (generator, NULL, NULL), ==, 0);
  g_signal_connect (generator, "notify", G_CALLBACK (count_references), &thaw);
  g_signal_emit_by_name (generator, "notify", pspec);
  with_one_owner = thaw.n_references;

  thaw.n_references = 0;
  g_object_weak_ref (G_OBJECT (generator), notify, &thaw);
  g_object_unref (generator);
  g_assert_cmpint (thaw.log.n_cleanups, ==, 1);
  g_assert_cmpuint (thaw.n_references, >=, with_one_owner);
}

static gboolean
close_again_and_wait (GcogenCoroutine *co, gpointer slot, GError **error)
{
  gboolean ok;

  while (gcogen_yield_int (co, 0))
    ;
  gcogen_generator_start_close (g_steal_pointer ((GcogenGenerator **) slot));
  gcogen_shield_begin (co);
  ok = gcogen_sleep (co, 1, error);
  gcogen_shield_end (co);
  return ok;
}

static void
test_repeated_by_the_cleanup (void)
{
  GcogenGenerator *slot = NULL;
  g_autoptr (GcogenGenerator) generator =
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_FIBER (close_again_and_wait, &slot, NULL));
  g_autoptr (GError) error = NULL;

  slot = generator;
  g_assert_cmpint (play_next (generator, NULL), ==, 0);
  gcogen_generator_close (generator, NULL, &error);
  g_assert_no_error (error);
  g_assert_null (slot);
}

static void
return_true (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  g_task_return_boolean (task, TRUE);
}

static void
call_on_a_thread (GCancellable *cancellable, GAsyncReadyCallback callback, gpointer data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, data);

  g_task_run_in_thread (task, return_true);
}

static gboolean
yield_and_call_in_cleanup (GcogenCoroutine *co, gpointer has_cleaned_up, GError **error)
{
  gcogen_sleep (co, 0, NULL);
  gcogen_yield_int (co, 1);

  gcogen_shield_begin (co);
  call_on_a_thread (GCOGEN_ASYNC (co));
  gcogen_await (co);
  gcogen_shield_end (co);
  *(gboolean *) has_cleaned_up = TRUE;
  return TRUE;
}

static gpointer
pull_on_a_new_context (gpointer generator)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GAsyncResult) result = NULL;

  g_main_context_push_thread_default (context);
  gcogen_generator_next_async (generator, NULL, keep_result, &result);
  while (result == NULL)
    g_main_context_iteration (context, TRUE);
  g_main_context_pop_thread_default (context);
  return NULL;
}

static void
test_cleanup_calls_after_its_context_is_freed (void)
{
  gboolean has_cleaned_up = FALSE;
  g_autoptr (GcogenGenerator) generator = gcogen_generator_new (
    G_TYPE_INT, NULL, GCOGEN_FIBER (yield_and_call_in_cleanup, &has_cleaned_up, NULL));

  g_thread_join (g_thread_new (NULL, pull_on_a_new_context, generator));
  g_assert_true (gcogen_generator_close (generator, NULL, NULL));
  g_assert_true (has_cleaned_up);
}

static gboolean
yield_from_input (GcogenCoroutine *co, gpointer input, GError **error)
{
  const GValue *value;

  return gcogen_generator_next (input, &value, NULL, error) == GCOGEN_STATUS_READY
         && gcogen_yield_int (co, g_value_get_int (value));
}

/* The input's cleanup can go on only on the cleanup thread, once this thread has left. */
static void
test_in_a_cleanup_after_its_context_is_freed (void)
{
  gboolean has_cleaned_up = FALSE;
  g_autoptr (GcogenGenerator) input = gcogen_generator_new (
    G_TYPE_INT, NULL, GCOGEN_FIBER (yield_and_call_in_cleanup, &has_cleaned_up, NULL));
  g_autoptr (GcogenGenerator) generator = gcogen_generator_new (
    G_TYPE_INT, NULL,
    GCOGEN_FIBER (yield_from_input, input, (GDestroyNotify) assert_close_would_block));

  g_thread_join (g_thread_new (NULL, pull_on_a_new_context, generator));
  g_assert_true (gcogen_generator_close (generator, NULL, NULL));
  g_assert_true (gcogen_generator_close (input, NULL, NULL));
  g_assert_true (has_cleaned_up);
}

typedef struct
{
  GcogenGenerator *generator;
  int has_pulled;
  int is_closed;
  GMainContext *context;
} Owner;

static gpointer
pull_and_run_loop (gpointer data)
{
  Owner *owner = data;

  g_main_context_push_thread_default (owner->context);
  g_assert_cmpint (play_next_async (owner->generator, NULL, NULL), ==, 0);
  g_atomic_int_set (&owner->has_pulled, TRUE);
  g_main_context_wakeup (NULL);
  while (!g_atomic_int_get (&owner->is_closed))
    g_main_context_iteration (owner->context, TRUE);
  g_main_context_pop_thread_default (owner->context);
  return NULL;
}

/* Only once the owner thread has begun the cleanup does it show that this needs the caller's loop. */
static void
test_by_way_of_the_owner_thread (void)
{
  PlayLog log = { 0 };
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GcogenGenerator) source = play_new (&fiber, G_TYPE_INT, "y1 p", &log);
  g_autoptr (GcogenGenerator) here =
    gcogen_generator_run_on (source, gcogen_scheduler_get_for_context (NULL), NULL);
  g_autoptr (GcogenGenerator) generator = gcogen_generator_take (here, 5);
  Owner owner = { generator, .context = context };
  GThread *owner_thread = g_thread_new (NULL, pull_and_run_loop, &owner);

  while (!g_atomic_int_get (&owner.has_pulled))
    g_main_context_iteration (NULL, TRUE);
  assert_close_would_block (generator);
  wait_for_cleanup (&log);

  g_atomic_int_set (&owner.is_closed, TRUE);
  g_main_context_wakeup (context);
  g_thread_join (owner_thread);
  g_assert_true (gcogen_generator_close (generator, NULL, NULL));
}

#define N_SLOW_OBJECTS 5000

/* All of them together outlast any time slice. */
static void
count_slow_free (gpointer n_freed, GObject *object)
{
  for (gint64 end = g_get_monotonic_time () + 2; g_get_monotonic_time () < end;)
    ;
  ++*(int *) n_freed;
}

static gboolean
give_slow_objects (GcogenCoroutine *co, gpointer n_freed, GError **error)
{
  g_autofree GObject **objects = g_new (GObject *, 3 * N_SLOW_OBJECTS);

  for (int i = 0; i < 3 * N_SLOW_OBJECTS; i++)
    g_object_weak_ref (objects[i] = g_object_new (G_TYPE_OBJECT, NULL), count_slow_free, n_freed);
  return gcogen_yield_take_span (co, G_TYPE_OBJECT, objects, 3 * N_SLOW_OBJECTS);
}

/* The first pull is a blocking one, so the cleanup runs under a private context. */
static void
test_large_ring_is_freed_in_turns (gconstpointer keeps_ring)
{
  g_autoptr (GcogenBuffer) ring = gcogen_buffer_new ("ring", 3 * N_SLOW_OBJECTS, NULL);
  int n_freed = 0;
  GcogenGenerator *generator =
    gcogen_generator_new (G_TYPE_OBJECT, ring, GCOGEN_FIBER (give_slow_objects, &n_freed, NULL));
  const GValue *value;

  g_assert_cmpint (gcogen_generator_next (generator, &value, NULL, NULL), ==, GCOGEN_STATUS_READY);
  if (keeps_ring == NULL)
    g_clear_object (&ring);
  g_idle_add_once (g_object_unref, generator);
  while (n_freed == 0)
    g_main_context_iteration (NULL, TRUE);
  g_assert_cmpint (n_freed, <, 2 * N_SLOW_OBJECTS);
  if (ring != NULL)
    g_assert_cmpuint (gcogen_buffer_get_size (ring), ==, 0);
  while (n_freed < 3 * N_SLOW_OBJECTS)
    g_main_context_iteration (NULL, TRUE);
}

static gboolean
yield_and_clean_up_slowly (GcogenCoroutine *co, gpointer n_cleanups, GError **error)
{
  while (gcogen_yield_int (co, 1))
    ;
  gcogen_shield_begin (co);
  g_assert_true (gcogen_sleep (co, 20 * G_TIME_SPAN_MILLISECOND, NULL));
  gcogen_shield_end (co);
  ++*(int *) n_cleanups;
  return TRUE;
}

static void
reply_one_element (const GValue *value, GcogenReply *reply, gpointer n_cleanups)
{
  g_autoptr (GcogenGenerator) source = gcogen_generator_new (
    G_TYPE_INT, NULL, GCOGEN_FIBER (yield_and_clean_up_slowly, n_cleanups, NULL));
  g_autoptr (GcogenGenerator) one = gcogen_generator_take (source, 1);

  gcogen_reply_set_object (reply, one);
}

/* The main loop may be another thread's, which would run the chain's wakes during a pull. */
static void
test_input_of_a_blocking_chain (void)
{
  int n_cleanups = 0;
  g_autoptr (GcogenGenerator) range = gcogen_range (0, 3, 1);
  g_autoptr (GcogenGenerator) chain =
    gcogen_generator_flat_map (range, G_TYPE_INT, reply_one_element, &n_cleanups, NULL);
  const GValue *value;

  run_what_is_ready ();
  for (int i = 0; i < 2; i++)
    g_assert_cmpint (gcogen_generator_next (chain, &value, NULL, NULL), ==, GCOGEN_STATUS_READY);
  g_assert_false (g_main_context_pending (NULL));
  g_assert_true (gcogen_generator_close (chain, NULL, NULL));
  g_assert_cmpint (n_cleanups, ==, 2);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  play_add_test ("/close/passes-a-pull-that-has-not-begun", test_pull_that_has_not_begun);
  g_test_add_func ("/close/would-block/behind-another-thread", test_consumer_on_another_thread);
  g_test_add_func ("/close/would-block/behind-an-unanswered-demand", test_unanswered_demand);
  g_test_add_func ("/close/would-block/at-a-later-stage", test_later_stage);
  g_test_add_func ("/close/would-block/by-way-of-the-owner-thread",
                   test_by_way_of_the_owner_thread);
  g_test_add_func ("/close/left-behind-by-a-blocking-one-goes-on",
                   test_left_behind_by_a_blocking_close);
  g_test_add_func ("/close/left-behind-on-a-thread-goes-on", test_left_behind_on_a_thread);
  g_test_add_data_func ("/close/frees-a-large-ring-in-turns/its-own", NULL,
                        test_large_ring_is_freed_in_turns);
  g_test_add_data_func ("/close/frees-a-large-ring-in-turns/a-shared-one", "",
                        test_large_ring_is_freed_in_turns);
  g_test_add_func ("/close/may-come-from-an-inner-thread", test_by_an_inner_thread);
  g_test_add_func ("/blocking/private-contexts-may-swap-roles", test_private_contexts_swap);
  g_test_add_func ("/close/reaches-an-inner-producer-from-another-thread",
                   test_inner_producer_after_a_move);
  g_test_add_func ("/close/may-end-before-the-unref-that-began-it",
                   test_close_ends_inside_the_unref);
  g_test_add_func ("/close/may-be-repeated-by-the-cleanup", test_repeated_by_the_cleanup);
  g_test_add_func ("/close/awaits-a-call-after-its-context-is-freed",
                   test_cleanup_calls_after_its_context_is_freed);
  g_test_add_func ("/close/would-block/in-a-cleanup-after-its-context-is-freed",
                   test_in_a_cleanup_after_its_context_is_freed);
  g_test_add_func ("/close/inside-a-blocking-chain-stays-off-the-main-loop",
                   test_input_of_a_blocking_chain);
  return g_test_run ();
}
