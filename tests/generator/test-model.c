/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Random producers meet random consumers, and must agree with a plain count.
 *
 * GCOGEN_TEST_SEED is the first seed, and GCOGEN_TEST_SEQUENCES how many to try. */

#include "support/play.h"

#include <signal.h>
#include <stdlib.h>

typedef struct
{
  GRand *random;
  GcogenScheduler *scheduler;
  GcogenGenerator *generator;
  GCancellable *cancellable;
  gboolean is_pulling;

  /* The reference. */
  int n_elements;
  gboolean will_fail;
  int n_seen;
  gboolean is_over;
  gboolean is_closed;
} Model;

static char description[4096];

static int
pick (Model *model, int n)
{
  return g_rand_int_range (model->random, 0, n);
}

static void
write_script (Model *model, GString *script, int depth)
{
  static const int counts[] = { 0, 1, 1, 2, 3, 4, 5, 16, 17, 40 };

  for (int n = pick (model, 6); n > 0 && !model->will_fail; n--)
    {
      char command = "yyttssvffwwdde"[pick (model, depth < 3 ? 14 : 11)];
      int count =
        strchr ("ytsv", command) != NULL ? counts[pick (model, G_N_ELEMENTS (counts))] : 0;

      model->n_elements += count;
      model->will_fail = command == 'e';
      g_string_append_printf (script, command == 'd' ? "%c(" : "%c%d ", command, count);
      if (command == 'd')
        {
          write_script (model, script, depth + 1);
          g_string_append (script, ") ");
        }
    }
}

static void
see_element (Model *model, int number)
{
  g_assert_false (model->is_over);
  g_assert_cmpint (number, ==, model->n_seen);
  g_assert_cmpint (model->n_seen++, <, model->n_elements);
}

/* Takes @error. */
static void
see_no_element (Model *model, GError *error, gboolean is_blocking)
{
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_assert_true (g_cancellable_is_cancelled (model->cancellable));
  else if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CLOSED))
    g_assert_true (model->is_closed);
  else if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
    g_assert_true (is_blocking);
  else if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_PENDING))
    g_assert_true (is_blocking && model->is_pulling);
  else
    {
      g_assert_cmpint (model->n_seen, ==, model->n_elements);
      if (model->will_fail && !model->is_over)
        g_assert_error (error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE);
      else
        g_assert_no_error (error);
      model->is_over = TRUE;
    }
  g_clear_error (&error);
}

static void
on_batch (GObject *source, GAsyncResult *result, gpointer data)
{
  Model *model = data;
  GError *error = NULL;
  gsize n_values;
  const GValue *values =
    gcogen_generator_next_batch_finish (GCOGEN_GENERATOR (source), result, &n_values, &error);

  for (gsize i = 0; i < n_values; i++)
    see_element (model, play_value_to_int (&values[i]));
  if (n_values == 0)
    see_no_element (model, error, FALSE);
  model->is_pulling = FALSE;
}

static void
iterate (Model *model, GcogenGenerator *generator, int n_pulls, gboolean is_blocking)
{
  gboolean is_int = gcogen_generator_get_element_type (generator) == G_TYPE_INT;
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  GError *error = NULL;
  const char *text;
  int number;

  gcogen_iter_init (&iter, generator);
  gcogen_iter_set_cancellable (&iter, model->cancellable);
  for (; n_pulls > 0; n_pulls--)
    if (is_int ? gcogen_iter_next_int (&iter, &number, &error)
               : gcogen_iter_next_string (&iter, &text, &error))
      see_element (model, is_int ? number : (int) strtol (text, NULL, 10));
    else
      {
        see_no_element (model, error, is_blocking);
        break;
      }
}

static gboolean
iterate_in_task (GcogenCoroutine *co, gpointer data, GError **error)
{
  Model *model = data;

  if (model->generator != NULL)
    iterate (model, model->generator, 1 + pick (model, 40), FALSE);
  model->is_pulling = FALSE;
  return TRUE;
}

static void
start_pull (gpointer data)
{
  Model *model = data;

  g_cancellable_reset (model->cancellable);
  model->is_pulling = TRUE;
  if (pick (model, 2))
    gcogen_generator_next_batch_async (model->generator, 1 + pick (model, 20), model->cancellable,
                                       on_batch, model);
  else
    gcogen_task_unref (gcogen_task_spawn (NULL, GCOGEN_FIBER (iterate_in_task, model, NULL)));
}

