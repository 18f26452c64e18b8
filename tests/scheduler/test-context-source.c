/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A context that another runs. */

#include <gcogen/scheduler/gcogen-context-guard-private.h>
#include <gcogen/scheduler/gcogen-context-source-private.h>

typedef struct
{
  GSource source;
  GSource *driver;
} Detacher;

typedef struct
{
  GMainContext *context;
  int has_begun;
  int is_over;
} Freeing;

static gpointer
free_context (gpointer data)
{
  Freeing *freeing = data;

  g_atomic_int_set (&freeing->has_begun, TRUE);
  g_main_context_unref (freeing->context);
  g_atomic_int_set (&freeing->is_over, TRUE);
  return NULL;
}

/* The lock stands for a detach that is under way. */
static void
test_host_waits_for_a_detach (void)
{
  g_autoptr (GMainContext) inner = g_main_context_new ();
  Freeing freeing = { g_main_context_new () };
  GSource *driver = gcogen_context_source_attach (inner, freeing.context, TRUE);
  GRecMutexLocker *locker = gcogen_context_guard_lock ();
  GThread *thread = g_thread_new ("free", free_context, &freeing);

  for (int n_turns = 0; n_turns < 100; n_turns += g_atomic_int_get (&freeing.has_begun))
    g_thread_yield ();
  g_assert_false (g_atomic_int_get (&freeing.is_over));

  g_rec_mutex_locker_free (locker);
  g_thread_join (thread);
  gcogen_context_source_detach (driver);
}

static gboolean
detach_driver (GSource *source, int *timeout)
{
  g_clear_pointer (&((Detacher *) source)->driver, gcogen_context_source_detach);
  *timeout = -1;
  return FALSE;
}

/* The detach stands for another thread's. GLib warns of a poll that is added to a destroyed source. */
static void
test_detached_while_prepared (void)
{
  static GSourceFuncs funcs = { detach_driver };
  g_autoptr (GMainContext) host = g_main_context_new ();
  g_autoptr (GMainContext) inner = g_main_context_new ();
  g_autoptr (GSource) source = g_source_new (&funcs, sizeof (Detacher));
  Detacher *detacher = (Detacher *) source;

  detacher->driver = gcogen_context_source_attach (inner, host, TRUE);
  g_source_attach (source, inner);
  g_assert_false (g_main_context_iteration (host, FALSE));
  g_assert_null (detacher->driver);
}

static gboolean
count_call (gpointer n_calls)
{
  ++*(int *) n_calls;
  return G_SOURCE_REMOVE;
}

static void
test_two_come_to_rest (void)
{
  GMainContext *contexts[2];
  GSource *drivers[2];
  int n_calls = 0;

  for (int i = 0; i < 2; i++)
    contexts[i] = g_main_context_new_with_flags (G_MAIN_CONTEXT_FLAGS_OWNERLESS_POLLING);
  for (int i = 0; i < 2; i++)
    drivers[i] = gcogen_context_source_attach (contexts[i], contexts[1 - i], TRUE);

  for (int i = 0; i < 4; i++)
    {
      g_autoptr (GSource) idle = g_idle_source_new ();

      g_source_set_callback (idle, count_call, &n_calls, NULL);
      g_source_attach (idle, contexts[1 - i % 2]);
      for (int n_turns = 0; g_main_context_iteration (contexts[i % 2], FALSE); n_turns++)
        g_assert_cmpint (n_turns, <, 10);
      g_assert_cmpint (n_calls, ==, i + 1);
    }

  for (int i = 0; i < 2; i++)
    gcogen_context_source_detach (drivers[i]);
  for (int i = 0; i < 2; i++)
    g_main_context_unref (contexts[i]);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/context-source/host-waits-for-a-detach", test_host_waits_for_a_detach);
  g_test_add_func ("/context-source/may-be-detached-while-prepared", test_detached_while_prepared);
  g_test_add_func ("/context-source/two-that-run-each-other-come-to-rest", test_two_come_to_rest);
  return g_test_run ();
}
