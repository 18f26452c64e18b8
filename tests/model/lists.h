/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/gcogen.h>

#define ENDLESS G_MAXINT

/* A producer of the ints from @first, and what has become of it. */
typedef struct
{
  int first;
  int count;
  gboolean fails;
  gboolean waits; /* for ever, after the last */
  int n_yielded;
  int n_cleanups;
} Ints;

static inline gboolean
produce_ints (GcogenCoroutine *co, gpointer data, GError **error)
{
  Ints *ints = data;

  while (ints->n_yielded < ints->count)
    if (!gcogen_yield_int (co, ints->first + ints->n_yielded++))
      return TRUE;

  if (ints->waits)
    return gcogen_sleep (co, G_TIME_SPAN_DAY, error);
  if (ints->fails)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE, "broken");
  return !ints->fails;
}

static inline void
clean_up_ints (gpointer data)
{
  ((Ints *) data)->n_cleanups++;
}

static inline GcogenGenerator *
new_ints (Ints *ints, GcogenBuffer *buffer)
{
  return gcogen_generator_new (G_TYPE_INT, buffer,
                               GCOGEN_FIBER (produce_ints, ints, clean_up_ints));
}

static inline void
set_ints (GcogenListModel *model, Ints *ints)
{
  g_autoptr (GcogenGenerator) generator = new_ints (ints, NULL);

  gcogen_list_model_set_generator (model, generator);
}

static inline guint
count_items (GcogenListModel *model)
{
  return g_list_model_get_n_items (G_LIST_MODEL (model));
}

static inline int
get_int (GcogenListModel *model, guint position)
{
  g_autoptr (GcogenItem) item = g_list_model_get_item (G_LIST_MODEL (model), position);

  return g_value_get_int (gcogen_item_get_value (item));
}

static inline void
run_until_idle (void)
{
  while (g_main_context_iteration (g_main_context_get_thread_default (), FALSE))
    continue;
}

static inline void
run_until_done (GcogenListModel *model)
{
  while (!gcogen_list_model_get_done (model))
    g_main_context_iteration (g_main_context_get_thread_default (), TRUE);
}

/* What a view knows of a model from its signals alone. */
typedef struct
{
  guint n_items;
  guint n_notified;
  guint n_batches;
  guint n_signals;
  gboolean is_loading;
} Mirror;

static inline void
mirror_items (GListModel *list, guint position, guint n_removed, guint n_added, Mirror *mirror)
{
  g_assert_cmpuint (position + n_removed, ==, mirror->n_items);
  g_assert_cmpuint (n_removed + n_added, >, 0);
  mirror->n_items = position + n_added;
  mirror->n_batches++;
  mirror->n_signals++;
  g_assert_cmpuint (g_list_model_get_n_items (list), ==, mirror->n_items);
}

static inline void
mirror_property (GcogenListModel *model, GParamSpec *pspec, Mirror *mirror)
{
  mirror->n_signals++;
  if (g_str_equal (pspec->name, "n-items"))
    g_object_get (model, "n-items", &mirror->n_notified, NULL);
  if (g_str_equal (pspec->name, "loading"))
    g_object_get (model, "loading", &mirror->is_loading, NULL);
}

static inline void
watch (GcogenListModel *model, Mirror *mirror)
{
  *mirror = (Mirror) { .is_loading = gcogen_list_model_get_loading (model) };
  g_signal_connect_after (model, "items-changed", G_CALLBACK (mirror_items), mirror);
  g_signal_connect_after (model, "notify", G_CALLBACK (mirror_property), mirror);
}

static inline void
assert_in_step (GcogenListModel *model, const Mirror *mirror)
{
  g_assert_cmpuint (mirror->n_items, ==, count_items (model));
  g_assert_cmpuint (mirror->n_notified, ==, count_items (model));
  g_assert_cmpint (mirror->is_loading, ==, gcogen_list_model_get_loading (model));
}

static inline void
assert_ints (GcogenListModel *model, const Mirror *mirror, int first, guint count)
{
  assert_in_step (model, mirror);
  g_assert_cmpuint (count_items (model), ==, count);
  for (guint i = 0; i < count; i++)
    g_assert_cmpint (get_int (model, i), ==, first + (int) i);
  g_assert_null (g_list_model_get_item (G_LIST_MODEL (model), count));
}
