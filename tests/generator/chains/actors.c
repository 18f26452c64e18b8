/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "actors.h"

#include "ledger.h"

typedef struct
{
  GSourceOnceFunc func;
  gpointer data;
} Job;

static GAsyncQueue *main_actors;

static gboolean
run_next_job (gpointer data)
{
  g_autofree Job *job = g_async_queue_pop (((Actor *) data)->jobs);

  job->func (job->data);
  return G_SOURCE_REMOVE;
}

static gpointer
run_actor (gpointer data)
{
  Actor *self = data;

  if (self->kind == ACTOR_OWN_LOOP)
    g_main_context_push_thread_default (self->context);
  while (!self->is_stopping)
    if (self->context != NULL)
      g_main_context_iteration (self->context, TRUE);
    else
      run_next_job (self);
  if (self->kind == ACTOR_OWN_LOOP)
    g_main_context_pop_thread_default (self->context);

  ledger_raise (&self->has_stopped);
  return NULL;
}

static gpointer
run_main_actors (gpointer unused)
{
  while (TRUE)
    run_actor (g_async_queue_pop (main_actors));
  return NULL;
}

void
actors_set_up (void)
{
  main_actors = g_async_queue_new ();
  g_thread_unref (g_thread_new ("main-actor", run_main_actors, NULL));
}

Actor *
actor_start (int id, ActorKind kind)
{
  static const char *const kinds[] = { "no loop", "a loop of its own", "the main loop" };
  Actor *self = g_new (Actor, 1);

  seeded_trace ("actor %d starts, with %s", id, kinds[kind]);
  *self = (Actor) { id, kind, .jobs = g_async_queue_new () };
  if (kind == ACTOR_MAIN_LOOP)
    {
      self->context = g_main_context_ref (g_main_context_default ());
      g_async_queue_push (main_actors, self);
      return self;
    }

  if (kind == ACTOR_OWN_LOOP)
    self->context = g_main_context_new ();
  self->thread = g_thread_new ("actor", run_actor, self);
  return self;
}

void
actor_post (Actor *self, GSourceOnceFunc func, gpointer data)
{
  Job job = { func, data };
  g_autoptr (GSource) source = NULL;

  g_async_queue_push (self->jobs, g_memdup2 (&job, sizeof job));
  if (self->context == NULL)
    return;
  source = g_idle_source_new ();
  g_source_set_callback (source, run_next_job, self, NULL);
  g_source_attach (source, self->context);
}

static void
stop (gpointer self)
{
  ((Actor *) self)->is_stopping = TRUE;
}

static void
run_the_rest_and_stop (gpointer data)
{
  Actor *self = data;

  while (self->context != NULL && g_main_context_iteration (self->context, FALSE))
    ;
  stop (self);
}

void
actor_stop (Actor *self, gboolean runs_the_rest)
{
  seeded_trace ("actor %d ends", self->id);
  if (self->kind == ACTOR_OWN_LOOP && self->has_called_async)
    ledger_raise (&ledger.has_lost_loop);
  actor_post (self, runs_the_rest ? run_the_rest_and_stop : stop, self);
  LEDGER_WAIT_UNTIL (self->has_stopped, "an actor to end");

  g_clear_pointer (&self->thread, g_thread_join);
  g_clear_pointer (&self->context, g_main_context_unref);
  g_async_queue_unref (self->jobs);
  g_free (self);
}
