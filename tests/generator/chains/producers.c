/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "producers.h"

#include "ledger.h"
#include "numbers.h"
#include "support/leftovers.h"

#define TIMER_DELAY 50
#define PUSHES_A_DEMAND 3

typedef struct
{
  const Node *node;
  Entry *entry;
  int next;
  int end;
  GcogenGenerator *input;
  NumberText text;
  GcogenTask *child;
  gboolean is_on_stack; /* a fiber or a thread has begun, and has not returned */
  GcogenPushHandle *handle;
  int n_holds; /* on a push handle's close: its own, and one for each answer under way */
} Producer;

static GAsyncQueue *slow_closes;

static GError *
make_failure (void)
{
  return g_error_new_literal (G_IO_ERROR, PRODUCERS_ERROR_CODE, "The source failed");
}

static void
fall_silent (Producer *self)
{
  seeded_trace ("    #%d falls silent", self->node->id);
  ledger_raise (&ledger.has_silent_source);
}

static void
return_true (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  g_task_return_boolean (task, TRUE);
}

static void
call_async (AwaitKind kind, GCancellable *cancellable, GAsyncReadyCallback callback, gpointer data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, data);

  if (kind == AWAIT_GIO_THREAD)
    g_task_run_in_thread (task, return_true);
  else
    g_task_return_boolean (task, TRUE);
}

static gboolean
sleep_for_a_turn (GcogenCoroutine *co, gpointer data, GError **error)
{
  gcogen_sleep (co, 0, NULL);
  return TRUE;
}

static gboolean
wait_for_rest (gpointer data, GCancellable *cancellable, GError **error)
{
  leftovers_wait_for_rest ("an await");
  return TRUE;
}

static void
begin_await (GcogenCoroutine *co, Producer *self, AwaitKind kind)
{
  g_clear_pointer (&self->child, gcogen_task_unref);
  if (kind == AWAIT_CHILD)
    self->child = gcogen_task_spawn_child (co, NULL, GCOGEN_FIBER (sleep_for_a_turn, NULL, NULL));
  if (kind == AWAIT_GIO || kind == AWAIT_GIO_THREAD)
    call_async (kind, GCOGEN_ASYNC (co));
}

/* Returns FALSE with an error, or to suspend a frame. */
static gboolean
finish_await (GcogenCoroutine *co, Producer *self, AwaitKind kind, GError **error)
{
  GAsyncResult *result;

  if (kind == AWAIT_NOTHING)
    return TRUE;
  if (kind == AWAIT_TURN || kind == AWAIT_TIMER)
    return gcogen_sleep (co, kind == AWAIT_TIMER ? TIMER_DELAY : 0, error);
  if (kind == AWAIT_CHILD)
    return gcogen_join (co, self->child, NULL, error);
  if (kind == AWAIT_REST)
    return gcogen_await_thread (co, wait_for_rest, NULL, error);
  result = gcogen_await (co);
  return result != NULL && g_task_propagate_boolean (G_TASK (result), error);
}

static AwaitKind
get_await (Producer *self)
{
  return (self->end - self->next) % self->node->await_period == 0 ? self->node->await
                                                                  : AWAIT_NOTHING;
}

/* A frame's cleanup cannot await, so it shields its other awaits instead. */
static GcogenStep
run_frame (GcogenCoroutine *co, gpointer state)
{
  Producer *self = *(Producer **) state;
  const Node *node = self->node;
  GError *error = NULL;

  GCOGEN_BEGIN (co);
  ledger_note_start (self->entry);
  for (; self->next < self->end; self->next++)
    {
      if (node->cleanup_await != AWAIT_NOTHING)
        gcogen_shield_begin (co);
      begin_await (co, self, get_await (self));
      GCOGEN_AWAIT (co, finish_await (co, self, get_await (self), &error));
      if (node->cleanup_await != AWAIT_NOTHING)
        gcogen_shield_end (co);
      if (error != NULL)
        GCOGEN_FAIL (co, error);

      if (node->type == G_TYPE_INT)
        GCOGEN_YIELD_INT (co, self->next);
      else if (node->is_variant)
        GCOGEN_YIELD_TAKE_STRING (co, g_strdup (number_print (self->text, self->next)));
      else
        GCOGEN_YIELD_STRING (co, number_print (self->text, self->next));
    }

  if (self->input != NULL)
    GCOGEN_AWAIT (co, gcogen_yield_from (co, self->input, &error));
  else if (node->fate == FATE_FAIL)
    error = make_failure ();
  else if (node->fate == FATE_SILENCE)
    {
      fall_silent (self);
      GCOGEN_AWAIT (co, gcogen_sleep (co, G_TIME_SPAN_DAY, &error));
    }
  if (error != NULL)
    GCOGEN_FAIL (co, error);
  GCOGEN_END (co);
}

