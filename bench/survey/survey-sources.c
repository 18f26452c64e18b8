/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "../harness/bench-files.h"
#include "survey-private.h"

typedef struct
{
  guint next;
  guint end;
} Cursor;

typedef struct
{
  const char *name;
  GcogenGenerator *(*make) (guint n);
  void (*prepare) (guint n);
} Source;

static const Source *source;
static gsize size;
static GcogenFrameFunc frame_func;
static GcogenFiberFunc fiber_func;

/* Prepared inputs. */
static guint8 *array;
static GValue *values;
static GListStore *store;
static GFile *file;

/* Structs repeat sooner than the others, so that the cache holds them. */
#define AT(CType, i)                                                                               \
  ((CType *) survey_pool + (i) % (sizeof (CType) > 8 ? SURVEY_PERIOD : SURVEY_POOL_SIZE))

#define DEFINE_PRODUCERS(name, FRAME_YIELD, fiber_yield, ...)                                      \
  static GcogenStep name##_frame (GcogenCoroutine *co, gpointer state)                             \
  {                                                                                                \
    Cursor *cursor = state;                                                                        \
    GCOGEN_BEGIN (co);                                                                             \
    while (cursor->next < cursor->end)                                                             \
      {                                                                                            \
        guint i = cursor->next++;                                                                  \
        FRAME_YIELD (co, __VA_ARGS__);                                                             \
      }                                                                                            \
    GCOGEN_END (co);                                                                               \
  }                                                                                                \
  static gboolean name##_fiber (GcogenCoroutine *co, gpointer n, GError **error)                   \
  {                                                                                                \
    for (guint i = 0; i < GPOINTER_TO_UINT (n) && fiber_yield (co, __VA_ARGS__); i++)              \
      ;                                                                                            \
    return TRUE;                                                                                   \
  }

DEFINE_PRODUCERS (int, GCOGEN_YIELD_INT, gcogen_yield_int, *AT (int, i))
DEFINE_PRODUCERS (string, GCOGEN_YIELD_STRING, gcogen_yield_string, *AT (char *, i))
DEFINE_PRODUCERS (object, GCOGEN_YIELD_OBJECT, gcogen_yield_object, *AT (GObject *, i))
DEFINE_PRODUCERS (struct, GCOGEN_YIELD, gcogen_yield, survey_type, AT (SurveyPage, i))

static gpointer
element_at (guint i)
{
  return (guint8 *) survey_pool + i % SURVEY_PERIOD * size;
}

static GcogenGenerator *
generate (GcogenBody body)
{
  g_autoptr (GcogenBuffer) buffer = survey_make_buffer ();

  return gcogen_generator_new (survey_type, buffer, body);
}

static GcogenGenerator *
make_frame (guint n)
{
  Cursor cursor = { 0, n };

  return generate (GCOGEN_FRAME (frame_func, &cursor, NULL));
}

static GcogenGenerator *
make_fiber (guint n)
{
  return generate (GCOGEN_FIBER (fiber_func, GUINT_TO_POINTER (n), NULL));
}

static GcogenGenerator *
make_thread (guint n)
{
  return generate (GCOGEN_THREAD (fiber_func, GUINT_TO_POINTER (n), NULL));
}

void
survey_start (GcogenIter *iter, guint n)
{
  static GcogenBuffer *buffer;
  static gboolean is_made;
  Cursor cursor = { 0, n };

  if (!is_made)
    buffer = survey_make_buffer ();
  is_made = TRUE;
  gcogen_iter_start (iter, survey_type, buffer,
                     source->make == make_frame
                       ? GCOGEN_FRAME (frame_func, &cursor, NULL)
                       : GCOGEN_FIBER (fiber_func, GUINT_TO_POINTER (n), NULL));
}

static gboolean
yield_spans (GcogenCoroutine *co, gpointer data, GError **error)
{
  guint n = GPOINTER_TO_UINT (data);
  gboolean goes_on = TRUE;

  for (guint i = 0; i < n && goes_on; i += 256)
    goes_on = size == sizeof (int)
                ? gcogen_yield_span (co, survey_type, (int *) survey_pool, MIN (256, n - i))
                : gcogen_yield_span (co, survey_type, (gpointer *) survey_pool, MIN (256, n - i));
  return TRUE;
}

static GcogenGenerator *
make_spans (guint n)
{
  return generate (GCOGEN_FIBER (yield_spans, GUINT_TO_POINTER (n), NULL));
}

static gboolean
delegate (GcogenCoroutine *co, gpointer inner, GError **error)
{
  return gcogen_yield_from (co, inner, error);
}

static GcogenGenerator *
make_delegation (guint n)
{
  return generate (GCOGEN_FIBER (delegate, make_frame (n), g_object_unref));
}

static Cursor *
cursor_new (guint n)
{
  return g_memdup2 (&(Cursor) { 0, n }, sizeof (Cursor));
}

static void
push_wanted (GcogenPushHandle *handle, guint n_wanted, gpointer data)
{
  Cursor *cursor = data;

  while (n_wanted-- > 0 && cursor->next < cursor->end)
    gcogen_push_handle_push (handle, survey_type, element_at (cursor->next++), 1, NULL);
  if (cursor->next == cursor->end)
    gcogen_push_handle_end (handle);
}

