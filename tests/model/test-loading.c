/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "lists.h"

static void
test_everything (void)
{
  static const char *const buffers[] = { NULL, "ring", "array" };
  static const int counts[] = { 0, 1, 1023, 1024, 1025, 20000 };

  for (gsize i = 0; i < G_N_ELEMENTS (buffers) * G_N_ELEMENTS (counts) * 2; i++)
    {
      const char *name = buffers[i / 2 % G_N_ELEMENTS (buffers)];
      Ints ints = { .count = counts[i / 2 / G_N_ELEMENTS (buffers)], .fails = i % 2 != 0 };
      g_autoptr (GcogenBuffer) buffer = name != NULL ? gcogen_buffer_new (name, 100, NULL) : NULL;
      g_autoptr (GcogenGenerator) generator = new_ints (&ints, buffer);
      g_autoptr (GcogenListModel) model = gcogen_list_model_new (generator);
      Mirror mirror;

      watch (model, &mirror);
      g_assert_true (gcogen_list_model_get_loading (model));
      g_assert_cmpint (ints.n_yielded, ==, 0);
      run_until_done (model);

      assert_ints (model, &mirror, 0, ints.count);
      g_assert_false (gcogen_list_model_get_loading (model));
      g_assert_cmpuint (mirror.n_batches, <=, 20 + ints.count / 10);
      g_assert_cmpint (ints.n_cleanups, ==, 1);
      if (ints.fails)
        g_assert_error (gcogen_list_model_get_error (model), G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE);
      else
        g_assert_no_error (gcogen_list_model_get_error (model));
    }
}

static void
test_slow_source (void)
{
  Ints ints = { .count = 5, .waits = TRUE };
  g_autoptr (GcogenBuffer) buffer = gcogen_buffer_new ("ring", 100, NULL);
  g_autoptr (GcogenGenerator) generator = new_ints (&ints, buffer);
  g_autoptr (GcogenListModel) model = gcogen_list_model_new (generator);
  Mirror mirror;

  watch (model, &mirror);
  run_until_idle ();
  assert_ints (model, &mirror, 0, 5);
  g_assert_true (gcogen_list_model_get_loading (model));

  gcogen_generator_start_close (generator);
  run_until_done (model);
  run_until_idle ();
  assert_ints (model, &mirror, 0, 5);
  g_assert_error (gcogen_list_model_get_error (model), G_IO_ERROR, G_IO_ERROR_CLOSED);
  g_assert_cmpint (ints.n_cleanups, ==, 1);
}

static void
test_thread (void)
{
  Ints endless = { .count = ENDLESS };
  Ints ints = { .count = 50000, .fails = TRUE };
  g_autoptr (GcogenGenerator) first =
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_THREAD (produce_ints, &endless, clean_up_ints));
  g_autoptr (GcogenGenerator) second =
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_THREAD (produce_ints, &ints, NULL));
  g_autoptr (GcogenListModel) model = gcogen_list_model_new (first);
  Mirror mirror;

  watch (model, &mirror);
  while (count_items (model) < 5000)
    g_main_context_iteration (NULL, TRUE);
  gcogen_list_model_set_generator (model, second);
  run_until_done (model);
  assert_ints (model, &mirror, 0, 50000);
  g_assert_error (gcogen_list_model_get_error (model), G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE);

  g_assert_true (gcogen_generator_close (first, NULL, NULL));
  g_assert_cmpint (endless.n_cleanups, ==, 1);
}

static void
work_on_rows (GListModel *list, guint position, guint n_removed, guint n_added, guint *largest)
{
  gint64 end = g_get_monotonic_time () + n_added * G_TIME_SPAN_MILLISECOND / 2;

  *largest = MAX (*largest, n_added);
  while (g_get_monotonic_time () < end)
    continue;
}

