/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "play.h"

#include "pusher.h"
#include "specimen.h"

typedef struct
{
  PlayScript script;
  const PlayKind *kind;
  GcogenGenerator *delegate;
  GcogenIter iter;
  gboolean is_relaying;
  gconstpointer relayed;
  gint64 outer_timeout;
  char byte;
} Play;

#define ELEMENTS(CType) ((CType *) (play->is_relaying ? play->relayed : script->elements))
#define IS(letter, of_type) (command == (letter) && type == (of_type))
#define IS_OBJECT(letter) (command == (letter) && G_TYPE_IS_OBJECT (type))

/* Each yield: when it is the one to use, its two forms, and its arguments. */
#define EACH_YIELD(DO)                                                                             \
  DO (command == 'f', FLUSH, FRAME_FLUSH, )                                                        \
  DO (command == 'v', gcogen_yield_value, GCOGEN_YIELD_VALUE, &script->value)                      \
  DO (IS ('y', G_TYPE_INT), gcogen_yield_int, GCOGEN_YIELD_INT, *ELEMENTS (int))                   \
  DO (IS ('y', G_TYPE_INT64), gcogen_yield_int64, GCOGEN_YIELD_INT64, *ELEMENTS (gint64))          \
  DO (IS ('y', G_TYPE_DOUBLE), gcogen_yield_double, GCOGEN_YIELD_DOUBLE, *ELEMENTS (double))       \
  DO (IS ('y', G_TYPE_STRING), gcogen_yield_string, GCOGEN_YIELD_STRING, *ELEMENTS (char *))       \
  DO (IS ('t', G_TYPE_STRING), gcogen_yield_take_string, GCOGEN_YIELD_TAKE_STRING,                 \
      *ELEMENTS (char *))                                                                          \
  DO (IS_OBJECT ('y'), gcogen_yield_object, GCOGEN_YIELD_OBJECT, *ELEMENTS (gpointer))             \
  DO (IS_OBJECT ('t'), gcogen_yield_take_object, GCOGEN_YIELD_TAKE_OBJECT, *ELEMENTS (gpointer))   \
  DO (IS ('y', GCOGEN_TYPE_VIEW), gcogen_yield_view, GCOGEN_YIELD_VIEW,                            \
      ELEMENTS (GcogenView)->data, ELEMENTS (GcogenView)->length)                                  \
  SPECIMEN_EACH_SIZE (EACH_SIZED_YIELD, DO)

