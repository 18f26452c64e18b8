/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A mirror that follows only items-changed, beside a plain reference, under any mix of keys, orders,
 * limits, pages, replacements and handlers that call back in.
 *
 * A load that is cut short has shown some unknown part of what it was given. So the reference goes
 * through every state of the load, and the mirror must be one of them; once the load is done, the
 * last. Several may look alike, and the next load starts from each of those. */

#include "rows.h"
#include "support/seeded.h"

#define MAX_ELEMENTS 24
#define MAX_LOADS 6

typedef struct
{
  gint64 element;
  int serial;
  gboolean is_old;
} Row;

typedef struct
{
  Row rows[MAX_ELEMENTS * MAX_LOADS];
  int length;
} List;

typedef struct _Scene Scene;

typedef struct
{
  Scene *scene;
  gint64 elements[MAX_ELEMENTS];
  int count;
  gboolean is_text;
  gboolean fails;
  int pause_every;
  int n_yielded;
  gboolean has_ended;
  int n_cleanups;
} Load;

struct _Scene
{
  Dice *dice;
  gboolean has_keys;
  gboolean is_sorted;
  gboolean is_descending;
  int max_items;
  guint page_size;

  GcogenListModel *model;
  GPtrArray *mirror;
  Load loads[MAX_LOADS];
  int n_loads;
  Load *running;       /* the last whose producer has started */
  gboolean is_emptied; /* since then */
  gboolean is_stopped; /* the last that was asked for */
  GArray *starts;      /* the lists from which the running one may have started */
};

/* The reference */

static void
remove_at (List *list, int index)
{
  list->length--;
  memmove (list->rows + index, list->rows + index + 1, (list->length - index) * sizeof (Row));
}

static gboolean
comes_before (const Scene *scene, Row row, Row other)
{
  gint64 order = scene->is_sorted ? RANK_OF (row.element) - RANK_OF (other.element) : 0;

  return order == 0 ? row.serial < other.serial : (order < 0) != scene->is_descending;
}

static int
find_old (const List *list, int from, int step)
{
  for (int i = from; i >= 0 && i < list->length; i += step)
    if (list->rows[i].is_old)
      return i;
  return -1;
}

static void
apply_limit (const Scene *scene, List *list)
{
  int n_new = 0;

  for (int i = 0; i < list->length; i++)
    n_new += !list->rows[i].is_old;

  if (!scene->is_sorted && list->length > scene->max_items)
    remove_at (list, MAX (find_old (list, 0, 1), 0));
  while (scene->is_sorted && n_new > scene->max_items)
    n_new -= !list->rows[--list->length].is_old;
}

static void
apply_element (const Scene *scene, List *list, Row row)
{
  int index;

  for (int i = 0; scene->has_keys && i < list->length; i++)
    if (KEY_OF (list->rows[i].element) == KEY_OF (row.element))
      {
        row.serial = list->rows[i].serial;
        remove_at (list, i);
      }
  if (scene->has_keys && IS_REMOVAL (row.element))
    return;

  for (index = list->length++; index > 0 && comes_before (scene, row, list->rows[index - 1]);
       index--)
    list->rows[index] = list->rows[index - 1];
  list->rows[index] = row;
  apply_limit (scene, list);
}

static Row
make_row (const Scene *scene, int index)
{
  return (Row) { scene->running->elements[index],
                 (int) (scene->running - scene->loads) * MAX_ELEMENTS + index };
}

/* Adds what @list shows to @matches, if the mirror shows the same. */
static void
match (const Scene *scene, const List *list, GArray *matches)
{
  List shown = { .length = MIN (list->length, scene->max_items) };

  if (shown.length != (int) scene->mirror->len)
    return;
  for (int i = 0; i < shown.length; i++)
    {
      shown.rows[i] = (Row) { list->rows[i].element, list->rows[i].serial, TRUE };
      if (shown.rows[i].element != read_item (scene->mirror->pdata[i]))
        return;
    }

  for (guint i = 0; i < matches->len; i++)
    if (memcmp (&g_array_index (matches, List, i), &shown, sizeof shown.rows) == 0)
      return;
  g_array_append_val (matches, shown);
}

/* A sorted list with no limit takes the new rows of a batch in order, and so before others that came
 * earlier. This adds those of the later elements that the mirror has. */
static void
match_ahead (const Scene *scene, List list, int next, GArray *matches)
{
  const Load *load = scene->running;

  if (next == 0 && !scene->has_keys)
    list.length = 0;
  for (; next < load->n_yielded; next++)
    {
      gint64 element = load->elements[next];
      int n_missing = 0;

      for (guint i = 0; i < scene->mirror->len; i++)
        n_missing += read_item (scene->mirror->pdata[i]) == element;
      for (int i = 0; i < list.length; i++)
        n_missing -= scene->has_keys ? KEY_OF (list.rows[i].element) == KEY_OF (element)
                                     : list.rows[i].element == element;
      if (n_missing > 0)
        apply_element (scene, &list, make_row (scene, next));
    }
  match (scene, &list, matches);
}

