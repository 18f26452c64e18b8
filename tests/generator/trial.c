/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "trial.h"

#include "support/specimen.h"

typedef struct
{
  TrialProducers producer;
  void (*func) (Trial *trial);
} Test;

static const char *const producer_names[] = { "frame", "fiber", "thread", "run-on", "push" };

static const PlayKind buffers[] = {
  { "no buffer" },
  { "ring of 1", .buffer = "ring", .capacity = 1 },
  { "ring of 2", .buffer = "ring", .capacity = 2 },
  { "ring of 4", .buffer = "ring", .capacity = 4 },
  { "ring of 16", .buffer = "ring", .capacity = 16 },
  { "ring of 0", .buffer = "ring" },
  { "array of 100", .buffer = "array", .capacity = 100 },
  { "budget of 1 byte", .buffer = "budget", .capacity = 16, .max_bytes = 1 },
  { "always full", .buffer = "ring", .capacity = 16, .limit = 1 },
  { "latest", .buffer = "latest", .capacity = 4 },
};

static const struct
{
  const char *name;
  double preemption;
  gboolean is_manual;
  StageVenue venue;
} schedulers[] = {
  { "manual, always preempting", 1, TRUE, STAGE_BASE },    { "main context", 0, FALSE, STAGE_BASE },
  { "strand, always preempting", 1, FALSE, STAGE_STRAND }, { "thread pool", 0, FALSE, STAGE_POOL },
  { "strand on a pool", 0, FALSE, STAGE_POOL_STRAND },
};

static void
end_play (Trial *self)
{
  PlayLog *log = &self->log;

  g_clear_object (&self->generator);
  STAGE_WAIT_UNTIL (self->stage,
                    g_atomic_int_get (&log->n_cleanups) >= g_atomic_int_get (&log->n_made)
                      && specimen_count_live () == 0);
  g_assert_cmpint (g_atomic_int_get (&log->n_cleanups), ==, g_atomic_int_get (&log->n_made));
  g_assert_cmpint (g_atomic_int_get (&log->n_starts), <=, 1);
  g_assert_cmpint (g_atomic_int_get (&log->n_helpers), ==, 0);
}

static void
run_trials (gconstpointer data)
{
  const Test *test = data;

  for (gsize i = 0; i < G_N_ELEMENTS (schedulers); i++)
    for (gsize j = 0; j < G_N_ELEMENTS (buffers); j++)
      {
        Trial trial = { test->producer, buffers[j], g_strcmp0 (buffers[j].buffer, "latest") == 0,
                        stage_enter (schedulers[i].is_manual, schedulers[i].preemption, 0),
                        schedulers[i].venue };

        g_test_message ("%s; %s", schedulers[i].name, buffers[j].name);
        trial.kind.is_frame = test->producer == TRIAL_FRAME;
        trial.kind.is_thread = test->producer == TRIAL_THREAD;
        trial.kind.is_push = test->producer == TRIAL_PUSH;
        test->func (&trial);
        end_play (&trial);
        stage_leave (trial.stage);
      }
}

void
trial_add_test (const char *path, TrialProducers producers, void (*test) (Trial *trial))
{
  for (gsize i = 0; i < G_N_ELEMENTS (producer_names); i++)
    if ((producers & 1 << i) != 0)
      {
        g_autofree char *name = g_strconcat (path, "/", producer_names[i], NULL);

        g_test_add_data_func_full (name, g_memdup2 (&(Test) { 1 << i, test }, sizeof (Test)),
                                   run_trials, g_free);
      }
}

static void
count_hook (gpointer data)
{
  g_atomic_int_inc (&((Trial *) data)->n_hooks);
  stage_notify ();
}

void
trial_play (Trial *self, GType type, const char *script)
{
  static const PlayKind fiber = { "fiber" };
  g_autoptr (GcogenGenerator) there = NULL;
  g_autoptr (GcogenBuffer) buffer = NULL;

  end_play (self);
  self->log = (PlayLog) { .hook = count_hook, .hook_data = self };
  self->n_hooks = self->n_seen = 0;
  if (self->producer != TRIAL_RUN_ON)
    {
      self->generator = play_new (&self->kind, type, script, &self->log);
      return;
    }

  there = play_new (&fiber, type, script, &self->log);
  buffer = specimen_track (play_buffer_new (&self->kind));
  self->generator =
    specimen_track (gcogen_generator_run_on (there, self->stage->schedulers[STAGE_POOL], buffer));
}

void
trial_wait_for_hooks (Trial *self, int n_hooks)
{
  STAGE_WAIT_UNTIL (self->stage, g_atomic_int_get (&self->n_hooks) >= n_hooks);
}

static void
on_result (GObject *source, GAsyncResult *result, gpointer data)
{
  TrialCall *call = data;

  g_assert_true (g_atomic_int_get (&call->has_started));
  g_assert_true (g_main_context_is_owner (call->context));
  g_assert_null (g_atomic_pointer_exchange (&call->result, g_object_ref (result)));
  stage_notify ();
}

static void
make_call (gpointer data)
{
  TrialCall *call = data;

  call->context = g_main_context_get_thread_default ();
  if (call->max_values > 0)
    gcogen_generator_next_batch_async (call->generator, call->max_values, call->cancellable,
                                       on_result, call);
  else
    gcogen_generator_close_async (call->generator, NULL, on_result, call);
  g_atomic_int_set (&call->has_started, TRUE);
  stage_notify ();
}

void
trial_start_pull (Trial *self, TrialCall *call, guint max_values, GCancellable *cancellable)
{
  *call = (TrialCall) { self->generator, max_values, cancellable };
  stage_run (self->stage, self->venue, make_call, call);
  STAGE_WAIT_UNTIL (self->stage, g_atomic_int_get (&call->has_started));
}

void
trial_start_close (Trial *self, TrialCall *call)
{
  trial_start_pull (self, call, 0, NULL);
}

static GAsyncResult *
wait_for_call (Trial *self, TrialCall *call)
{
  STAGE_WAIT_UNTIL (self->stage, g_atomic_pointer_get (&call->result) != NULL);
  return call->result;
}

gsize
trial_finish_pull (Trial *self, TrialCall *call, GError **error)
{
  g_autoptr (GAsyncResult) result = wait_for_call (self, call);
  gsize n_values;
  const GValue *values =
    gcogen_generator_next_batch_finish (call->generator, result, &n_values, error);

  g_assert_cmpuint (n_values, <=, call->max_values);
  for (gsize i = 0; i < n_values; i++)
    {
      int number = play_value_to_int (&values[i]);

      g_assert_cmpint (self->drops ? MIN (number, self->n_seen) : number, ==, self->n_seen);
      self->n_seen = number + 1;
    }
  return n_values;
}

void
trial_finish_close (Trial *self, TrialCall *call)
{
  g_autoptr (GAsyncResult) result = wait_for_call (self, call);

  g_assert_true (gcogen_generator_close_finish (call->generator, result, NULL));
  g_assert_true (g_atomic_int_get (&self->log.is_cleaned_up));
}

gsize
trial_pull (Trial *self, guint max_values, GError **error)
{
  TrialCall call;

  trial_start_pull (self, &call, max_values, NULL);
  return trial_finish_pull (self, &call, error);
}
