/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/tools/gcogen-trial-private.h>
#include <glib/gi18n-lib.h>

#define PATIENCE_SECONDS 10

/* It outlasts each trial, so a probe's last step is safe while the trial is being freed. */
static GMutex lock;
static GPrivate is_queueing;

gpointer
gcogen_subject_make_scheduler (gconstpointer name, guint capacity, GError **error)
{
  return gcogen_scheduler_new (name, error);
}

void
gcogen_trial_fail (GcogenTrial *self, const char *message)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (self->fault == NULL)
    self->fault = message;
  g_main_context_wakeup (self->context);
}

void
gcogen_probe_record (GcogenProbe *probe, gboolean dropped)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  ++*(dropped ? &probe->n_drops : &probe->n_runs);
  probe->place = probe->trial->n_calls++;
  g_main_context_wakeup (probe->trial->context);
}

static void
run_probe (GcogenWork *work, gboolean dropped)
{
  GcogenProbe *probe = (GcogenProbe *) work;

  if (!dropped && g_private_get (&is_queueing) != NULL)
    gcogen_trial_fail (probe->trial, _("work ran inside the call that queued it"));
  else if (dropped || probe->func == NULL || probe->func (probe))
    gcogen_probe_record (probe, dropped);
}

void
gcogen_probe_queue (GcogenProbe *probe, GcogenScheduler *scheduler,
                    gboolean (*queue) (GcogenScheduler *, GcogenWork *, GError **))
{
  g_private_set (&is_queueing, probe);
  queue (scheduler, &probe->timer.work, NULL);
  g_private_set (&is_queueing, NULL);
}

static gboolean
is_waiting (GcogenTrial *self, guint n_calls)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  return self->fault == NULL && self->n_calls < n_calls;
}

static gboolean
give_up (gpointer self)
{
  gcogen_trial_fail (self, _("work that was due was neither run nor dropped"));
  return G_SOURCE_REMOVE;
}

static void
step (GcogenScheduler *stepped)
{
  gboolean ran = FALSE;

  g_signal_emit_by_name (stepped, "step", &ran);
  if (!ran)
    {
      g_signal_emit_by_name (stepped, "advance", G_TIME_SPAN_MILLISECOND);
      g_thread_yield ();
    }
}

gboolean
gcogen_trial_wait (GcogenTrial *self, guint n_calls, GError **error)
{
  g_autoptr (GSource) timeout = g_timeout_source_new (PATIENCE_SECONDS * 1000);
  g_autoptr (GMutexLocker) locker = NULL;

  g_source_set_callback (timeout, give_up, self, NULL);
  g_source_attach (timeout, self->context);
  while (is_waiting (self, n_calls))
    {
      if (self->stepped != NULL)
        step (self->stepped);
      g_main_context_iteration (self->context, self->stepped == NULL);
    }
  g_source_destroy (timeout);

  locker = g_mutex_locker_new (&lock);
  GCOGEN_REQUIRE (self->fault == NULL, "%s", self->fault);
  for (guint i = 0; i < self->n_probes; i++)
    GCOGEN_REQUIRE (self->probes[i].n_runs + self->probes[i].n_drops <= 1,
                    _("work was called more than once"));
  return TRUE;
}

static GcogenScheduler *
find_stepped (GcogenScheduler *scheduler)
{
  g_autoptr (GcogenScheduler) found = g_object_ref (scheduler);

  while (GCOGEN_IS_STRAND (found))
    {
      g_autoptr (GcogenScheduler) strand = found;

      g_object_get (strand, "scheduler", &found, NULL);
    }
  if (g_signal_lookup ("step", G_OBJECT_TYPE (found)) == 0
      || g_signal_lookup ("advance", G_OBJECT_TYPE (found)) == 0)
    return NULL;
  return g_steal_pointer (&found);
}

static gboolean
set_up (GcogenTrial *self, const GcogenSubject *subject, GError **error)
{
  GcogenSchedulerInterface *iface;

  self->scheduler = subject->make (subject->data, 0, error);
  if (self->scheduler == NULL)
    return FALSE;

  iface = GCOGEN_SCHEDULER_GET_IFACE (self->scheduler);
  GCOGEN_REQUIRE (iface->post != NULL && iface->shutdown != NULL,
                  _("it lacks a virtual function that is required"));
  self->serial = g_object_ref (gcogen_scheduler_pin (self->scheduler));
  iface = GCOGEN_SCHEDULER_GET_IFACE (self->serial);
  GCOGEN_REQUIRE (iface->add_timer != NULL && iface->remove_timer != NULL
                    && iface->get_context != NULL,
                  _("it lacks a virtual function that is required"));
  self->stepped = find_stepped (self->scheduler);
  return TRUE;
}

gboolean
gcogen_trial_run (const GcogenSubject *subject, guint n_probes, GcogenTrialFunc func,
                  GError **error)
{
  GcogenTrial *self = g_new0 (GcogenTrial, 1);
  gboolean passed;

  self->context = g_main_context_new ();
  self->random = g_rand_new_with_seed (subject->seed);
  self->probes = g_new0 (GcogenProbe, n_probes);
  self->n_probes = n_probes;
  for (guint i = 0; i < n_probes; i++)
    self->probes[i] = (GcogenProbe) { .timer.work.func = run_probe, .trial = self };

  g_main_context_push_thread_default (self->context);
  passed = set_up (self, subject, error) && func (self, error);
  g_main_context_pop_thread_default (self->context);
  if (!passed)
    return FALSE; /* NOLINT(clang-analyzer-unix.Malloc): the scheduler may still use the trial */

  g_clear_object (&self->serial);
  g_clear_object (&self->scheduler);
  g_clear_object (&self->stepped);
  g_main_context_unref (self->context);
  g_rand_free (self->random);
  g_free (self->probes);
  g_free (self);
  return TRUE;
}
