/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs one script of awaits as a fiber or as a frame. */

#pragma once

#include "support/waits.h"

#include <gcogen/gcogen.h>

typedef struct _Script Script;

/* Makes at most one await, and returns FALSE if that has failed. In a frame it is called again after
 * each suspension, so whatever must happen once is a step of its own. */
typedef gboolean (*Step) (GcogenCoroutine *co, Script *script, GError **error);

struct _Script
{
  Step steps[10];
  GTimeSpan duration;
  GcogenTask *tasks[3];
  gpointer data;
  int n_rounds;

  int position;
  gint64 outer;
  gsize index;
  gpointer value;
  int n_cleanups;
};

typedef struct
{
  GcogenScheduler *manual;
  gboolean is_frame;
} Fixture;

static inline gboolean
go_on (Script *script)
{
  if (script->steps[script->position] == NULL && script->n_rounds-- > 1)
    script->position = 0;
  return script->steps[script->position] != NULL;
}

static inline gboolean
script_fiber (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  for (Script *script = user_data; go_on (script); script->position++)
    if (!script->steps[script->position](co, script, error))
      return FALSE;
  return TRUE;
}

static inline GcogenStep
script_frame (GcogenCoroutine *co, gpointer state)
{
  Script *script = *(Script **) state;
  GError *error = NULL;

  GCOGEN_BEGIN (co);
  for (; go_on (script); script->position++)
    {
      GCOGEN_AWAIT (co, script->steps[script->position](co, script, &error));
      if (error != NULL)
        GCOGEN_FAIL (co, error);
    }
  GCOGEN_END (co);
}

static inline void
clean_fiber (gpointer script)
{
  ((Script *) script)->n_cleanups++;
}

static inline void
clean_frame (gpointer state)
{
  clean_fiber (*(Script **) state);
}

static inline GcogenTask *
spawn_on (Fixture *f, GcogenScheduler *scheduler, Script *script)
{
  return gcogen_task_spawn (scheduler, f->is_frame
                                         ? GCOGEN_FRAME (script_frame, &script, clean_frame)
                                         : GCOGEN_FIBER (script_fiber, script, clean_fiber));
}

static inline GcogenTask *
spawn (Fixture *f, Script *script)
{
  return spawn_on (f, f->manual, script);
}

static inline void
advance (Fixture *f, GTimeSpan span)
{
  g_signal_emit_by_name (f->manual, "advance", span);
}

static inline void
wait_until_done (Fixture *f, GcogenTask *task)
{
  gboolean has_run;

  while (!gcogen_task_is_done (task))
    g_signal_emit_by_name (f->manual, "wait", &has_run);
}

/* Joins from the main context, and expects @code; or success if that is 0. Returns the result. */
static inline gpointer
expect_join (GcogenTask *task, GCancellable *cancellable, GIOErrorEnum code)
{
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;
  gpointer value = NULL;

  gcogen_task_join_async (task, cancellable, keep_result, &result);
  g_assert_null (result);
  while (result == NULL)
    g_main_context_iteration (NULL, TRUE);

  g_assert_cmpint (gcogen_task_join_finish (task, result, &value, &error), ==, code == 0);
  if (code != 0)
    g_assert_error (error, G_IO_ERROR, (int) code);
  return value;
}

static inline gpointer
expect_done (GcogenTask *task, GIOErrorEnum code)
{
  g_assert_true (gcogen_task_is_done (task));
  return expect_join (task, NULL, code);
}

static inline gboolean
do_sleep (GcogenCoroutine *co, Script *script, GError **error)
{
  return gcogen_sleep (co, script->duration, error);
}

/* Lets the script go on after the interruption that it expects. */
static inline gboolean
do_sleep_until_cancelled (GcogenCoroutine *co, Script *script, GError **error)
{
  g_autoptr (GError) cause = NULL;

  g_assert_false (gcogen_sleep (co, G_TIME_SPAN_DAY, &cause));
  g_assert_true (cause == NULL || cause->code == G_IO_ERROR_CANCELLED);
  return TRUE;
}

static inline gboolean
do_shield (GcogenCoroutine *co, Script *script, GError **error)
{
  gcogen_shield_begin (co);
  return TRUE;
}

static inline gboolean
do_join (GcogenCoroutine *co, Script *script, GError **error)
{
  return gcogen_join (co, script->tasks[0], &script->value, error);
}

static inline void
set_up (Fixture *f, gconstpointer is_frame)
{
  *f = (Fixture) { gcogen_scheduler_new ("manual", NULL), GPOINTER_TO_INT (is_frame) };
  g_assert_nonnull (f->manual);
}

static inline void
tear_down (Fixture *f, gconstpointer data)
{
  advance (f, 0);
  g_object_unref (f->manual);
}

static inline void
add_for_both (const char *path, void (*test) (Fixture *f, gconstpointer data))
{
  for (int is_frame = 0; is_frame <= 1; is_frame++)
    {
      g_autofree char *full = g_strconcat (path, is_frame ? "/frame" : "/fiber", NULL);

      g_test_add (full, Fixture, GINT_TO_POINTER (is_frame), set_up, test, tear_down);
    }
}
