/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What a source leaves on the private scheduler of a blocking pull never runs beside its virtuals,
 * and a fiber there stays on its thread. */

#include "threads.h"

typedef struct
{
  GcogenBaseGenerator parent_instance;
  gboolean uses_a_source; /* for its callback, as GIO does; otherwise it posts work */
  Gate in_callback;
  Gate may_return;
  Gate closed;
} Source;

static void
hold_on (gpointer data)
{
  Source *self = data;

  gate_raise (&self->in_callback);
  gate_wait (&self->may_return, 1);
}

static gboolean
hold_on_once (gpointer self)
{
  hold_on (self);
  return G_SOURCE_REMOVE;
}

static GcogenStatus
source_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  Source *self = (Source *) generator;
  GcogenScheduler *scheduler = gcogen_waiter_get_scheduler (waiter);
  g_autoptr (GSource) idle = g_idle_source_new ();

  g_source_set_callback (idle, hold_on_once, self, NULL);
  if (self->uses_a_source)
    g_source_attach (idle, gcogen_scheduler_get_context (scheduler));
  else
    gcogen_scheduler_post_func (scheduler, hold_on, self, NULL, NULL);
  return GCOGEN_STATUS_PENDING;
}

static gboolean
source_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  gate_raise (&((Source *) generator)->closed);
  return TRUE;
}

GCOGEN_DEFINE_GENERATOR_TYPE (Source, source, source_pull, source_close)

static gpointer
pull_until_closed (gpointer generator)
{
  GError *error = NULL;

  g_assert_cmpint (next_blocking (generator, &error), ==, -1);
  expect_error (&error, G_IO_ERROR_CLOSED);
  return NULL;
}

static void
test_close_waits (gconstpointer uses_a_source)
{
  Source *self = gcogen_base_generator_new (source_get_type (), G_TYPE_INT);
  g_autoptr (GcogenGenerator) generator = GCOGEN_GENERATOR (self);
  GThread *thread;

  self->uses_a_source = uses_a_source != NULL;
  thread = g_thread_new ("pull", pull_until_closed, generator);
  gate_wait (&self->in_callback, 1);

  gcogen_generator_start_close (generator);
  g_assert_cmpint (gate_get (&self->closed), ==, 0);

  gate_raise (&self->may_return);
  close_blocking (generator);
  g_assert_cmpint (gate_get (&self->closed), ==, 1);
  g_thread_join (thread);
}

static gboolean
wait_to_be_cancelled (GcogenCoroutine *co, gpointer data, GError **error)
{
  return gcogen_sleep (co, G_TIME_SPAN_DAY, error);
}

static GcogenStep
spawn_a_fiber (GcogenCoroutine *co, gpointer state)
{
  GCOGEN_BEGIN (co);
  gcogen_task_unref (
    gcogen_task_spawn_child (co, NULL, GCOGEN_FIBER (wait_to_be_cancelled, NULL, NULL)));
  GCOGEN_AWAIT (co, gcogen_sleep (co, 0, NULL));
  GCOGEN_YIELD_INT (co, 0);
  GCOGEN_YIELD_INT (co, 1);
  GCOGEN_END (co);
}

static gpointer
pull_and_be_refused (gpointer generator)
{
  GError *error = NULL;

  g_assert_cmpint (next_blocking (generator, &error), ==, -1);
  expect_error (&error, G_IO_ERROR_WOULD_BLOCK);
  return NULL;
}

static void
test_fiber_of_a_frame (void)
{
  int state = 0;
  g_autoptr (GcogenGenerator) generator =
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_FRAME (spawn_a_fiber, &state, NULL));

  g_assert_cmpint (next_blocking (generator, NULL), ==, 0);
  g_thread_join (g_thread_new ("pull", pull_and_be_refused, generator));
  expect_all (generator, 1, 2);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/callbacks/hold-off-a-close/work", NULL, test_close_waits);
  g_test_add_data_func ("/callbacks/hold-off-a-close/a-source", "", test_close_waits);
  g_test_add_func ("/callbacks/fiber-of-a-frame-stays-on-its-thread", test_fiber_of_a_frame);
  return g_test_run ();
}
