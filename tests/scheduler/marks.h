/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/gcogen.h>

/* Work that appends its letter to a log: a capital, if it is dropped. */
typedef struct
{
  GcogenTimer timer;
  GString *log;
  char letter;
} Mark;

static inline void
run_mark (GcogenWork *work, gboolean dropped)
{
  g_autofree Mark *mark = (Mark *) work;

  g_string_append_c (mark->log, dropped ? g_ascii_toupper (mark->letter) : mark->letter);
}

static inline GcogenTimer *
mark_timer (GString *log, char letter)
{
  Mark mark = { .timer.work.func = run_mark, .log = log, .letter = letter };

  return g_memdup2 (&mark, sizeof mark);
}

static inline GcogenWork *
mark_work (GString *log, char letter)
{
  return &mark_timer (log, letter)->work;
}

static inline void
run_until_idle (GMainContext *context)
{
  while (g_main_context_iteration (context, FALSE))
    ;
}