/* About 4 rows fit. The bound leaves room for a busy machine, and unpaced batches exceed it. */
static void
test_slow_handler (void)
{
  g_autoptr (GcogenGenerator) generator = gcogen_range (0, 400, 1);
  g_autoptr (GcogenListModel) model = gcogen_list_model_new (generator);
  guint largest = 0;

  g_signal_connect (model, "items-changed", G_CALLBACK (work_on_rows), &largest);
  run_until_done (model);
  g_assert_cmpuint (count_items (model), ==, 400);
  g_assert_cmpuint (largest, <, 128);
}

static void
test_pages (void)
{
  Ints ints = { .count = ENDLESS };
  g_autoptr (GcogenListModel) model = g_object_new (GCOGEN_TYPE_LIST_MODEL, "page-size", 100, NULL);
  Mirror mirror;
  guint n_signals;

  watch (model, &mirror);
  set_ints (model, &ints);
  run_until_idle ();
  g_assert_cmpint (ints.n_yielded, ==, 100);
  g_assert_false (gcogen_list_model_get_loading (model));
  g_assert_false (gcogen_list_model_get_done (model));

  g_assert_cmpint (get_int (model, 48), ==, 48);
  run_until_idle ();
  g_assert_cmpuint (count_items (model), ==, 100);

  n_signals = mirror.n_signals;
  for (guint i = 50; i < 100; i++)
    g_assert_cmpint (get_int (model, i), ==, i);
  g_assert_cmpuint (mirror.n_signals, ==, n_signals);
  run_until_idle ();
  g_assert_cmpuint (count_items (model), ==, 200);

  gcogen_list_model_load_more (model);
  gcogen_list_model_load_more (model);
  g_assert_true (gcogen_list_model_get_loading (model));
  run_until_idle ();
  assert_ints (model, &mirror, 0, 300);
  g_assert_cmpint (ints.n_yielded, ==, 300);

  g_clear_object (&model);
  run_until_idle ();
  g_assert_cmpint (ints.n_cleanups, ==, 1);
}

static void
test_pages_to_the_end (void)
{
  for (guint page_size = 1; page_size <= 12; page_size++)
    {
      Ints ints = { .count = 10 };
      g_autoptr (GcogenBuffer) buffer = gcogen_buffer_new ("ring", 4, NULL);
      g_autoptr (GcogenGenerator) generator = new_ints (&ints, buffer);
      g_autoptr (GcogenListModel) model = gcogen_list_model_new (generator);

      gcogen_list_model_set_page_size (model, page_size);
      run_until_idle ();
      g_assert_cmpuint (count_items (model), ==, MIN (page_size, 10));
      for (guint i = 0; i < 10; i++)
        {
          g_assert_cmpint (get_int (model, i), ==, i);
          run_until_idle ();
        }
      g_assert_true (gcogen_list_model_get_done (model));
    }
}

static void
test_page_size_changes (void)
{
  Ints ints = { .count = 1000 };
  g_autoptr (GcogenListModel) model = g_object_new (GCOGEN_TYPE_LIST_MODEL, "page-size", 10, NULL);
  Mirror mirror;

  watch (model, &mirror);
  set_ints (model, &ints);
  run_until_idle ();
  gcogen_list_model_set_page_size (model, 30);
  run_until_idle ();
  g_assert_cmpuint (count_items (model), ==, 30);
  gcogen_list_model_set_page_size (model, 0);
  run_until_idle ();
  assert_ints (model, &mirror, 0, 1000);
}

static void
test_restart (void)
{
  Ints failing = { .count = 3000, .fails = TRUE };
  Ints waiting = { .first = 10, .count = 2, .waits = TRUE };
  Ints last = { .first = 20, .count = 3 };
  g_autoptr (GcogenGenerator) generator = new_ints (&waiting, NULL);
  g_autoptr (GcogenListModel) model = gcogen_list_model_new (NULL);
  Mirror mirror;

  watch (model, &mirror);
  g_assert_false (gcogen_list_model_get_loading (model));
  set_ints (model, &failing);
  run_until_done (model);

  g_object_set (model, "generator", generator, NULL);
  assert_ints (model, &mirror, 0, 0);
  g_assert_no_error (gcogen_list_model_get_error (model));
  g_assert_false (gcogen_list_model_get_done (model));
  run_until_idle ();
  gcogen_list_model_set_generator (model, generator);
  assert_ints (model, &mirror, 10, 2);

  /* This closes the generator although it has another reference. */
  set_ints (model, &last);
  run_until_idle ();
  g_assert_cmpint (waiting.n_cleanups, ==, 1);
  assert_ints (model, &mirror, 20, 3);

  gcogen_list_model_set_generator (model, NULL);
  assert_ints (model, &mirror, 0, 0);
  g_assert_false (gcogen_list_model_get_done (model));
  run_until_idle ();
}

