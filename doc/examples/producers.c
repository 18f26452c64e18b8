/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Each kind of producer and each way to consume, checked against what it should give. */

#include <gcogen/gcogen.h>

typedef struct
{
  double x;
  double y;
} Point;

#define TYPE_POINT (point_get_type ())
GType point_get_type (void);
GCOGEN_DEFINE_STRUCT_TYPE (Point, point, NULL, NULL)

static gboolean
trace_square (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  static const Point corners[] = { { 0, 1 }, { 1, 1 }, { 1, 0 } };
  Point origin = { 0, 0 };

  return gcogen_yield (co, TYPE_POINT, &origin) && gcogen_yield_span (co, TYPE_POINT, corners, 3);
}

static double
sum_heights (GError **error)
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  const Point *point;
  double sum = 0;

  gcogen_iter_start (&iter, TYPE_POINT, NULL, GCOGEN_FIBER (trace_square, NULL, NULL));
  while ((point = gcogen_iter_next (&iter, Point, TYPE_POINT, error)) != NULL)
    sum += point->y;
  return sum;
}

static gboolean
walk (GcogenCoroutine *co, gpointer data, GError **error)
{
  GNode *node = data;

  if (!gcogen_yield_string (co, node->data))
    return FALSE;
  for (GNode *child = node->children; child != NULL; child = child->next)
    if (!walk (co, child, error))
      return FALSE;
  return TRUE;
}

static char *
join_names (GNode *tree, GError **error)
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  GString *names = g_string_new (NULL);
  const char *name;

  gcogen_iter_start (&iter, G_TYPE_STRING, NULL, GCOGEN_FIBER (walk, tree, NULL));
  while (gcogen_iter_next_string (&iter, &name, error))
    g_string_append (names, name);
  return g_string_free (names, FALSE);
}

typedef struct
{
  int next;
  int end;
} Range;

static GcogenStep
count (GcogenCoroutine *co, gpointer state)
{
  Range *range = state;

  GCOGEN_BEGIN (co);
  while (range->next < range->end)
    GCOGEN_YIELD_INT (co, range->next++);
  GCOGEN_END (co);
}

static GcogenGenerator *
make_numbers (GError **error)
{
  g_autoptr (GcogenBuffer) ring = gcogen_buffer_new ("ring", 256, error);
  Range range = { 0, 1000 };

  if (ring == NULL)
    return NULL;
  return gcogen_generator_new (G_TYPE_INT, ring, GCOGEN_FRAME (count, &range, NULL));
}

typedef struct
{
  GcogenIter iter;
  int *sum;
} Adder;

static GcogenStep
add_up (GcogenCoroutine *co, gpointer state)
{
  Adder *adder = state;
  GError *error = NULL;
  gboolean more;
  int n;

  GCOGEN_BEGIN (co);
  do
    {
      GCOGEN_AWAIT_ITER (co, &adder->iter, more = gcogen_iter_next_int (&adder->iter, &n, &error));
      *adder->sum += n;
    }
  while (more);
  if (error != NULL)
    GCOGEN_FAIL (co, error);
  GCOGEN_END (co);
}

static void
adder_clear (gpointer state)
{
  gcogen_iter_clear (&((Adder *) state)->iter);
}

static gboolean
read_blocks (GcogenCoroutine *co, gpointer file, GError **error)
{
  g_autoptr (GInputStream) stream = NULL;
  char block[4096];
  gssize length;

  g_file_read_async (file, G_PRIORITY_DEFAULT, GCOGEN_ASYNC (co));
  stream = G_INPUT_STREAM (g_file_read_finish (file, gcogen_await (co), error));
  if (stream == NULL)
    return FALSE;

  do
    {
      g_input_stream_read_async (stream, block, sizeof block, G_PRIORITY_DEFAULT,
                                 GCOGEN_ASYNC (co));
      length = g_input_stream_read_finish (stream, gcogen_await (co), error);
    }
  while (length > 0 && gcogen_yield_view (co, block, length));
  return length >= 0;
}

static gboolean is_read;
static gsize n_bytes;

static gboolean
on_block (const GValue *value, gpointer user_data)
{
  const GcogenView *block = g_value_get_boxed (value);

  n_bytes += block->length;
  return TRUE;
}

static void
on_read (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;

  if (!gcogen_generator_foreach_finish (GCOGEN_GENERATOR (source), result, &error))
    g_printerr ("%s\n", error->message);
  is_read = TRUE;
}

static void
start_reading (GFile *file, GCancellable *cancellable)
{
  g_autoptr (GcogenGenerator) blocks = NULL;

  blocks = gcogen_generator_new (GCOGEN_TYPE_VIEW, NULL,
                                 GCOGEN_FIBER (read_blocks, g_object_ref (file), g_object_unref));
  gcogen_generator_foreach_async (blocks, on_block, NULL, NULL, cancellable, on_read, NULL);
}

int
main (int argc, char **argv)
{
  g_autoptr (GcogenGenerator) numbers = make_numbers (NULL);
  g_autoptr (GFile) file = g_file_new_for_path (argv[0]);
  g_autoptr (GBytes) contents = g_file_load_bytes (file, NULL, NULL, NULL);
  g_autoptr (GcogenTask) task = NULL;
  g_autofree char *names = NULL;
  GNode *tree = g_node_new ((char *) "a");
  int sum = 0;
  Adder adder = { .sum = &sum };

  g_node_append_data (g_node_append_data (tree, (char *) "b"), (char *) "c");
  g_node_append_data (tree, (char *) "d");
  names = join_names (tree, NULL);
  g_node_destroy (tree);

  gcogen_iter_init (&adder.iter, numbers);
  task = gcogen_task_spawn (NULL, GCOGEN_FRAME (add_up, &adder, adder_clear));
  start_reading (file, NULL);
  while (!is_read || !gcogen_task_is_done (task))
    g_main_context_iteration (NULL, TRUE);

  return g_str_equal (names, "abcd") && sum_heights (NULL) == 2 && sum == 499500
             && n_bytes == g_bytes_get_size (contents)
           ? 0
           : 1;
}