/* Goes through the running load from its element @next. */
static void
explore (const Scene *scene, List list, int next, gboolean is_done, GArray *matches)
{
  const Load *load = scene->running;
  gboolean is_last = load->has_ended && next == load->count;
  gboolean may_drop_old = is_last ? next > 0 || !load->fails : next > 0 && scene->page_size > 0;
  int old = find_old (&list, list.length - 1, -1);

  if (!is_done || (is_last && !(may_drop_old && old >= 0)))
    match (scene, &list, matches);
  if (!is_done && scene->is_sorted && scene->max_items == G_MAXINT && next < load->n_yielded)
    match_ahead (scene, list, next, matches);

  if (may_drop_old && old >= 0)
    {
      List rest = list;

      for (; old >= 0; old = find_old (&rest, old - 1, -1))
        {
          if (!is_done)
            match (scene, &rest, matches);
          remove_at (&rest, old);
        }
      explore (scene, rest, next, is_done, matches);
    }

  if (next < load->n_yielded)
    {
      if (next == 0 && !scene->has_keys)
        list.length = 0;
      apply_element (scene, &list, make_row (scene, next));
      explore (scene, list, next + 1, is_done, matches);
    }
}

/* Returns the lists that the model may have now. */
static GArray *
check (const Scene *scene, gboolean is_done)
{
  GArray *matches = g_array_new (FALSE, FALSE, sizeof (List));

  if (scene->running == NULL || scene->is_emptied)
    match (scene, &(List) { .length = 0 }, matches);
  else
    for (guint i = 0; i < scene->starts->len; i++)
      explore (scene, g_array_index (scene->starts, List, i), 0, is_done, matches);

  g_assert_cmpuint (matches->len, >, 0);
  return matches;
}

/* The loads */

static void
start_running (gpointer data)
{
  Load *load = data;
  Scene *scene = load->scene;
  GArray *starts = check (scene, FALSE);

  g_clear_pointer (&scene->starts, g_array_unref);
  scene->starts = starts;
  scene->running = load;
  scene->is_emptied = FALSE;
}

static void act_rarely (gpointer scene);

static gboolean
produce (GcogenCoroutine *co, gpointer data, GError **error)
{
  Load *load = data;

  gcogen_hop (start_running, load);
  while (load->n_yielded < load->count)
    {
      gint64 element = load->elements[load->n_yielded++];
      char text[32];

      g_snprintf (text, sizeof text, "%" G_GINT64_FORMAT, element);
      if (!(load->is_text ? gcogen_yield_string (co, text) : gcogen_yield_int64 (co, element))
          || (load->n_yielded % load->pause_every == 0 && !gcogen_sleep (co, 0, NULL)))
        return TRUE;
      gcogen_hop (act_rarely, load->scene);
    }

  load->has_ended = TRUE;
  if (load->fails)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE, "broken");
  return !load->fails;
}

static void
clean_up (gpointer load)
{
  ((Load *) load)->n_cleanups++;
}

static void
load_another (Scene *scene, gboolean empties)
{
  Dice *dice = scene->dice;
  Load *load = &scene->loads[scene->n_loads++];
  g_autoptr (GcogenBuffer) buffer =
    dice_roll (dice, 2) ? gcogen_buffer_new ("ring", 1 + dice_roll (dice, 12), NULL) : NULL;
  g_autoptr (GcogenGenerator) generator = NULL;
  int n_keys = 1 + dice_roll (dice, 16);

  load->scene = scene;
  load->count = dice_roll (dice, 8) == 1 ? 0 : dice_roll (dice, MAX_ELEMENTS + 1);
  load->is_text = dice_roll (dice, 2);
  load->fails = dice_roll (dice, 5) == 1;
  load->pause_every = 1 + dice_roll (dice, 40);
  for (int i = 0; i < load->count; i++)
    {
      int key = dice_roll (dice, n_keys);
      int choice = dice_roll (dice, 64);

      load->elements[i] =
        ROW (choice < 24 ? choice % 4 : key % 4, key, choice % 8 == 7 ? REMOVAL : choice % 5 == 0);
    }

  generator = gcogen_generator_new (load->is_text ? G_TYPE_STRING : G_TYPE_INT64, buffer,
                                    GCOGEN_FIBER (produce, load, clean_up));
  scene->is_stopped = FALSE;
  scene->is_emptied |= empties;
  if (empties)
    gcogen_list_model_set_generator (scene->model, generator);
  else
    gcogen_list_model_replace (scene->model, generator);
}

