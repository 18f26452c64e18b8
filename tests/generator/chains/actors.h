/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The threads of a program, which do what the test posts to them. */

#pragma once

#include <glib.h>

typedef enum
{
  ACTOR_NO_LOOP,
  ACTOR_OWN_LOOP,
  ACTOR_MAIN_LOOP, /* it runs the global default context, which nothing else does */
} ActorKind;

typedef struct
{
  int id;
  ActorKind kind;
  GMainContext *context; /* NULL with no loop */
  GAsyncQueue *jobs;
  GThread *thread;
  gboolean is_stopping;
  gboolean has_stopped;
  gboolean has_called_async;
} Actor;

/* Starts the thread that each ACTOR_MAIN_LOOP borrows, as a program's main thread never ends. */
void actors_set_up (void);

Actor *actor_start (int id, ActorKind kind);
void actor_post (Actor *self, GSourceOnceFunc func, gpointer data);

/* Waits for what has been posted and for the thread's end, and frees @self. Whatever else is ready in
 * the context is run first only if @runs_the_rest. */
void actor_stop (Actor *self, gboolean runs_the_rest);