/* The compiler may keep the address of errno across a yield, so a fiber that goes on must be on the
 * thread where it was. */
static gboolean
await_and_yield (GcogenCoroutine *co, Producer *self, int number, GError **error)
{
  GThread *thread = g_thread_self ();
  gboolean ok;

  begin_await (co, self, get_await (self));
  if (!finish_await (co, self, get_await (self), error))
    return FALSE;

  if (self->node->type == G_TYPE_INT)
    ok = gcogen_yield_int (co, number);
  else if (self->node->is_variant)
    ok = gcogen_yield_take_string (co, g_strdup (number_print (self->text, number)));
  else
    ok = gcogen_yield_string (co, number_print (self->text, number));

  if (ok && thread != g_thread_self ())
    g_error ("Fiber #%d goes on on another thread", self->node->id);
  self->next++;
  return ok;
}

static gboolean
relay (GcogenCoroutine *co, Producer *self, GError **error)
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  int number;

  gcogen_iter_init (&iter, self->input);
  while (number_pull (&iter, self->node->type, &number, error))
    if (!await_and_yield (co, self, number, error))
      return FALSE;
  return *error == NULL;
}

static gboolean
produce (GcogenCoroutine *co, Producer *self, GError **error)
{
  if (self->node->kind == NODE_YIELD_FROM)
    return gcogen_yield_from (co, self->input, error);
  if (self->node->kind == NODE_RELAY)
    return relay (co, self, error);

  while (self->next < self->end)
    if (!await_and_yield (co, self, self->next, error))
      return FALSE;

  if (self->node->fate == FATE_SILENCE)
    {
      fall_silent (self);
      return gcogen_sleep (co, G_TIME_SPAN_DAY, error);
    }
  if (self->node->fate == FATE_FAIL)
    *error = make_failure ();
  return *error == NULL;
}

static gboolean
run_fiber (GcogenCoroutine *co, gpointer data, GError **error)
{
  Producer *self = data;
  g_autoptr (GError) cleanup_error = NULL;
  gboolean ok;

  ledger_note_start (self->entry);
  self->is_on_stack = TRUE;
  ok = produce (co, self, error);

  gcogen_shield_begin (co);
  begin_await (co, self, self->node->cleanup_await);
  finish_await (co, self, self->node->cleanup_await, &cleanup_error);
  if (cleanup_error != NULL && !ledger_read (&ledger.has_lost_loop))
    g_error ("The shielded await of #%d failed: %s", self->node->id, cleanup_error->message);
  gcogen_shield_end (co);
  self->is_on_stack = FALSE;
  return ok;
}

static void
close_input (Producer *self)
{
  g_autoptr (GError) error = NULL;

  seeded_trace ("    #%d closes its input, blocking", self->node->id);
  if (gcogen_generator_close (self->input, NULL, &error))
    ledger_check_cleanups (self->node->input, TRUE, "a close inside a cleanup returns");
  else
    g_assert_error (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);
}

static void
clean_up (gpointer data)
{
  g_autofree Producer *self = data;

  if (self->is_on_stack)
    g_error ("#%d is cleaned up, but its function has not returned", self->node->id);
  if (self->node->kind == NODE_RELAY && self->node->is_variant)
    close_input (self);
  g_clear_object (&self->input);
  g_clear_pointer (&self->child, gcogen_task_unref);
  ledger_note_cleanup (self->entry);
}

static void
clean_up_frame (gpointer state)
{
  clean_up (*(Producer **) state);
}

