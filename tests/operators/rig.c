/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "rig.h"

static int n_alive;

gpointer
rig_hold (gpointer data)
{
  g_atomic_int_inc (&n_alive);
  return data;
}

void
rig_release (gpointer data)
{
  g_assert_cmpint (g_atomic_int_add (&n_alive, -1), >, 0);
}

int
rig_count_alive (void)
{
  return g_atomic_int_get (&n_alive);
}

void
assert_all_freed (void)
{
  while (rig_count_alive () > 0 && g_main_context_iteration (NULL, FALSE))
    ;
  g_assert_cmpint (rig_count_alive (), ==, 0);
}

Token
token_make (int number)
{
  return (Token) { rig_hold (g_memdup2 (&number, sizeof number)) };
}

static void
token_copy (gpointer copy, gconstpointer token)
{
  *(Token *) copy = token_make (*((const Token *) token)->number);
}

void
token_clear (gpointer token)
{
  int *number = ((Token *) token)->number;

  if (number != NULL)
    rig_release (number);
  g_free (number);
}

GCOGEN_DEFINE_STRUCT_TYPE (Token, token, token_copy, token_clear)

int
token_from_value (const GValue *value)
{
  return *((const Token *) g_value_get_boxed (value))->number;
}

void
token_reply (GcogenReply *reply, int number)
{
  gcogen_reply_set_boxed (reply, TYPE_TOKEN, &(Token) { &number });
}

static gboolean
yield_number (GcogenCoroutine *co, int number)
{
  Token token = { &number };

  return gcogen_yield (co, TYPE_TOKEN, &token);
}

static gboolean
follow_script (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  GTimeSpan cleanup = 0;
  gboolean ok = TRUE;

  for (char **word = user_data; ok && *word != NULL; word++)
    if (**word == '+')
      ok = gcogen_sleep (co, g_ascii_strtoll (*word, NULL, 10), error);
    else if (**word == '.')
      ok = gcogen_sleep (co, G_MAXINT64, error);
    else if (**word == '~')
      cleanup = g_ascii_strtoll (*word + 1, NULL, 10);
    else if (**word == '!')
      {
        g_set_error_literal (error, RIG_ERROR, 1, "scripted");
        ok = FALSE;
      }
    else if (**word == '*')
      for (int i = 0; ok; i++)
        ok = yield_number (co, i);
    else
      ok = yield_number (co, (int) g_ascii_strtoll (*word, NULL, 10));

  if (cleanup > 0)
    {
      gcogen_shield_begin (co);
      gcogen_sleep (co, cleanup, NULL);
      gcogen_shield_end (co);
    }
  return *error == NULL;
}

static void
free_script (gpointer words)
{
  rig_release (words);
  g_strfreev (words);
}

GcogenGenerator *
rig_script (const char *script)
{
  return gcogen_generator_new (
    TYPE_TOKEN, NULL,
    GCOGEN_FIBER (follow_script, rig_hold (g_strsplit (script, " ", -1)), free_script));
}

void
rig_run_elsewhere (GcogenSchedulerFunc func, gpointer data)
{
  static GcogenScheduler *pool;

  if (pool == NULL)
    pool = gcogen_scheduler_new ("thread-pool", NULL);
  gcogen_scheduler_post_func (pool, func, data, NULL, NULL);
}

GcogenScheduler *
rig_manual (double preempt_probability, guint seed)
{
  g_autoptr (GError) error = NULL;
  GcogenScheduler *manual = gcogen_scheduler_new ("manual", &error);

  g_assert_no_error (error);
  g_object_set (manual, "preempt-probability", preempt_probability, "seed", seed, NULL);
  return manual;
}

static void
log_element (Watcher *self, gconstpointer element)
{
  const Token *tokens;
  gsize count;

  if (self->element_type == TYPE_TOKEN)
    {
      g_string_append_printf (self->log, "%d", *((const Token *) element)->number);
      return;
    }

  tokens = gcogen_chunk_get_elements (*(GcogenChunk *const *) element, TYPE_TOKEN, &count);
  for (gsize i = 0; i < count; i++)
    g_string_append_printf (self->log, "%c%d", i == 0 ? '[' : ',', *tokens[i].number);
  g_string_append_c (self->log, ']');
}

static void
watch (gpointer data)
{
  Watcher *self = data;
  gint64 now = gcogen_scheduler_get_time (self->manual);

  while (!self->is_over)
    {
      GcogenRun run;
      GcogenStatus status = gcogen_iter_pull (&self->iter, self->waiter, &run, &self->error);

      if (status == GCOGEN_STATUS_PENDING)
        return;
      self->is_over = status != GCOGEN_STATUS_READY;
      if (self->is_over)
        g_string_append (self->log, status == GCOGEN_STATUS_END ? "end" : "error");
      else if (run.n_elements > 0)
        log_element (self, run.elements);
      if (self->is_over || run.n_elements > 0)
        g_string_append_printf (self->log, "@%" G_GINT64_FORMAT "%s", now,
                                self->is_over ? "" : " ");
      gcogen_iter_advance (&self->iter, MIN (run.n_elements, 1));

      if (gcogen_waiter_need_preempt (self->waiter))
        {
          gcogen_waiter_wake (self->waiter);
          return;
        }
    }
}

void
watcher_start_on (Watcher *self, GcogenGenerator *generator, GcogenScheduler *manual)
{
  *self = (Watcher) { g_object_ref (manual), .log = g_string_new (NULL) };
  self->element_type = gcogen_generator_get_element_type (generator);
  self->waiter = gcogen_waiter_new (self->manual, watch, self);
  gcogen_iter_init (&self->iter, generator);
  gcogen_waiter_wake (self->waiter);
}

void
watcher_start (Watcher *self, GcogenGenerator *generator, double preempt_probability)
{
  g_autoptr (GcogenScheduler) manual = rig_manual (preempt_probability, 1);

  watcher_start_on (self, generator, manual);
}

void
watcher_advance (Watcher *self, GTimeSpan span)
{
  g_signal_emit_by_name (self->manual, "advance", span);
}

void
watcher_clear (Watcher *self)
{
  self->is_over = TRUE;
  if (!gcogen_iter_close (&self->iter, self->waiter))
    {
      watcher_advance (self, G_TIME_SPAN_SECOND);
      g_assert_true (gcogen_iter_close (&self->iter, self->waiter));
    }
  g_assert_cmpint (rig_count_alive (), ==, 0);

  gcogen_waiter_retire (self->waiter);
  gcogen_scheduler_shutdown (self->manual);
  g_object_unref (self->manual);
  g_string_free (self->log, TRUE);
  g_clear_error (&self->error);
}

void
assert_timeline (GcogenGenerator *generator, const char *expected)
{
  Watcher watcher;

  watcher_start (&watcher, generator, 0);
  g_object_unref (generator);
  watcher_advance (&watcher, G_TIME_SPAN_SECOND);
  g_assert_cmpstr (watcher.log->str, ==, expected);
  watcher_clear (&watcher);
}

void
rig_replace (GcogenGenerator **slot, GcogenGenerator *generator)
{
  g_object_unref (*slot);
  *slot = generator;
}