#define EACH_SIZED_YIELD(bytes, DO)                                                                \
  DO (command == 'y' && size == bytes, gcogen_yield, GCOGEN_YIELD, type,                           \
      ELEMENTS (Specimen##bytes))                                                                  \
  DO (command == 't' && size == bytes, gcogen_yield_take, GCOGEN_YIELD_TAKE, type,                 \
      ELEMENTS (Specimen##bytes))                                                                  \
  DO (command == 's' && size == bytes, gcogen_yield_span, GCOGEN_YIELD_SPAN, type,                 \
      ELEMENTS (Specimen##bytes), script->count)                                                   \
  DO (command == 'g' && size == bytes, gcogen_yield_take_span, GCOGEN_YIELD_TAKE_SPAN, type,       \
      ELEMENTS (Specimen##bytes), script->count)

#define FLUSH(co, ...) gcogen_flush (co)
#define FRAME_FLUSH(co, ...) GCOGEN_FLUSH (co)

#define IN_A_FIBER(condition, yield, YIELD, ...)                                                   \
  if (condition)                                                                                   \
    return yield (co, __VA_ARGS__);

#define IN_A_FRAME(condition, yield, YIELD, ...)                                                   \
  if (condition)                                                                                   \
    {                                                                                              \
      YIELD (co, __VA_ARGS__);                                                                     \
      continue;                                                                                    \
    }

static GcogenGenerator *make_generator (const PlayKind *kind, GType type, const char *text,
                                        PlayLog *log, gboolean is_outermost);
static void start_iter (GcogenIter *iter, const PlayKind *kind, GType type, const char *text,
                        PlayLog *log, gboolean is_outermost);

static gboolean
help (GcogenCoroutine *co, gpointer log, GError **error)
{
  return !gcogen_sleep (co, G_TIME_SPAN_DAY, NULL);
}

static void
end_helper (gpointer log)
{
  g_atomic_int_add (&((PlayLog *) log)->n_helpers, -1);
}

/* Does what needs no suspending, and returns the command; or NUL at the end. */
static char
begin_step (GcogenCoroutine *co, Play *play)
{
  const PlayKind *inner = play->kind->inner != NULL ? play->kind->inner : play->kind;
  PlayScript *script = &play->script;

  if (play->is_relaying)
    return 'i';
  g_clear_object (&play->delegate);
  if (!script_step (script))
    return '\0';

  if (script->command == 'd')
    play->delegate = make_generator (inner, script->type->gtype, script->inner, script->log, FALSE);
  else if (script->command == 'i')
    start_iter (&play->iter, inner, script->type->gtype, script->inner, script->log, FALSE);
  else if (script->command == 'a' || script->command == 'r')
    script_call_async (script, GCOGEN_ASYNC (co));
  else if (script->command == 'b')
    g_input_stream_read_async (script->log->stream, &play->byte, 1, G_PRIORITY_DEFAULT,
                               GCOGEN_ASYNC (co));
  else if (script->command == 'o')
    play->outer_timeout = gcogen_timeout_begin (co, 0);
  else if (script->command == 'n')
    __atomic_store_n ((gsize *) co->preempt, G_MAXSIZE, __ATOMIC_RELAXED);
  else if (script->command == 'h')
    {
      g_atomic_int_inc (&script->log->n_helpers);
      gcogen_task_unref (
        gcogen_task_spawn_child (co, NULL, GCOGEN_FIBER (help, script->log, end_helper)));
    }
  return script->command;
}

/* Returns FALSE with an error, or to suspend a frame. */
static gboolean
await_step (GcogenCoroutine *co, Play *play, GError **error)
{
  const PlayScript *script = &play->script;
  GAsyncResult *result;

  switch (script->command)
    {
    case 'd':
      return gcogen_yield_from (co, play->delegate, error);
    case 'w':
      return gcogen_sleep (co, script->count, error);
    case 'q':
      gcogen_sleep (co, 0, NULL);
      return TRUE;
    case 'p':
      return gcogen_sleep (co, G_TIME_SPAN_DAY, error);
    case 'a':
    case 'r':
      result = gcogen_await (co);
      return result != NULL && g_task_propagate_boolean (G_TASK (result), error);
    case 'b':
      result = gcogen_await (co);
      return result != NULL && g_input_stream_read_finish (script->log->stream, result, error) > 0;
    case 'z':
      gcogen_sleep (co, G_TIME_SPAN_DAY, error);
      if (!g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT))
        return FALSE;
      g_clear_error (error);
      gcogen_timeout_end (co, play->outer_timeout, NULL);
      return TRUE;
    case 'e':
      *error = script_make_error ();
      return FALSE;
    default:
      return TRUE;
    }
}

static void
pull_to_relay (Play *play, GError **error)
{
  play->relayed = specimen_pull (&play->iter, play->script.type, NULL, error);
  play->is_relaying = play->relayed != NULL;
}

static void
play_clear (gpointer data)
{
  Play *play = data;

  gcogen_iter_clear (&play->iter);
  g_clear_object (&play->delegate);
  script_clear (&play->script);
}

static void
play_free (gpointer data)
{
  play_clear (data);
  g_free (data);
}

static Play *
init_callee (Play *callee, const Play *caller)
{
  const PlayScript *script = &caller->script;

  *callee = (Play) { .kind = caller->kind };
  script_init (&callee->script, script->type->gtype, script->inner, script->log, FALSE);
  return callee;
}

static gboolean play_fiber (GcogenCoroutine *co, gpointer user_data, GError **error);

static gboolean
step_fiber (GcogenCoroutine *co, Play *play, char command, GError **error)
{
  PlayScript *script = &play->script;
  GType type = script->type->gtype;
  gsize size = script->type->size;

  if (command == 'c')
    {
      Play callee;
      gboolean ok = play_fiber (co, init_callee (&callee, play), error);

      play_clear (&callee);
      return ok;
    }

  if (command == 'i')
    {
      pull_to_relay (play, error);
      if (!play->is_relaying)
        {
          gcogen_iter_clear (&play->iter);
          return *error == NULL;
        }
      command = 'y';
    }

  EACH_YIELD (IN_A_FIBER)
  return await_step (co, play, error);
}

static gboolean
play_fiber (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  Play *play = user_data;
  gboolean ok = TRUE;

  for (char command; ok && (command = begin_step (co, play)) != '\0';)
    ok = step_fiber (co, play, command, error);
  gcogen_iter_clear (&play->iter);
  return ok;
}

static GcogenStep
play_frame (GcogenCoroutine *co, gpointer state)
{
  Play *play = state;
  PlayScript *script = &play->script;
  GType type = script->type->gtype;
  gsize size = script->type->size;
  GError *error = NULL;
  char command;
  Play callee;

  GCOGEN_BEGIN (co);
  while (error == NULL && (command = begin_step (co, play)) != '\0')
    {
      if (command == 'c')
        {
          init_callee (&callee, play);
          GCOGEN_CALL (co, GCOGEN_FRAME (play_frame, &callee, play_clear));
          continue;
        }

      if (command == 'i')
        {
          GCOGEN_AWAIT_ITER (co, &play->iter, pull_to_relay (play, &error));
          if (!play->is_relaying)
            {
              gcogen_iter_clear (&play->iter);
              continue;
            }
          command = 'y';
        }

      EACH_YIELD (IN_A_FRAME)
      GCOGEN_AWAIT (co, await_step (co, play, &error));
    }
  if (error != NULL)
    GCOGEN_FAIL (co, error);
  GCOGEN_END (co);
}

static GcogenBuffer *
get_buffer (const PlayKind *kind)
{
  return kind->reused != NULL ? g_object_ref (kind->reused)
                              : specimen_track (play_buffer_new (kind));
}

/* A frame's body points to @play. */
static GcogenBody
make_body (Play *play)
{
  if (play->kind->is_frame)
    return GCOGEN_FRAME (play_frame, play, play_clear);
  if (play->kind->is_thread)
    return GCOGEN_THREAD (play_fiber, g_memdup2 (play, sizeof *play), play_free);
  return GCOGEN_FIBER (play_fiber, g_memdup2 (play, sizeof *play), play_free);
}

static GcogenGenerator *
make_generator (const PlayKind *kind, GType type, const char *text, PlayLog *log,
                gboolean is_outermost)
{
  g_autoptr (GcogenBuffer) buffer = get_buffer (kind);
  Play play = { .kind = kind };

  if (kind->is_push)
    return specimen_track (pusher_new (type, buffer, text, log, is_outermost));
  script_init (&play.script, type, text, log, is_outermost);
  return specimen_track (gcogen_generator_new (type, buffer, make_body (&play)));
}

static void
start_iter (GcogenIter *iter, const PlayKind *kind, GType type, const char *text, PlayLog *log,
            gboolean is_outermost)
{
  if (kind->is_push)
    {
      g_autoptr (GcogenGenerator) generator = make_generator (kind, type, text, log, is_outermost);

      gcogen_iter_init (iter, generator);
    }
  else
    {
      g_autoptr (GcogenBuffer) buffer = get_buffer (kind);
      Play play = { .kind = kind };

      script_init (&play.script, type, text, log, is_outermost);
      gcogen_iter_start (iter, type, buffer, make_body (&play));
    }
}

static gboolean
is_under_limit (GcogenBuffer *buffer, gpointer limit)
{
  return gcogen_buffer_get_size (buffer) < GPOINTER_TO_UINT (limit);
}

GcogenBuffer *
play_buffer_new (const PlayKind *kind)
{
  g_autoptr (GcogenBuffer) buffer = NULL;
  g_autoptr (GError) error = NULL;

  if (kind->buffer == NULL)
    return NULL;

  buffer = gcogen_buffer_new (kind->buffer, kind->capacity, &error);
  g_assert_no_error (error);
  if (kind->max_bytes > 0)
    g_object_set (buffer, "max-bytes", (guint64) kind->max_bytes, NULL);
  if (kind->limit > 0)
    return gcogen_policy_buffer_new (buffer, is_under_limit, GUINT_TO_POINTER (kind->limit), NULL);
  return g_steal_pointer (&buffer);
}

GcogenGenerator *
play_new (const PlayKind *kind, GType type, const char *script, PlayLog *log)
{
  return make_generator (kind, type, script, log, TRUE);
}

void
play_start (GcogenIter *iter, const PlayKind *kind, GType type, const char *script, PlayLog *log)
{
  start_iter (iter, kind, type, script, log, TRUE);
}

void
play_add_test (const char *path, void (*test) (const PlayKind *kind))
{
  static const PlayKind kinds[] = {
    { "frame", .is_frame = TRUE },
    { "frame-ring1", "ring", 1, .is_frame = TRUE },
    { "frame-ring4", "ring", 4, .is_frame = TRUE },
    { "frame-ring16", "ring", 16, .is_frame = TRUE },
    { "frame-array", "array", 300, .is_frame = TRUE },
    { "frame-budget", "budget", 16, .is_frame = TRUE },
    { "fiber" },
    { "fiber-ring2", "ring", 2 },
    { "fiber-ring16", "ring", 16 },
    { "fiber-ring", "ring", 0 },
    { "fiber-array", "array", 300 },
    { "fiber-budget", "budget", 16 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    {
      g_autofree char *name = g_strconcat (path, "/", kinds[i].name, NULL);

      g_test_add_data_func (name, &kinds[i], (GTestDataFunc) test);
    }
}

int
play_value_to_int (const GValue *value)
{
  return specimen_value_to_int (value);
}

int
play_next_async (GcogenGenerator *generator, GCancellable *cancellable, GError **error)
{
  g_autoptr (GAsyncResult) result = NULL;
  const GValue *value;

  gcogen_generator_next_async (generator, cancellable, keep_result, &result);
  g_assert_null (result);
  wait_for_result (&result);
  return gcogen_generator_next_finish (generator, result, &value, error) == GCOGEN_STATUS_READY
           ? play_value_to_int (value)
           : -1;
}

int
play_next (GcogenGenerator *generator, GError **error)
{
  const GValue *value;

  return gcogen_generator_next (generator, &value, NULL, error) == GCOGEN_STATUS_READY
           ? play_value_to_int (value)
           : -1;
}

void
play_run_task (GcogenBody body)
{
  g_autoptr (GcogenTask) task = gcogen_task_spawn (NULL, body);
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;

  gcogen_task_join_async (task, NULL, keep_result, &result);
  wait_for_result (&result);
  gcogen_task_join_finish (task, result, NULL, &error);
  g_assert_no_error (error);
}