static GcogenGenerator *
make_push (guint n)
{
  g_autoptr (GcogenPushHandle) handle = gcogen_push_handle_new (survey_type, NULL);

  gcogen_push_handle_set_demand_func (handle, push_wanted, cursor_new (n), g_free);
  return gcogen_push_handle_create_generator (handle);
}

static void
answer_task (GTask *task, gpointer data)
{
  Cursor *cursor = data;
  GValue value;

  gcogen_element_type_peek_value (gcogen_element_type_get (survey_type), element_at (cursor->next),
                                  &value);
  g_task_return_value (task, cursor->next++ < cursor->end ? &value : NULL);
}

static GcogenGenerator *
make_gtasks (guint n)
{
  return gcogen_from_gtasks (survey_type, answer_task, cursor_new (n), g_free);
}

static void
fetch_async (gpointer cursor, GCancellable *cancellable, GAsyncReadyCallback callback,
             gpointer data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, data);

  g_task_return_boolean (task, TRUE);
}

static gboolean
fetch_finish (gpointer data, GAsyncResult *result, gpointer element, GError **error)
{
  Cursor *cursor = data;

  if (!g_task_propagate_boolean (G_TASK (result), error) || cursor->next == cursor->end)
    return FALSE;
  gcogen_element_type_copy (gcogen_element_type_get (survey_type), element,
                            element_at (cursor->next++), 1);
  return TRUE;
}

static GcogenGenerator *
make_async (guint n)
{
  return gcogen_from_async (survey_type, fetch_async, fetch_finish, cursor_new (n), g_free);
}

static GcogenGenerator *
make_range (guint n)
{
  return gcogen_range (0, n, 1);
}

static void
prepare_array (guint n)
{
  g_free (array);
  array = g_malloc0_n (n + 1, size);
  for (guint i = 0; i < n; i++)
    memcpy (array + i * size, element_at (i), size);
}

static GcogenGenerator *
make_array (guint n)
{
  return survey_type == G_TYPE_STRING ? gcogen_from_strv ((const char *const *) array)
                                      : gcogen_from_array (survey_type, array, n);
}

static void
prepare_values (guint n)
{
  values = g_renew (GValue, values, n);
  for (guint i = 0; i < n; i++)
    gcogen_element_type_peek_value (gcogen_element_type_get (survey_type), element_at (i),
                                    &values[i]);
}

static GcogenGenerator *
make_values (guint n)
{
  return gcogen_from_values (survey_type, values, n, NULL);
}

static void
prepare_store (guint n)
{
  if (store != NULL && g_list_model_get_n_items (G_LIST_MODEL (store)) == n)
    return;
  g_clear_object (&store);
  store = g_list_store_new (survey_type);
  for (guint i = 0; i < n; i++)
    g_list_store_append (store, *AT (GObject *, i));
}

static GcogenGenerator *
make_store (guint n)
{
  return gcogen_from_list_model (G_LIST_MODEL (store));
}

static void
prepare_file (guint n)
{
  g_autofree char *path =
    (g_str_equal (source->name, "walk") ? bench_walk : bench_lines).fixture (n);

  g_clear_object (&file);
  file = g_file_new_for_path (path);
}

static GcogenGenerator *
make_lines (guint n)
{
  return gcogen_read_lines (file, NULL, 0);
}

static GcogenGenerator *
make_byte_lines (guint n)
{
  return gcogen_read_byte_lines (file, 0);
}

static GcogenGenerator *
make_replaced_lines (guint n)
{
  return gcogen_read_lines_full (file, NULL, GCOGEN_TEXT_ERRORS_REPLACE, 0);
}

static GcogenGenerator *
make_records (guint n)
{
  return gcogen_read_records (file, (const guint8 *) "\n", 1, 0);
}

/* Takes @input. */
static GcogenGenerator *
read_lines_of (gpointer input)
{
  GcogenGenerator *lines = gcogen_read_lines (input, NULL, 0);

  g_object_unref (input);
  return lines;
}

static GcogenGenerator *
make_spawned_lines (guint n)
{
  return read_lines_of (gcogen_spawn ((const char *[]) { "cat", g_file_peek_path (file), NULL }));
}

static GcogenGenerator *
make_followed_lines (guint n)
{
  g_autoptr (GcogenGenerator) lines = read_lines_of (gcogen_follow (file, GCOGEN_FOLLOW_NONE));

  return gcogen_generator_take (lines, n);
}

static GcogenGenerator *
make_streamed_lines (guint n)
{
  g_autoptr (GcogenGenerator) blocks = gcogen_read_blocks (file, 0);

  return read_lines_of (gcogen_input_stream_new (blocks));
}

static GcogenGenerator *
make_blocks (guint n)
{
  return gcogen_read_blocks (file, 0);
}

static GcogenGenerator *
make_walk (guint n)
{
  return gcogen_walk_tree (file);
}

