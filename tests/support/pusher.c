/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "pusher.h"

typedef struct
{
  PlayScript script;
  GcogenPushHandle *handle;
  gboolean is_calling;
  gboolean is_closed;
} Pusher;

static void
push_nothing (Pusher *self)
{
  gcogen_push_handle_push_values (self->handle, NULL, 0, NULL);
}

static void
on_called (GObject *source, GAsyncResult *result, gpointer data)
{
  Pusher *self = data;

  self->is_calling = FALSE;
  if (self->is_closed)
    gcogen_push_handle_release_close (self->handle);
  else
    push_nothing (self);
}

static void
on_demand (GcogenPushHandle *handle, guint n_wanted, gpointer data)
{
  Pusher *self = data;
  PlayScript *script = &self->script;
  GType type = script->type->gtype;
  g_autoptr (GError) error = NULL;

  g_assert_cmpuint (n_wanted, >, 0);
  g_assert_false (self->is_calling || self->is_closed);

  switch (script_step (script) ? script->command : '\0')
    {
    case '\0':
      gcogen_push_handle_end (handle);
      break;
    case 'y':
    case 's':
      gcogen_push_handle_push (handle, type, script->elements, script->count, NULL);
      break;
    case 't':
    case 'g':
      gcogen_push_handle_push_take (handle, type, script->elements, script->count, NULL);
      break;
    case 'v':
      gcogen_push_handle_push_value (handle, &script->value, NULL);
      break;
    case 'w':
    case 'a':
    case 'r':
      self->is_calling = TRUE;
      script_call_async (script, NULL, on_called, self);
      break;
    case 'e':
      gcogen_push_handle_fail (handle, error = script_make_error ());
      break;
    case 'p':
      break;
    default:
      push_nothing (self);
    }
}

static void
on_close (GcogenPushHandle *handle, gpointer data)
{
  Pusher *self = data;

  g_assert_false (self->is_closed);
  self->is_closed = TRUE;
  if (self->is_calling)
    gcogen_push_handle_hold_close (handle);
}

static void
pusher_free (gpointer data)
{
  Pusher *self = data;

  g_assert_true (self->is_closed && !self->is_calling);
  script_clear (&self->script);
  g_free (self);
}

GcogenGenerator *
pusher_new (GType type, GcogenBuffer *buffer, const char *text, PlayLog *log, gboolean is_outermost)
{
  g_autoptr (GcogenPushHandle) handle = gcogen_push_handle_new (type, buffer);
  Pusher *self = g_new0 (Pusher, 1);

  self->handle = handle;
  script_init (&self->script, type, text, log, is_outermost);
  g_strdelimit (self->script.text, "()", ' ');
  gcogen_push_handle_set_demand_func (handle, on_demand, self, NULL);
  gcogen_push_handle_set_close_func (handle, on_close, self, pusher_free);
  return gcogen_push_handle_create_generator (handle);
}