/* The next demand may come as soon as something is pushed, so this is one push. */
static void
push_some (Producer *self)
{
  int first = g_atomic_int_get (&self->next);
  int length = MIN (PUSHES_A_DEMAND, self->end - first);
  int numbers[PUSHES_A_DEMAND];
  NumberText texts[PUSHES_A_DEMAND];
  const char *strings[PUSHES_A_DEMAND];
  g_autoptr (GError) error = NULL;

  g_atomic_int_set (&self->next, first + length);
  for (int i = 0; i < length; i++)
    strings[i] = number_print (texts[i], numbers[i] = first + i);

  if (length > 0)
    {
      if (!gcogen_push_handle_push (self->handle, self->node->type,
                                    self->node->type == G_TYPE_INT ? (gpointer) numbers : strings,
                                    length, &error))
        g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CLOSED);
    }
  else if (self->node->fate == FATE_END)
    gcogen_push_handle_end (self->handle);
  else if (self->node->fate == FATE_FAIL)
    gcogen_push_handle_fail (self->handle, error = make_failure ());
  else
    fall_silent (self);
}

static void
release_hold (Producer *self)
{
  g_autoptr (GcogenPushHandle) handle = NULL;

  if (!g_atomic_int_dec_and_test (&self->n_holds))
    return;
  handle = self->handle;
  clean_up (self);
  gcogen_push_handle_release_close (handle);
}

static void
answer (GObject *source, GAsyncResult *result, gpointer self)
{
  push_some (self);
  release_hold (self);
}

static void
on_demand (GcogenPushHandle *handle, guint n_wanted, gpointer data)
{
  Producer *self = data;

  ledger_note_start (self->entry);
  g_atomic_int_inc (&self->n_holds);
  if (self->node->await == AWAIT_NOTHING)
    answer (NULL, NULL, self);
  else
    call_async (self->node->await, NULL, answer, self);
}

static gpointer
release_slow_closes (gpointer unused)
{
  while (TRUE)
    {
      Producer *self = g_async_queue_pop (slow_closes);

      if (self->node->cleanup_await == AWAIT_REST)
        leftovers_wait_for_rest ("a close");
      release_hold (self);
    }
  return NULL;
}

void
producers_set_up (void)
{
  slow_closes = g_async_queue_new ();
  g_thread_unref (g_thread_new ("slow-closes", release_slow_closes, NULL));
}

static void
on_close (GcogenPushHandle *handle, gpointer data)
{
  Producer *self = data;

  gcogen_push_handle_hold_close (handle);
  if (self->node->cleanup_await == AWAIT_NOTHING)
    release_hold (self);
  else
    g_async_queue_push (slow_closes, self);
}

GcogenBuffer *
producers_make_buffer (const Node *node)
{
  g_autoptr (GError) error = NULL;
  GcogenBuffer *ring =
    node->capacity > 0 ? gcogen_buffer_new ("ring", node->capacity, &error) : NULL;

  g_assert_no_error (error);
  return ring;
}

static GcogenGenerator *
make_generator (Producer fields)
{
  const Node *node = fields.node;
  g_autoptr (GcogenBuffer) ring = producers_make_buffer (node);
  Producer *self = g_memdup2 (&fields, sizeof fields);

  self->entry = ledger_add (node);
  if (node->producer == PRODUCER_FRAME)
    return gcogen_generator_new (node->type, ring, GCOGEN_FRAME (run_frame, &self, clean_up_frame));
  if (node->producer == PRODUCER_FIBER)
    return gcogen_generator_new (node->type, ring, GCOGEN_FIBER (run_fiber, self, clean_up));
  if (node->producer == PRODUCER_THREAD)
    return gcogen_generator_new (node->type, ring, GCOGEN_THREAD (run_fiber, self, clean_up));

  self->n_holds = 1;
  self->handle = gcogen_push_handle_new (node->type, ring);
  gcogen_push_handle_set_demand_func (self->handle, on_demand, ledger_lend (self),
                                      ledger_note_destroy);
  gcogen_push_handle_set_close_func (self->handle, on_close, ledger_lend (self),
                                     ledger_note_destroy);
  return gcogen_push_handle_create_generator (self->handle);
}

GcogenGenerator *
producers_make_source (const Node *node, int first, int length)
{
  return make_generator ((Producer) { node, .next = first, .end = first + length });
}

GcogenGenerator *
producers_make_stage (const Node *node, GcogenGenerator *input)
{
  return make_generator ((Producer) { node, .input = g_object_ref (input) });
}
