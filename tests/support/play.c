/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "play.h"

#include <stdlib.h>
#include <string.h>

typedef struct
{
  const PlayKind *kind;
  GType type;
  char *script;
  PlayLog *log;

  const char *next;
  char command;
  int count;
  char text[16];
  GArray *span;
  GcogenGenerator *delegate;
} Play;

static GcogenBody make_body (const PlayKind *kind, GType type, char *script, PlayLog *log,
                             Play *play);

/* Returns where the command ends. */
static const char *
make_delegate (Play *play, const char *script)
{
  g_autoptr (GcogenBuffer) buffer = play_buffer_new (play->kind);
  const char *end = script;
  Play inner;

  for (int depth = 1; depth > 0; end++)
    depth += (*end == '(') - (*end == ')');
  g_clear_object (&play->delegate);
  play->delegate = gcogen_generator_new (
    play->type, buffer,
    make_body (play->kind, play->type, g_strndup (script, end - script - 1), play->log, &inner));
  return end;
}

static gboolean
read_command (Play *play)
{
  char *end;

  if (play->next == NULL)
    g_atomic_int_inc (&play->log->n_starts);
  if (play->next == NULL || *play->next == '*')
    play->next = play->script;
  if (*play->next == '\0')
    return FALSE;

  play->command = *play->next;
  play->count = (int) strtol (play->next + 1, &end, 10);
  play->next = play->command == 'd' ? make_delegate (play, end + 1) : end;
  play->next += strspn (play->next, " ");
  return TRUE;
}

static int
next_int (Play *play)
{
  return g_atomic_int_add (&play->log->n_yielded, 1);
}

static const char *
next_text (Play *play)
{
  g_snprintf (play->text, sizeof play->text, "%d", next_int (play));
  return play->text;
}

static const GValue *
next_value (Play *play, GValue *value)
{
  g_value_set_int64 (g_value_init (value, G_TYPE_INT64), next_int (play));
  return value;
}

static void
clear_string (gpointer element)
{
  g_free (*(char **) element);
}

static void
make_span (Play *play)
{
  gboolean is_int = play->type == G_TYPE_INT;

  g_clear_pointer (&play->span, g_array_unref);
  play->span = g_array_new (FALSE, FALSE, is_int ? sizeof (int) : sizeof (char *));
  if (!is_int)
    g_array_set_clear_func (play->span, clear_string);
  g_array_set_size (play->span, play->count);
  for (int i = 0; i < play->count; i++)
    if (is_int)
      g_array_index (play->span, int, i) = next_int (play);
    else
      g_array_index (play->span, char *, i) = g_strdup (next_text (play));
}

static void
return_true (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  g_task_return_boolean (task, TRUE);
}

static void
round_trip_async (GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, user_data);

  g_task_run_in_thread (task, return_true);
}

static GError *
make_error (void)
{
  return g_error_new_literal (G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE, "As scripted");
}

static GTimeSpan
get_delay (const Play *play)
{
  return play->command == 'p' ? G_TIME_SPAN_DAY : play->count;
}

static gboolean
yield_one (GcogenCoroutine *co, Play *play)
{
  GValue value = G_VALUE_INIT;

  if (play->command == 'v')
    return gcogen_yield_value (co, next_value (play, &value));
  if (play->type == G_TYPE_INT)
    return gcogen_yield_int (co, next_int (play));
  if (play->command == 't')
    return gcogen_yield_take_string (co, g_strdup (next_text (play)));
  return gcogen_yield_string (co, next_text (play));
}

static gboolean
play_fiber (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  Play *play = user_data;
  gboolean ok = TRUE;

  while (ok && read_command (play))
    switch (play->command)
      {
      case 's':
        make_span (play);
        if (play->type == G_TYPE_INT)
          ok = gcogen_yield_span (co, G_TYPE_INT, (int *) (gpointer) play->span->data, play->count);
        else
          ok = gcogen_yield_span (co, G_TYPE_STRING, (char **) (gpointer) play->span->data,
                                  play->count);
        break;
      case 'd':
        ok = gcogen_yield_from (co, play->delegate, error);
        break;
      case 'f':
        ok = gcogen_flush (co);
        break;
      case 'w':
      case 'p':
        ok = gcogen_sleep (co, get_delay (play), error);
        break;
      case 'r':
        round_trip_async (GCOGEN_ASYNC (co));
        ok = g_task_propagate_boolean (G_TASK (gcogen_await (co)), error);
        break;
      case 'e':
        *error = make_error ();
        return FALSE;
      default:
        while (ok && play->count-- > 0)
          ok = yield_one (co, play);
      }
  return ok;
}

