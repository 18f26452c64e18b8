/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What a list model's memory costs: the main loop, as a million objects are freed; and the process,
 * as a list with a limit follows a long log. */

#include "bench.h"
#include "model-producers.h"
#include "turns.h"

#include <sys/resource.h>

#define N_OBJECTS 1000000
#define N_LINES ((gsize) 5000000)

static void
load (GcogenListModel *model, GcogenGenerator *taken)
{
  gcogen_list_model_replace (model, taken);
  g_object_unref (taken);
  while (gcogen_list_model_get_loading (model))
    g_main_context_iteration (NULL, TRUE);
  bench_check (gcogen_list_model_get_error (model));
}

static void
get_itself (const GValue *value, GcogenReply *reply, gpointer data)
{
  gcogen_reply_set_value (reply, value);
}

static long
get_peak_kib (void)
{
  struct rusage usage;

  getrusage (RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

static void
follow_log (const char *name, GcogenElementFunc key, GcogenElementFunc sort_key)
{
  g_autoptr (GcogenListModel) model =
    g_object_new (GCOGEN_TYPE_LIST_MODEL, "max-items", 1000, NULL);
  long before;

  gcogen_list_model_set_key_func (model, key, NULL, NULL);
  gcogen_list_model_set_sort_key_func (model, sort_key, NULL, NULL);
  load (model, random_rows_new (0, N_LINES / 100));
  before = get_peak_kib ();
  load (model, random_rows_new (0, N_LINES));
  g_print ("%s-growth\t%ld\tKiB\n", name, get_peak_kib () - before);
}

static void
make_object (const GValue *value, GcogenReply *reply, gpointer data)
{
  g_autoptr (GObject) object = g_object_new (G_TYPE_OBJECT, NULL);

  gcogen_reply_set_object (reply, object);
}

static void
drop_objects (const char *name, GcogenElementFunc key)
{
  g_autoptr (GcogenGenerator) numbers = gcogen_range (0, N_OBJECTS, 1);
  GcogenListModel *model = gcogen_list_model_new (NULL);
  Turns turns;

  gcogen_list_model_set_key_func (model, key, NULL, NULL);
  load (model, gcogen_generator_map (numbers, G_TYPE_OBJECT, make_object, NULL, NULL));
  turns_start (&turns);
  turns_call (&turns, g_object_unref, model);
  turns_finish (&turns, name);
}

int
main (void)
{
  follow_log ("newest", NULL, NULL);
  follow_log ("newest-keyed", get_itself, NULL);
  follow_log ("best", NULL, get_itself);
  drop_objects ("unref", NULL);
  drop_objects ("unref-keyed", get_itself);
  return 0;
}
