/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Handlers and producers that call back into the model. */

#include "lists.h"

typedef struct _Fixture Fixture;
typedef void (*Deed) (Fixture *fixture);

struct _Fixture
{
  GcogenListModel *model;
  Mirror mirror;
  Ints first;
  Ints second;
  Deed deed;
  guint countdown;
};

static void
act (Fixture *fixture)
{
  if (fixture->countdown > 0 && --fixture->countdown == 0)
    fixture->deed (fixture);
}

static void
do_read (Fixture *fixture)
{
  guint n_signals = fixture->mirror.n_signals;

  for (guint i = 0; i < count_items (fixture->model); i++)
    g_assert_cmpint (get_int (fixture->model, i), ==, i);
  g_assert_cmpuint (fixture->mirror.n_signals, ==, n_signals);
}

static void
do_restart (Fixture *fixture)
{
  set_ints (fixture->model, &fixture->second);
}

static void
do_nested_loop (Fixture *fixture)
{
  gcogen_list_model_load_more (fixture->model);
  run_until_idle ();
}

static void
do_restart_and_loop (Fixture *fixture)
{
  do_restart (fixture);
  run_until_idle ();
}

static void
do_unref (Fixture *fixture)
{
  g_object_unref (fixture->model);
}

static void
do_dispose (Fixture *fixture)
{
  g_object_run_dispose (G_OBJECT (fixture->model));
}

static gboolean
produce_and_act (GcogenCoroutine *co, gpointer data, GError **error)
{
  Fixture *fixture = data;

  for (int i = 0; i < fixture->first.count && gcogen_yield_int (co, i); i++)
    gcogen_hop ((GcogenHopFunc) act, fixture);
  return TRUE;
}

static void
clean_up (gpointer data)
{
  ((Fixture *) data)->first.n_cleanups++;
}

/* Does the deed at the given emission of @signal, or from the producer if that is NULL. */
static void
check (Deed deed, const char *signal, guint countdown)
{
  Fixture fixture = { .first = { .count = 500 }, .second = { 1000, 300 }, deed, countdown };
  g_autoptr (GcogenGenerator) generator =
    signal != NULL
      ? new_ints (&fixture.first, NULL)
      : gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_FIBER (produce_and_act, &fixture, clean_up));

  fixture.model = gcogen_list_model_new (generator);
  g_object_set_data_full (G_OBJECT (fixture.model), "slot", &fixture.model,
                          (GDestroyNotify) g_nullify_pointer);
  if (signal != NULL)
    g_signal_connect_swapped (fixture.model, signal, G_CALLBACK (act), &fixture);
  watch (fixture.model, &fixture.mirror);
  run_until_idle ();
  g_assert_cmpuint (fixture.countdown, ==, 0);
  g_assert_cmpint (fixture.first.n_cleanups, ==, 1);

  if (deed == do_restart || deed == do_restart_and_loop)
    assert_ints (fixture.model, &fixture.mirror, 1000, 300);
  else if (deed == do_dispose)
    g_assert_false (gcogen_list_model_get_loading (fixture.model));
  else if (deed != do_unref)
    assert_ints (fixture.model, &fixture.mirror, 0, 500);

  if (deed != do_unref)
    g_object_unref (fixture.model);
  g_assert_null (fixture.model);
}

static void
test_deed (gconstpointer data)
{
  Deed deed = *(const Deed *) data;

  for (guint countdown = 1; countdown <= 9; countdown++)
    {
      check (deed, "items-changed", countdown);
      check (deed, NULL, countdown);
      check (deed, "notify::n-items", countdown);
    }
  check (deed, "notify::loading", 1);
  check (deed, "notify::done", 1);
}

static void
test_restart_while_emptying (void)
{
  Ints unused = { .count = 1 };
  Fixture fixture = { .first = { .count = 50 }, .second = { 1000, 30 }, do_restart, 1 };
  g_autoptr (GcogenListModel) model = fixture.model = gcogen_list_model_new (NULL);

  watch (model, &fixture.mirror);
  set_ints (model, &fixture.first);
  run_until_idle ();
  g_signal_connect_swapped (model, "items-changed", G_CALLBACK (act), &fixture);
  set_ints (model, &unused);
  run_until_idle ();

  assert_ints (model, &fixture.mirror, 1000, 30);
  g_assert_cmpint (unused.n_yielded, ==, 0);
  g_assert_cmpint (unused.n_cleanups, ==, 1);
}

static gboolean
lend_objects_and_stop (GcogenCoroutine *co, gpointer data, GError **error)
{
  g_autoptr (GObject) object = g_object_new (G_TYPE_OBJECT, NULL);
  Fixture *fixture = data;

  for (; gcogen_yield_object (co, object); fixture->first.n_yielded++)
    if (fixture->first.n_yielded == fixture->first.count)
      gcogen_list_model_stop (fixture->model);
  return TRUE;
}

static void
test_stop_from_a_producer_of_objects (void)
{
  for (int count = 0; count < 100; count++)
    {
      Fixture fixture = { .first.count = count };
      g_autoptr (GcogenGenerator) generator = gcogen_generator_new (
        G_TYPE_OBJECT, NULL, GCOGEN_FIBER (lend_objects_and_stop, &fixture, NULL));
      g_autoptr (GcogenListModel) model = fixture.model = gcogen_list_model_new (generator);

      run_until_done (model);
      g_assert_cmpint (fixture.first.n_yielded, ==, count + 1);
    }
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *path;
    Deed deed;
  } deeds[] = {
    { "/reentry/read", do_read },
    { "/reentry/restart", do_restart },
    { "/reentry/nested-loop", do_nested_loop },
    { "/reentry/restart-and-nested-loop", do_restart_and_loop },
    { "/reentry/unref", do_unref },
    { "/reentry/dispose", do_dispose },
  };

  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (deeds); i++)
    g_test_add_data_func (deeds[i].path, &deeds[i].deed, test_deed);
  g_test_add_func ("/reentry/restart-while-emptying", test_restart_while_emptying);
  g_test_add_func ("/reentry/stop-from-a-producer-of-objects",
                   test_stop_from_a_producer_of_objects);
  return g_test_run ();
}
