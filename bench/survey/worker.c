/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The survey's worker for C. Usage: worker inline|async SOURCE BUFFER OPERATOR CONSUMER TYPE */

#include "worker-consumers.h"

static SurveyChain chain;
static const SurveyConsumer *consumer;

static gboolean
serve (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  guint n, n_runs;

  while (survey_begin (&n, &n_runs))
    {
      guint64 checksum = 0;

      while (n_runs-- > 0)
        checksum += consumer->run (chain, n);
      survey_end (checksum);
    }
  return TRUE;
}

static void
note_done (GObject *source, GAsyncResult *result, gpointer is_done)
{
  *(gboolean *) is_done = TRUE;
}

static void
serve_in_task (const char *name)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GcogenScheduler) scheduler =
    g_str_equal (name, "main") ? NULL : gcogen_scheduler_new (name, &error);
  g_autoptr (GcogenTask) task = gcogen_task_spawn (scheduler, GCOGEN_FIBER (serve, NULL, NULL));
  gboolean is_done = FALSE;

  bench_check (error);
  if (g_str_equal (name, "manual"))
    g_signal_emit_by_name (scheduler, "run-all");
  gcogen_task_join_async (task, NULL, note_done, &is_done);
  while (!is_done)
    g_main_context_iteration (NULL, TRUE);
}

int
main (int argc, char **argv)
{
  g_autoptr (GcogenGenerator) sample = NULL;
  gboolean is_inline;

  if (argc != 7)
    bench_fail ("Usage: %s inline|async SOURCE BUFFER OPERATOR CONSUMER TYPE", argv[0]);

  is_inline = g_str_equal (argv[1], "inline");
  survey_set_up (argv[2], argv[3], argv[6]);
  survey_prepare (10);
  chain = survey_choose_operator (argv[4], is_inline);
  sample = chain (10);
  consumer =
    survey_choose_consumer (argv[5], is_inline, gcogen_generator_get_element_type (sample));

  if (consumer->scheduler != NULL)
    serve_in_task (consumer->scheduler);
  else
    serve (NULL, NULL, NULL);
  return 0;
}
