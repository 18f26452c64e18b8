/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A private scheduler that another runs. Each test does on one thread what another could at that
 * moment. */

#include <gcogen/scheduler/gcogen-context-source-private.h>
#include <gcogen/scheduler/gcogen-private-scheduler-private.h>

typedef struct
{
  GSource source;
  GSource *driver;
} Detacher;

static gboolean
stay (gpointer data)
{
  return G_SOURCE_CONTINUE;
}

static void
test_context_outlasts_host (void)
{
  GcogenScheduler *host = gcogen_private_scheduler_new ();
  GcogenScheduler *guest = gcogen_private_scheduler_new ();
  g_autoptr (GSource) witness = g_idle_source_new ();
  gpointer until_freed = witness;

  gcogen_private_scheduler_set_host (guest, host);
  g_source_set_callback (witness, stay, &until_freed, (GDestroyNotify) g_nullify_pointer);
  g_source_attach (witness, gcogen_scheduler_get_context (host));

  g_object_unref (host);
  g_assert_nonnull (until_freed);
  g_object_unref (guest);
  g_assert_null (until_freed);
}

static gboolean
detach_driver (GSource *source, int *timeout)
{
  g_clear_pointer (&((Detacher *) source)->driver, gcogen_context_source_detach);
  *timeout = -1;
  return FALSE;
}

/* GLib warns of a poll that is added to a destroyed source. */
static void
test_detached_while_prepared (void)
{
  static GSourceFuncs funcs = { detach_driver };
  g_autoptr (GMainContext) host = g_main_context_new ();
  g_autoptr (GMainContext) inner = g_main_context_new ();
  g_autoptr (GSource) source = g_source_new (&funcs, sizeof (Detacher));
  Detacher *detacher = (Detacher *) source;

  detacher->driver = gcogen_context_source_attach (inner, host);
  g_source_attach (source, inner);
  g_assert_false (g_main_context_iteration (host, FALSE));
  g_assert_null (detacher->driver);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/private/context-outlasts-its-host", test_context_outlasts_host);
  g_test_add_func ("/private/may-be-detached-while-prepared", test_detached_while_prepared);
  return g_test_run ();
}