static GcogenStep
play_frame (GcogenCoroutine *co, gpointer state)
{
  Play *play = state;
  GAsyncResult *result;
  GError *error = NULL;

  GCOGEN_BEGIN (co);
  while (read_command (play))
    {
      if (play->command == 's')
        make_span (play);

      if (play->command == 's' && play->type == G_TYPE_INT)
        GCOGEN_YIELD_SPAN (co, G_TYPE_INT, (int *) (gpointer) play->span->data, play->count);
      else if (play->command == 's')
        GCOGEN_YIELD_SPAN (co, G_TYPE_STRING, (char **) (gpointer) play->span->data, play->count);
      else if (play->command == 'd')
        GCOGEN_AWAIT (co, gcogen_yield_from (co, play->delegate, &error));
      else if (play->command == 'f')
        GCOGEN_FLUSH (co);
      else if (play->command == 'w' || play->command == 'p')
        GCOGEN_AWAIT (co, gcogen_sleep (co, get_delay (play), &error));
      else if (play->command == 'e')
        error = make_error ();
      else if (play->command == 'r')
        {
          round_trip_async (GCOGEN_ASYNC (co));
          GCOGEN_AWAIT (co, result = gcogen_await (co));
          g_task_propagate_boolean (G_TASK (result), &error);
        }
      else
        while (play->count-- > 0)
          if (play->command == 'v')
            GCOGEN_YIELD_VALUE (co, next_value (play, &(GValue) G_VALUE_INIT));
          else if (play->type == G_TYPE_INT)
            GCOGEN_YIELD_INT (co, next_int (play));
          else if (play->command == 't')
            GCOGEN_YIELD_TAKE_STRING (co, g_strdup (next_text (play)));
          else
            GCOGEN_YIELD_STRING (co, next_text (play));

      if (error != NULL)
        GCOGEN_FAIL (co, error);
    }
  GCOGEN_END (co);
}

static void
play_clear (gpointer data)
{
  Play *play = data;

  g_clear_pointer (&play->span, g_array_unref);
  g_clear_object (&play->delegate);
  g_free (play->script);
  g_atomic_pointer_set (&play->log->cleanup_thread, g_thread_self ());
  g_atomic_int_inc (&play->log->n_cleanups);
}

static void
play_free (gpointer data)
{
  play_clear (data);
  g_free (data);
}

/* Takes @script. A frame's body points to @play. */
static GcogenBody
make_body (const PlayKind *kind, GType type, char *script, PlayLog *log, Play *play)
{
  *play = (Play){ kind, type, script, log };
  g_atomic_int_inc (&log->n_made);
  if (kind->is_frame)
    return GCOGEN_FRAME (play_frame, play, play_clear);
  if (kind->is_thread)
    return GCOGEN_THREAD (play_fiber, g_memdup2 (play, sizeof *play), play_free);
  return GCOGEN_FIBER (play_fiber, g_memdup2 (play, sizeof *play), play_free);
}

GcogenBuffer *
play_buffer_new (const PlayKind *kind)
{
  g_autoptr (GError) error = NULL;
  GcogenBuffer *buffer =
    kind->buffer != NULL ? gcogen_buffer_new (kind->buffer, kind->capacity, &error) : NULL;

  g_assert_no_error (error);
  return buffer;
}

GcogenGenerator *
play_new (const PlayKind *kind, GType type, const char *script, PlayLog *log)
{
  g_autoptr (GcogenBuffer) buffer = play_buffer_new (kind);
  Play play;

  return gcogen_generator_new (type, buffer, make_body (kind, type, g_strdup (script), log, &play));
}

void
play_start (GcogenIter *iter, const PlayKind *kind, GType type, const char *script, PlayLog *log)
{
  g_autoptr (GcogenBuffer) buffer = play_buffer_new (kind);
  Play play;

  gcogen_iter_start (iter, type, buffer, make_body (kind, type, g_strdup (script), log, &play));
}

void
play_add_test (const char *path, void (*test) (const PlayKind *kind))
{
  static const PlayKind kinds[] = {
    { "frame", TRUE },
    { "frame-ring1", TRUE, "ring", 1 },
    { "frame-ring4", TRUE, "ring", 4 },
    { "frame-ring16", TRUE, "ring", 16 },
    { "frame-array", TRUE, "array", 300 },
    { "frame-budget", TRUE, "budget", 16 },
    { "fiber", FALSE },
    { "fiber-ring2", FALSE, "ring", 2 },
    { "fiber-ring16", FALSE, "ring", 16 },
    { "fiber-ring", FALSE, "ring", 0 },
    { "fiber-array", FALSE, "array", 300 },
    { "fiber-budget", FALSE, "budget", 16 },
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
  return G_VALUE_HOLDS_INT (value) ? g_value_get_int (value)
                                   : (int) strtol (g_value_get_string (value), NULL, 10);
}

void
play_keep_result (GObject *source, GAsyncResult *result, gpointer slot)
{
  g_assert_null (*(GAsyncResult **) slot);
  *(GAsyncResult **) slot = g_object_ref (result);
}

void
play_wait_for (GAsyncResult **slot)
{
  while (*slot == NULL)
    g_main_context_iteration (g_main_context_get_thread_default (), TRUE);
}

void
play_run_until_idle (void)
{
  while (g_main_context_iteration (g_main_context_get_thread_default (), FALSE))
    ;
}

int
play_next_async (GcogenGenerator *generator, GCancellable *cancellable, GError **error)
{
  g_autoptr (GAsyncResult) result = NULL;
  const GValue *value;

  gcogen_generator_next_async (generator, cancellable, play_keep_result, &result);
  g_assert_null (result);
  play_wait_for (&result);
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

  gcogen_task_join_async (task, NULL, play_keep_result, &result);
  play_wait_for (&result);
  gcogen_task_join_finish (task, result, NULL, &error);
  g_assert_no_error (error);
}