/* The listing of a flat folder. Changes come no faster than files can be made. */
static GcogenGenerator *
make_watch (guint n)
{
  g_autoptr (GcogenGenerator) watch = gcogen_watch (file, NULL);

  return gcogen_generator_take (watch, n);
}

static void
prepare_folder (guint n)
{
  g_autofree char *path = bench_flat_folder (n);

  g_clear_object (&file);
  file = g_file_new_for_path (path);
}

static GcogenGenerator *
make_interval (guint n)
{
  g_autoptr (GcogenGenerator) ticks = gcogen_interval (1);

  return gcogen_generator_take (ticks, n);
}

/* Gives the first @n of @events, and takes it. @cause is called as many times, between pulls. */
static GcogenGenerator *
provoke (GcogenGenerator *events, guint n, GcogenElementFunc cause, gpointer object)
{
  g_autoptr (GcogenGenerator) range = make_range (n);
  g_autoptr (GcogenGenerator) causes = gcogen_generator_flat_map (
    range, gcogen_generator_get_element_type (events), cause, object, NULL);
  g_autoptr (GcogenGenerator) both = gcogen_generator_merge (events, &causes, 1);

  g_object_unref (events);
  return gcogen_generator_take (both, n);
}

static void
emit (const GValue *value, GcogenReply *reply, gpointer action)
{
  g_action_activate (action, NULL);
  gcogen_reply_set_object (reply, NULL);
}

static GcogenGenerator *
make_signal (guint n)
{
  static GSimpleAction *action;

  if (action == NULL)
    action = g_simple_action_new ("survey", NULL);
  return provoke (gcogen_from_signal (action, "activate", 0), n, emit, action);
}

static void
toggle (const GValue *value, GcogenReply *reply, gpointer action)
{
  g_simple_action_set_enabled (action, !g_action_get_enabled (action));
  gcogen_reply_set_object (reply, NULL);
}

static GcogenGenerator *
make_property (guint n)
{
  static GSimpleAction *action;

  if (action == NULL)
    action = g_simple_action_new ("survey", NULL);
  return provoke (gcogen_from_property (action, "enabled"), n, toggle, action);
}

static void
call_in (const GValue *value, GcogenReply *reply, gpointer listener)
{
  g_autoptr (GSocketAddress) address = g_socket_get_local_address (listener, NULL);
  g_autoptr (GSocket) client = g_socket_new (G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, 0, NULL);
  g_autoptr (GError) error = NULL;

  g_socket_connect (client, address, NULL, &error);
  bench_check (error);
  gcogen_reply_set_object (reply, NULL);
}

static GcogenGenerator *
make_connections (guint n)
{
  static GSocket *listener;

  if (listener == NULL)
    {
      g_autofree char *name = g_uuid_string_random ();
      g_autoptr (GSocketAddress) address =
        g_unix_socket_address_new_with_type (name, -1, G_UNIX_SOCKET_ADDRESS_ABSTRACT);
      g_autoptr (GError) error = NULL;

      listener = g_socket_new (G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, 0, &error);
      if (listener != NULL && g_socket_bind (listener, address, FALSE, &error))
        {
          g_socket_set_listen_backlog (listener, 4096);
          g_socket_listen (listener, &error);
        }
      bench_check (error);
    }
  return provoke (gcogen_accept_connections (listener), n, call_in, listener);
}

void
survey_choose_source (const char *name)
{
  static const Source sources[] = {
    { "frame", make_frame },
    { "fiber", make_fiber },
    { "thread", make_thread },
    { "spans", make_spans },
    { "delegation", make_delegation },
    { "push", make_push },
    { "gtasks", make_gtasks },
    { "async", make_async },
    { "range", make_range },
    { "array", make_array, prepare_array },
    { "values", make_values, prepare_values },
    { "store", make_store, prepare_store },
    { "lines", make_lines, prepare_file },
    { "byte-lines", make_byte_lines, prepare_file },
    { "replaced-lines", make_replaced_lines, prepare_file },
    { "records", make_records, prepare_file },
    { "spawn", make_spawned_lines, prepare_file },
    { "follow", make_followed_lines, prepare_file },
    { "input-stream", make_streamed_lines, prepare_file },
    { "blocks", make_blocks, prepare_file },
    { "walk", make_walk, prepare_file },
    { "watch", make_watch, prepare_folder },
    { "property", make_property },
    { "interval", make_interval },
    { "signal", make_signal },
    { "connections", make_connections },
  };
  GType fundamental = G_TYPE_FUNDAMENTAL (survey_type);

#define CHOOSE(kind)                                                                               \
  (fundamental == G_TYPE_INT      ? int_##kind                                                     \
   : fundamental == G_TYPE_STRING ? string_##kind                                                  \
   : fundamental == G_TYPE_OBJECT ? object_##kind                                                  \
                                  : struct_##kind)

  source = SURVEY_FIND (sources, name);
  size = gcogen_element_type_get (survey_type)->size;
  frame_func = CHOOSE (frame);
  fiber_func = CHOOSE (fiber);
}

void
survey_prepare (guint n)
{
  if (source->prepare != NULL)
    source->prepare (n);
}

GcogenGenerator *
survey_make (guint n)
{
  return source->make (n);
}
