/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "script.h"

#include "specimen.h"
#include "stage.h"

#include <stdlib.h>

void
script_init (PlayScript *self, GType type, const char *text, PlayLog *log, gboolean is_outermost)
{
  *self = (PlayScript) { gcogen_element_type_get (type), g_strdup (text), log, is_outermost };
  g_atomic_int_inc (&log->n_made);
}

static gboolean
is_single (char command)
{
  return command == 'y' || command == 't' || command == 'v';
}

static gboolean
is_span (char command)
{
  return command == 's' || command == 'g';
}

static void
note_thread (PlayScript *self)
{
  GThread *thread = g_thread_self ();

  if (self->is_outermost && self->thread != NULL && self->thread != thread)
    g_atomic_int_inc (&self->log->n_moves);
  self->thread = thread;
}

static gpointer
get_element (const PlayScript *self, int index)
{
  return (guint8 *) self->elements + index * self->type->size;
}

/* What has been lent must come back untouched. */
static void
drop_step (PlayScript *self)
{
  g_clear_pointer (&self->inner, g_free);
  if (self->elements == NULL)
    return;

  if (self->command != 't' && self->command != 'g')
    for (int i = 0; i < self->count; i++)
      {
        g_assert_cmpint (specimen_to_int (self->type->gtype, get_element (self, i)), ==,
                         self->first + i);
        gcogen_element_type_clear (self->type, get_element (self, i), 1);
      }
  for (gsize i = 0; i < self->count * self->type->size / sizeof (int); i++)
    ((volatile int *) self->elements)[i] = -1;
  g_clear_pointer (&self->elements, g_free);
}

static void
make_elements (PlayScript *self)
{
  GType type = self->type->gtype;

  self->first = g_atomic_int_add (&self->log->n_yielded, self->count);
  self->elements = g_malloc (MAX (self->count, 1) * self->type->size);
  for (int i = 0; i < self->count; i++)
    specimen_make (type, self->first + i, get_element (self, i));

  if (self->command == 'v' && g_value_type_transformable (G_TYPE_UINT64, type))
    g_value_set_uint64 (g_value_init (memset (&self->value, 0, sizeof (GValue)), G_TYPE_UINT64),
                        self->first);
  else if (self->command == 'v')
    gcogen_element_type_peek_value (self->type, self->elements, &self->value);
}

static gboolean
read_command (PlayScript *self)
{
  char *end;

  if (self->next == NULL)
    g_atomic_int_inc (&self->log->n_starts);
  if (self->next == NULL || *self->next == '*')
    self->next = self->text;
  self->command = *self->next;
  if (self->command == '\0')
    return FALSE;

  self->n_repeats = self->count = (int) strtol (self->next + 1, &end, 10);
  if (*end == '(')
    {
      const char *start = ++end;

      for (int depth = 1; depth > 0; end++)
        depth += (*end == '(') - (*end == ')');
      self->inner = g_strndup (start, end - start - 1);
    }
  self->next = end + strspn (end, " ");
  return TRUE;
}

gboolean
script_step (PlayScript *self)
{
  PlayLog *log = self->log;
  int n_yielded = g_atomic_int_get (&log->n_yielded);

  note_thread (self);
  drop_step (self);
  g_atomic_int_set (&log->n_accepted, n_yielded);
  if (self->command == 'f')
    g_atomic_int_set (&log->n_flushed, n_yielded);

  while (!is_single (self->command) || self->n_repeats == 0)
    if (!read_command (self))
      return FALSE;
    else if (self->command == 'x')
      log->hook (log->hook_data);
    else if (!is_single (self->command))
      break;

  if (is_single (self->command))
    {
      self->count = 1;
      self->n_repeats--;
    }
  if (is_single (self->command) || is_span (self->command))
    make_elements (self);
  return TRUE;
}

void
script_clear (PlayScript *self)
{
  PlayLog *log = self->log;

  g_assert_nonnull (self->text);
  note_thread (self);
  drop_step (self);
  g_clear_pointer (&self->text, g_free);
  if (self->is_outermost)
    {
      g_atomic_pointer_set (&log->cleanup_thread, g_thread_self ());
      g_atomic_int_set (&log->is_cleaned_up, TRUE);
    }
  g_atomic_int_inc (&log->n_cleanups);
  stage_notify ();
}

static void
return_true (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  g_task_return_boolean (task, TRUE);
}

void
script_call_async (const PlayScript *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                   gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, user_data);

  if (self->command == 'r')
    g_task_run_in_thread (task, return_true);
  else
    g_task_return_boolean (task, TRUE);
}

GError *
script_make_error (void)
{
  return g_error_new_literal (G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE, "As scripted");
}