static void
step (Model *model, const char *how)
{
  gboolean has_run;

  g_signal_emit_by_name (model->scheduler, how, &has_run);
}

static void
act (Model *model)
{
  int choice = pick (model, 40);

  if (choice < 14 && !model->is_pulling)
    gcogen_scheduler_run_slice (model->scheduler, 0, start_pull, model);
  else if (choice < 32)
    step (model, "step");
  else if (choice < 35)
    g_cancellable_cancel (model->cancellable);
  else if (choice < 39 && !model->is_pulling)
    {
      g_cancellable_reset (model->cancellable);
      iterate (model, model->generator, 1 + pick (model, 20), TRUE);
    }
  else if (choice == 39 && pick (model, 3) == 0)
    {
      model->is_closed = TRUE;
      gcogen_generator_start_close (model->generator);
    }
}

static void
pull_to_the_end (Model *model)
{
  while (model->is_pulling || !(model->is_over || model->is_closed))
    if (model->is_pulling)
      step (model, "wait");
    else
      gcogen_scheduler_run_slice (model->scheduler, 0, start_pull, model);
}

static gboolean
is_cleaned_up (PlayLog *log)
{
  int n_cleanups = g_atomic_int_get (&log->n_cleanups);

  return n_cleanups == g_atomic_int_get (&log->n_made);
}

static void
run_sequence (guint32 seed, GcogenScheduler *scheduler)
{
  static const char *const buffers[] = { NULL, NULL, "ring", "ring", "array", "budget" };
  static const guint capacities[] = { 1, 2, 3, 16, 0 };
  static const double chances[] = { 0, 0.1, 0.5, 1 };
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GString) script = g_string_new (NULL);
  Model model = { random, scheduler, NULL, cancellable };
  int producer = pick (&model, 21);
  GType type = pick (&model, 2) ? G_TYPE_INT : G_TYPE_STRING;
  PlayKind kind = { producer < 10 ? "frame" : producer < 20 ? "fiber" : "thread", producer < 10 };
  PlayLog log = { 0 };

  kind.buffer = buffers[pick (&model, G_N_ELEMENTS (buffers))];
  kind.capacity = capacities[pick (&model, G_N_ELEMENTS (capacities))];
  kind.is_thread = producer == 20;
  write_script (&model, script, 0);
  g_snprintf (description, sizeof description, "seed %u: %s of %s, buffer %s of %u: %s\n", seed,
              kind.name, g_type_name (type), kind.buffer != NULL ? kind.buffer : "none",
              kind.capacity, script->str);

  g_object_set (scheduler, "seed", seed, "preempt-probability",
                chances[pick (&model, G_N_ELEMENTS (chances))], NULL);
  model.generator = play_new (&kind, type, script->str, &log);
  for (int n = pick (&model, 60); n > 0; n--)
    act (&model);
  if (pick (&model, 2))
    pull_to_the_end (&model);

  g_clear_object (&model.generator);
  while (model.is_pulling)
    step (&model, "wait");
  while (!is_cleaned_up (&log))
    {
      g_signal_emit_by_name (scheduler, "run-until-idle");
      play_run_until_idle ();
      g_thread_yield ();
    }
  g_assert_cmpint (g_atomic_int_get (&log.n_starts), <=, g_atomic_int_get (&log.n_made));
}

static void
print_description (int number)
{
  if (write (STDERR_FILENO, description, strlen (description)) >= 0)
    (void) signal (number, SIG_DFL);
  (void) raise (number);
}

static guint32
get_setting (const char *name, guint32 fallback)
{
  return g_getenv (name) != NULL ? strtoul (g_getenv (name), NULL, 10) : fallback;
}

static void
test_model (void)
{
  g_autoptr (GcogenScheduler) manual = gcogen_scheduler_new ("manual", NULL);
  guint32 first = get_setting ("GCOGEN_TEST_SEED", 1);

  /* A failed assertion and a timeout both say which sequence it was. */
  (void) signal (SIGABRT, print_description);
  (void) signal (SIGTERM, print_description);
  for (guint32 i = 0; i < get_setting ("GCOGEN_TEST_SEQUENCES", 3000); i++)
    run_sequence (first + i, manual);
  g_signal_emit_by_name (manual, "run-until-idle");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/model/agrees-with-a-plain-count", test_model);
  return g_test_run ();
}
