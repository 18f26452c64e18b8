/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Loads a million rows into a GtkListView on screen, and times each turn of the main loop.
 *
 * A turn dispatches sources of one priority only. One in which an idle of the model's priority has
 * run is counted as gcogen's, with all that GTK does in its items-changed handlers. */

#include "bench.h"
#include "model-producers.h"

#include <gtk/gtk.h>

#define N_ROWS 1000000

typedef struct
{
  gboolean is_models_turn;
  gint64 longest_own;
  gint64 longest_own_cpu; /* leaves out the time that other processes had the core */
  gint64 longest_other;
  guint n_frames;
} Turns;

static void
set_up_row (GtkListItemFactory *factory, GtkListItem *row)
{
  GtkWidget *label = gtk_label_new (NULL);
  GtkExpression *item = gtk_property_expression_new (GTK_TYPE_LIST_ITEM, NULL, "item");

  gtk_expression_bind (gtk_property_expression_new (GCOGEN_TYPE_ITEM, item, "string"), label,
                       "label", row);
  gtk_list_item_set_child (row, label);
}

static void
count_frame (Turns *turns)
{
  turns->n_frames++;
}

static GtkWidget *
show_list (GcogenListModel *model, Turns *turns)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  GtkSingleSelection *selection = gtk_single_selection_new (g_object_ref (G_LIST_MODEL (model)));
  GtkWidget *scroller = gtk_scrolled_window_new ();
  GtkWidget *window = gtk_window_new ();

  g_signal_connect (factory, "setup", G_CALLBACK (set_up_row), NULL);
  gtk_scrolled_window_set_child (GTK_SCROLLED_WINDOW (scroller),
                                 gtk_list_view_new (GTK_SELECTION_MODEL (selection), factory));
  gtk_window_set_child (GTK_WINDOW (window), scroller);
  gtk_window_set_default_size (GTK_WINDOW (window), 600, 400);
  gtk_widget_show (window);

  g_signal_connect_swapped (gtk_widget_get_frame_clock (window), "after-paint",
                            G_CALLBACK (count_frame), turns);
  while (turns->n_frames == 0)
    g_main_context_iteration (NULL, TRUE);
  turns->n_frames = 0;
  return window;
}

static gboolean
mark_turn (gpointer data)
{
  ((Turns *) data)->is_models_turn = TRUE;
  return G_SOURCE_CONTINUE;
}

static gint64
get_cpu_time (void)
{
  struct timespec time;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * G_GINT64_CONSTANT (1000000000) + time.tv_nsec;
}

static void
take_turn (Turns *turns)
{
  gint64 start = bench_now ();
  gint64 cpu_start = get_cpu_time ();
  gint64 *longest;

  turns->is_models_turn = FALSE;
  g_main_context_iteration (NULL, FALSE);
  longest = turns->is_models_turn ? &turns->longest_own : &turns->longest_other;
  *longest = MAX (*longest, bench_now () - start);
  if (turns->is_models_turn)
    turns->longest_own_cpu = MAX (turns->longest_own_cpu, get_cpu_time () - cpu_start);
}

static void
report (const char *name, gint64 nanoseconds)
{
  g_print ("%s\t%.2f\tms\n", name, (double) nanoseconds / 1e6);
}

int
main (void)
{
  g_autoptr (GcogenListModel) model = gcogen_list_model_new (NULL);
  g_autoptr (GcogenGenerator) rows = rows_new (N_ROWS);
  GListModel *list = G_LIST_MODEL (model);
  Turns turns = { FALSE };
  GtkWidget *window;
  gint64 start;

  gtk_init ();
  window = show_list (model, &turns);
  g_idle_add_full (gcogen_list_model_get_io_priority (model), mark_turn, &turns, NULL);

  start = bench_now ();
  gcogen_list_model_set_generator (model, rows);
  while (g_list_model_get_n_items (list) == 0 && gcogen_list_model_get_loading (model))
    take_turn (&turns);
  report ("first-row", bench_now () - start);

  while (gcogen_list_model_get_loading (model))
    take_turn (&turns);
  report ("all-rows", bench_now () - start);
  report ("longest-gap-by-gcogen", turns.longest_own);
  report ("longest-gap-by-gcogen-cpu", turns.longest_own_cpu);
  report ("longest-gap-by-drawing", turns.longest_other);
  g_print ("frames-while-loading\t%u\tframes\n", turns.n_frames);

  if (g_list_model_get_n_items (list) != N_ROWS)
    bench_fail ("the list has %u rows", g_list_model_get_n_items (list));
  gtk_window_destroy (GTK_WINDOW (window));
  return 0;
}