static void
act (Scene *scene)
{
  int choice = dice_roll (scene->dice, 8);

  if (choice == 0)
    g_main_context_iteration (NULL, FALSE);
  else if (choice == 1)
    gcogen_list_model_load_more (scene->model);
  else if (choice == 2)
    g_usleep (2 * GCOGEN_DEFAULT_TIME_SLICE); /* cuts a batch short, and slows the pace */
  else if (choice == 3)
    {
      scene->is_stopped = TRUE;
      gcogen_list_model_stop (scene->model);
    }
  else if (scene->n_loads < MAX_LOADS)
    load_another (scene, choice == 4);
}

static void
act_rarely (gpointer scene)
{
  if (dice_roll (((Scene *) scene)->dice, 40) == 1)
    act (scene);
}

static gboolean
may_be_blank (const Scene *scene)
{
  for (int i = 0; i < scene->running->n_yielded; i++)
    if (scene->has_keys && IS_REMOVAL (scene->running->elements[i]))
      return TRUE;
  return scene->is_emptied || scene->running->count == 0;
}

/* What holds at each signal, also in the middle of a batch. */
static void
check_signal (Scene *scene)
{
  const GPtrArray *mirror = scene->mirror;
  guint keys = 0;

  assert_same_items (scene->model, mirror);
  g_assert_cmpint (mirror->len, <=, scene->max_items);
  g_assert_true (mirror->len > 0 || may_be_blank (scene));

  for (guint i = 0; i < mirror->len; i++)
    {
      Row row = { read_item (mirror->pdata[i]) };

      g_assert_false (i > 0
                      && comes_before (scene, row, (Row) { read_item (mirror->pdata[i - 1]) }));
      g_assert_false (scene->has_keys && (keys & 1U << KEY_OF (row.element)) != 0);
      keys |= 1U << KEY_OF (row.element);
    }
}

static void
set_up (Scene *scene)
{
  int order = dice_roll (scene->dice, 3);

  scene->has_keys = dice_roll (scene->dice, 3) != 0;
  scene->is_sorted = order != 0;
  scene->is_descending = dice_roll (scene->dice, 2);
  scene->max_items = dice_roll (scene->dice, 2) ? 1 + dice_roll (scene->dice, 8) : G_MAXINT;
  scene->page_size = dice_roll (scene->dice, 4) == 1 ? 1 + dice_roll (scene->dice, 9) : 0;
  scene->model = g_object_new (GCOGEN_TYPE_LIST_MODEL, "descending", scene->is_descending,
                               "max-items", scene->max_items < G_MAXINT ? scene->max_items : 0,
                               "page-size", scene->page_size, NULL);

  gcogen_list_model_set_key_func (scene->model, scene->has_keys ? get_key : NULL, NULL, NULL);
  gcogen_list_model_set_remove_func (scene->model, find_removal, NULL, NULL);
  gcogen_list_model_set_sort_key_func (scene->model, order == 1 ? get_rank : NULL, NULL, NULL);
  gcogen_list_model_set_compare_func (scene->model, order == 2 ? compare_ranks : NULL, NULL, NULL);

  g_signal_connect_swapped (scene->model, "items-changed", G_CALLBACK (act_rarely), scene);
  g_signal_connect_swapped (scene->model, "notify", G_CALLBACK (act_rarely), scene);
  scene->mirror = follow (scene->model);
  g_signal_connect_data (scene->model, "items-changed", G_CALLBACK (check_signal), scene, NULL,
                         G_CONNECT_AFTER | G_CONNECT_SWAPPED);
}

static void
check_end (Scene *scene)
{
  const GError *error = gcogen_list_model_get_error (scene->model);

  g_array_unref (check (scene, !scene->is_stopped));
  g_assert_false (gcogen_list_model_get_loading (scene->model));
  if (scene->is_stopped)
    return;

  g_assert_true (scene->running == &scene->loads[scene->n_loads - 1]);
  if (scene->running->fails)
    g_assert_error (error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE);
  else
    g_assert_no_error (error);
}

static void
play (Dice *dice)
{
  Scene scene = { dice };

  set_up (&scene);
  while (scene.n_loads < MAX_LOADS)
    {
      load_another (&scene, FALSE);
      while (!gcogen_list_model_get_done (scene.model))
        {
          if (!g_main_context_iteration (NULL, gcogen_list_model_get_loading (scene.model)))
            gcogen_list_model_load_more (scene.model);
          act_rarely (&scene);
          g_array_unref (check (&scene, FALSE));
        }
      check_end (&scene);
    }

  dice->n_left = 0;
  g_object_unref (scene.model);
  run_until_idle ();
  for (int i = 0; i < scene.n_loads; i++)
    g_assert_cmpint (scene.loads[i].n_cleanups, ==, 1);
  g_ptr_array_unref (scene.mirror);
  g_clear_pointer (&scene.starts, g_array_unref);
}

static void
test_mirror (void)
{
  seeded_run (play, 1000);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/mirror/equals-the-reference", test_mirror);
  return g_test_run ();
}