static void
test_second_model (void)
{
  Ints ints = { .count = 5, .waits = TRUE };
  g_autoptr (GcogenGenerator) generator = new_ints (&ints, NULL);
  g_autoptr (GcogenListModel) first = gcogen_list_model_new (generator);
  g_autoptr (GcogenListModel) second = NULL;

  run_until_idle ();
  second = gcogen_list_model_new (generator);
  run_until_done (second);
  g_assert_error (gcogen_list_model_get_error (second), G_IO_ERROR, G_IO_ERROR_PENDING);
  g_clear_object (&second);
  run_until_idle ();
  g_assert_true (gcogen_list_model_get_loading (first));

  g_clear_object (&first);
  run_until_idle ();
  g_assert_cmpint (ints.n_cleanups, ==, 1);
}

static gboolean
count_turn (gpointer data)
{
  ++*(guint *) data;
  return G_SOURCE_CONTINUE;
}

static void
test_priority (void)
{
  Ints ints = { .count = ENDLESS };
  g_autoptr (GcogenListModel) model = gcogen_list_model_new (NULL);
  guint n_turns = 0;
  guint redraws = g_idle_add_full (G_PRIORITY_HIGH_IDLE + 20, count_turn, &n_turns, NULL);

  set_ints (model, &ints);
  while (n_turns < 10)
    g_main_context_iteration (NULL, TRUE);
  g_assert_cmpuint (count_items (model), ==, 0);

  /* At the same priority, an endless load takes turns with the other source. */
  gcogen_list_model_set_io_priority (model, G_PRIORITY_HIGH_IDLE + 20);
  while (n_turns < 20)
    g_main_context_iteration (NULL, TRUE);
  g_assert_cmpuint (count_items (model), >, 0);

  g_source_remove (redraws);
  g_clear_object (&model);
  run_until_idle ();
}

static gpointer
load_on_own_context (gpointer data)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  Ints ints = { .count = 5000 };
  GcogenListModel *model;
  Mirror mirror;

  g_main_context_push_thread_default (context);
  model = gcogen_list_model_new (NULL);
  watch (model, &mirror);
  set_ints (model, &ints);
  run_until_done (model);
  assert_ints (model, &mirror, 0, 5000);
  g_object_unref (model);
  run_until_idle ();
  g_main_context_pop_thread_default (context);
  return NULL;
}

static void
test_own_context (void)
{
  GThread *thread = g_thread_new ("model", load_on_own_context, NULL);

  load_on_own_context (NULL);
  g_thread_join (thread);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/loading/gives-everything-and-then-the-error", test_everything);
  g_test_add_func ("/loading/shows-what-a-slow-source-has-given", test_slow_source);
  g_test_add_func ("/loading/replaces-one-thread-with-another", test_thread);
  g_test_add_func ("/loading/gives-a-slow-handler-small-batches", test_slow_handler);
  g_test_add_func ("/loading/pages-on-demand", test_pages);
  g_test_add_func ("/loading/pages-reach-the-end", test_pages_to_the_end);
  g_test_add_func ("/loading/page-size-may-change", test_page_size_changes);
  g_test_add_func ("/loading/restarts-with-a-new-generator", test_restart);
  g_test_add_func ("/loading/second-model-leaves-the-first-alone", test_second_model);
  g_test_add_func ("/loading/keeps-to-its-priority", test_priority);
  g_test_add_func ("/loading/uses-the-thread-default-context", test_own_context);
  return g_test_run ();
}
