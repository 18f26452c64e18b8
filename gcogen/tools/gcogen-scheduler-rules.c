/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/tools/gcogen-trial-private.h>
#include <glib/gi18n-lib.h>

#define N_POSTERS 3
#define POSTS_EACH 1000
#define N_TIMERS 60
#define CHAIN_LENGTH 5000
#define MAX_DEPTH 17 /* the posted call, and 16 inside it */

#define DEFINE_CHECK(name, n_probes)                                                               \
  static gboolean check_##name (const GcogenSubject *subject, GError **error)                      \
  {                                                                                                \
    return gcogen_trial_run (subject, n_probes, try_##name, error);                                \
  }

static GcogenProbe *
get_probe (GcogenTrial *trial, guint index, GcogenProbeFunc func)
{
  trial->probes[index].func = func;
  return &trial->probes[index];
}

static void
post (GcogenTrial *trial, GcogenScheduler *scheduler, guint index, GcogenProbeFunc func)
{
  gcogen_probe_queue (get_probe (trial, index, func), scheduler, gcogen_scheduler_post);
}

static gboolean
wait_for_runs (GcogenTrial *trial, GError **error)
{
  if (!gcogen_trial_wait (trial, trial->n_probes, error))
    return FALSE;
  for (guint i = 0; i < trial->n_probes; i++)
    GCOGEN_REQUIRE (trial->probes[i].n_runs == 1, _("work was dropped before any shutdown"));
  return TRUE;
}

static gboolean
look_around (GcogenProbe *probe)
{
  GcogenScheduler *current = gcogen_scheduler_get_current ();

  if (current == NULL)
    gcogen_trial_fail (probe->trial, _("work ran outside gcogen_scheduler_run_slice()"));
  else if (gcogen_scheduler_pin (probe->trial->scheduler) != current
           || gcogen_scheduler_pin (current) != current)
    gcogen_trial_fail (probe->trial, _("pin does not give the scheduler that runs the caller"));
  else if (gcogen_scheduler_get_thread_default () != current)
    gcogen_trial_fail (probe->trial, _("its context is not the thread default while work runs"));
  return TRUE;
}

static gboolean
queue_from_inside (GcogenProbe *probe)
{
  post (probe->trial, probe->trial->scheduler, 3, look_around);
  gcogen_probe_queue (get_probe (probe->trial, 4, look_around), probe->trial->scheduler,
                      gcogen_scheduler_defer);
  return TRUE;
}

static gboolean
try_queueing (GcogenTrial *trial, GError **error)
{
  post (trial, trial->scheduler, 0, queue_from_inside);
  gcogen_probe_queue (get_probe (trial, 1, look_around), trial->scheduler, gcogen_scheduler_defer);
  gcogen_probe_queue (get_probe (trial, 2, look_around), trial->scheduler,
                      gcogen_scheduler_dispatch);
  return wait_for_runs (trial, error);
}
DEFINE_CHECK (queueing, 5)

static gboolean
be_alone (GcogenProbe *probe)
{
  if (g_atomic_int_add (&probe->trial->counter, 1) != 0)
    gcogen_trial_fail (probe->trial, _("two items of a serial scheduler ran at once"));
  if ((probe - probe->trial->probes) % 100 == 0)
    g_thread_yield ();
  g_atomic_int_add (&probe->trial->counter, -1);
  return TRUE;
}

static gpointer
post_share_in_order (gpointer data)
{
  GcogenProbe *probes = data;

  for (guint i = 0; i < POSTS_EACH; i++)
    {
      probes[i].func = be_alone;
      gcogen_probe_queue (&probes[i], probes->trial->serial, gcogen_scheduler_post);
    }
  return NULL;
}

static gpointer
post_share (gpointer data)
{
  GcogenProbe *probes = data;

  for (guint i = 0; i < POSTS_EACH; i++)
    gcogen_probe_queue (&probes[i], probes->trial->scheduler, gcogen_scheduler_post);
  return NULL;
}

static gboolean
post_from_threads (GcogenTrial *trial, GThreadFunc poster, gboolean shut_down, GError **error)
{
  GThread *threads[N_POSTERS];
  gboolean passed;

  for (gsize i = 0; i < N_POSTERS; i++)
    threads[i] = g_thread_new ("poster", poster, &trial->probes[i * POSTS_EACH]);
  passed = gcogen_trial_wait (trial, g_rand_int_range (trial->random, 1, POSTS_EACH), error);
  if (shut_down)
    gcogen_scheduler_shutdown (trial->scheduler);
  for (gsize i = 0; i < N_POSTERS; i++)
    g_thread_join (threads[i]);
  return passed && gcogen_trial_wait (trial, trial->n_probes, error);
}

static gboolean
try_order (GcogenTrial *trial, GError **error)
{
  if (!post_from_threads (trial, post_share_in_order, FALSE, error))
    return FALSE;
  for (guint i = 1; i < trial->n_probes; i++)
    GCOGEN_REQUIRE (i % POSTS_EACH == 0 || trial->probes[i].place > trial->probes[i - 1].place,
                    _("work from one thread did not run in the order given"));
  return wait_for_runs (trial, error);
}
DEFINE_CHECK (order, (N_POSTERS * POSTS_EACH))

static gboolean
dispatch_next (GcogenProbe *probe)
{
  static __thread guint depth;
  GcogenTrial *trial = probe->trial;

  if (++depth > MAX_DEPTH)
    gcogen_trial_fail (trial, _("dispatch nested too deep"));
  else if (probe + 1 < trial->probes + trial->n_probes)
    {
      probe[1].func = dispatch_next;
      gcogen_scheduler_dispatch (trial->scheduler, &probe[1].timer.work, NULL);
    }
  depth--;
  return TRUE;
}

static gboolean
try_dispatch (GcogenTrial *trial, GError **error)
{
  post (trial, trial->scheduler, 0, dispatch_next);
  return wait_for_runs (trial, error);
}
DEFINE_CHECK (dispatch, CHAIN_LENGTH)

static void
note_call (gpointer probe)
{
  ((GcogenProbe *) probe)->time++;
}

static void
note_destroy (gpointer probe)
{
  gcogen_probe_record (probe, ((GcogenProbe *) probe)->time != 1);
}

static gboolean
try_closures (GcogenTrial *trial, GError **error)
{
  GcogenScheduler *scheduler = trial->scheduler;

  gcogen_scheduler_post_func (scheduler, note_call, &trial->probes[0], note_destroy, NULL);
  gcogen_scheduler_defer_func (scheduler, note_call, &trial->probes[1], note_destroy, NULL);
  gcogen_scheduler_dispatch_func (scheduler, note_call, &trial->probes[2], note_destroy, NULL);
  return wait_for_runs (trial, error);
}
DEFINE_CHECK (closures, 3)

static gboolean
note_time (GcogenProbe *probe)
{
  probe->time = gcogen_scheduler_get_time (probe->trial->serial);
  return look_around (probe);
}

/* From inside work, so that none fires before all are set. Every third is taken back. */
static gboolean
set_timers (GcogenProbe *first)
{
  GcogenTrial *trial = first->trial;

  for (guint i = 1; i < N_TIMERS; i++)
    gcogen_scheduler_add_timer (trial->scheduler, &get_probe (trial, i, note_time)->timer,
                                g_rand_int_range (trial->random, 0, 6) * G_TIME_SPAN_MILLISECOND,
                                NULL);
  for (guint i = 3; i < N_TIMERS; i += 3)
    if (!gcogen_scheduler_remove_timer (trial->scheduler, &trial->probes[i].timer)
        || gcogen_scheduler_remove_timer (trial->scheduler, &trial->probes[i].timer))
      gcogen_trial_fail (trial, _("remove_timer gave the wrong answer"));
    else
      gcogen_probe_record (&trial->probes[i], TRUE);
  return TRUE;
}

static gboolean
try_timers (GcogenTrial *trial, GError **error)
{
  post (trial, trial->serial, 0, set_timers);
  if (!gcogen_trial_wait (trial, N_TIMERS, error))
    return FALSE;

  for (guint i = 1; i < N_TIMERS; i++)
    {
      GcogenProbe *a = &trial->probes[i];

      if (i % 3 == 0)
        continue;
      GCOGEN_REQUIRE (a->n_runs == 1 && a->time >= a->timer.due, _("a timer fired early"));
      GCOGEN_REQUIRE (!gcogen_scheduler_remove_timer (trial->scheduler, &a->timer),
                      _("remove_timer gave the wrong answer"));
      for (GcogenProbe *b = a + 1; b < trial->probes + N_TIMERS; b++)
        GCOGEN_REQUIRE (b->n_runs == 0 || (a->timer.due <= b->timer.due) == (a->place < b->place),
                        _("timers fired out of order"));
    }
  return TRUE;
}
DEFINE_CHECK (timers, N_TIMERS)

static gboolean
try_earlier_timer (GcogenTrial *trial, GError **error)
{
  gcogen_scheduler_add_timer (trial->serial, &trial->probes[0].timer, G_MAXINT64, NULL);
  post (trial, trial->serial, 1, NULL);
  if (!gcogen_trial_wait (trial, 1, error))
    return FALSE;

  gcogen_scheduler_add_timer (trial->serial, &trial->probes[2].timer, 1000, NULL);
  if (!gcogen_trial_wait (trial, 2, error))
    return FALSE;
  GCOGEN_REQUIRE (gcogen_scheduler_remove_timer (trial->serial, &trial->probes[0].timer),
                  _("a timer fired early"));
  return TRUE;
}
DEFINE_CHECK (earlier_timer, 3)

static gboolean
count_turn (GcogenProbe *probe)
{
  g_atomic_int_inc (&probe->trial->counter);
  return TRUE;
}

static gboolean
count_source (gpointer probe)
{
  count_turn (probe);
  gcogen_probe_record (probe, FALSE);
  return G_SOURCE_REMOVE;
}

static gboolean
go_on_until_others_ran (GcogenProbe *probe)
{
  GcogenTrial *trial = probe->trial;

  if (g_atomic_int_get (&trial->counter) == 3)
    return TRUE;
  gcogen_probe_queue (probe, trial->serial,
                      probe == trial->probes ? gcogen_scheduler_defer : gcogen_scheduler_post);
  return FALSE;
}

static gboolean
start_endless_work (GcogenProbe *probe)
{
  GcogenTrial *trial = probe->trial;
  g_autoptr (GSource) source = g_idle_source_new ();

  gcogen_probe_queue (get_probe (trial, 0, go_on_until_others_ran), trial->serial,
                      gcogen_scheduler_defer);
  post (trial, trial->serial, 1, go_on_until_others_ran);
  post (trial, trial->serial, 2, count_turn);
  gcogen_scheduler_add_timer (trial->serial, &get_probe (trial, 3, count_turn)->timer, 0, NULL);
  g_source_set_callback (source, count_source, &trial->probes[4], NULL);
  g_source_attach (source, gcogen_scheduler_get_context (trial->serial));
  return TRUE;
}

static gboolean
try_fairness (GcogenTrial *trial, GError **error)
{
  post (trial, trial->serial, 5, start_endless_work);
  return wait_for_runs (trial, error);
}
DEFINE_CHECK (fairness, 6)

static gboolean
queue_and_shut_down (GcogenProbe *probe)
{
  GcogenTrial *trial = probe->trial;

  post (trial, trial->serial, 1, NULL);
  gcogen_probe_queue (&trial->probes[2], trial->serial, gcogen_scheduler_defer);
  gcogen_scheduler_add_timer (trial->serial, &trial->probes[3].timer, G_TIME_SPAN_HOUR, NULL);
  gcogen_scheduler_shutdown (trial->scheduler);
  return TRUE;
}

static gboolean
try_dropping (GcogenTrial *trial, GError **error)
{
  post (trial, trial->serial, 0, queue_and_shut_down);
  if (!gcogen_trial_wait (trial, trial->n_probes, error))
    return FALSE;
  for (guint i = 1; i < trial->n_probes; i++)
    GCOGEN_REQUIRE (trial->probes[i].n_drops == 1, _("work ran after the shutdown"));
  return TRUE;
}
DEFINE_CHECK (dropping, 4)

static gboolean
try_refusing (GcogenTrial *trial, GError **error)
{
  GcogenScheduler *scheduler = trial->scheduler;
  GcogenProbe *probes = trial->probes;
  GError *errors[6] = { NULL };

  gcogen_scheduler_shutdown (scheduler);
  gcogen_scheduler_shutdown (scheduler);
  gcogen_scheduler_post (scheduler, &probes[0].timer.work, &errors[0]);
  gcogen_scheduler_post (trial->serial, &probes[1].timer.work, &errors[1]);
  gcogen_scheduler_defer (scheduler, &probes[2].timer.work, &errors[2]);
  gcogen_scheduler_dispatch (scheduler, &probes[3].timer.work, &errors[3]);
  gcogen_scheduler_add_timer (scheduler, &probes[4].timer, 0, &errors[4]);
  gcogen_scheduler_post_func (scheduler, note_call, &probes[5], note_destroy, &errors[5]);

  for (gsize i = 0; i < G_N_ELEMENTS (errors); i++)
    {
      g_autoptr (GError) refusal = errors[i];

      GCOGEN_REQUIRE (refusal != NULL, _("it accepted work after the shutdown"));
      GCOGEN_REQUIRE (probes[i].n_drops == 1, _("it did not leave refused work alone"));
    }
  return TRUE;
}
DEFINE_CHECK (refusing, 6)

static gboolean
try_shutdown_race (GcogenTrial *trial, GError **error)
{
  return post_from_threads (trial, post_share, TRUE, error);
}
DEFINE_CHECK (shutdown_race, (N_POSTERS * POSTS_EACH))

static gboolean
let_go (GcogenProbe *probe)
{
  GcogenTrial *trial = probe->trial;

  post (trial, trial->scheduler, 1, NULL);
  post (trial, trial->serial, 2, NULL);
  gcogen_scheduler_add_timer (trial->serial, &trial->probes[3].timer, 0, NULL);
  g_clear_object (&trial->serial);
  g_clear_object (&trial->scheduler);
  return TRUE;
}

static gboolean
try_last_unref (GcogenTrial *trial, GError **error)
{
  g_autoptr (GcogenScheduler) serial = g_object_ref (trial->serial);

  post (trial, serial, 0, let_go);
  g_clear_object (&serial);
  return gcogen_trial_wait (trial, trial->n_probes, error);
}
DEFINE_CHECK (last_unref, 4)

const GcogenConformanceRule gcogen_scheduler_rules[] = {
  { "queues-work", check_queueing },
  { "keeps-order", check_order },
  { "bounds-dispatch", check_dispatch },
  { "runs-closures", check_closures },
  { "fires-timers-in-order", check_timers },
  { "wakes-for-an-earlier-timer", check_earlier_timer },
  { "starves-nothing", check_fairness },
  { "refuses-after-shutdown", check_refusing },
  { "drops-at-shutdown", check_dropping },
  { "loses-nothing-to-shutdown", check_shutdown_race },
  { "survives-last-unref", check_last_unref },
  { NULL },
};
