/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-thread-private.h>

GCOGEN_THREAD_LOCAL GcogenThread *gcogen_this_thread;

static GcogenThread *threads;
static GcogenThreadExitFunc exit_funcs[8];

static void
detach (gpointer data)
{
  GcogenThread *thread = data;

  g_atomic_int_inc (&thread->serial);

  /* Higher layers come later in the table, and give their memory back to the lower ones. */
  for (gsize i = G_N_ELEMENTS (exit_funcs); i-- > 0;)
    {
      GcogenThreadExitFunc func = __atomic_load_n (&exit_funcs[i], __ATOMIC_ACQUIRE);

      if (func != NULL)
        func (thread);
    }

  gcogen_this_thread = NULL;
  g_atomic_int_set (&thread->in_use, FALSE);
}

static GcogenThread *
add_record (void)
{
  GcogenThread *thread = g_new0 (GcogenThread, 1);

  thread->scheduled = (GcogenSlice) { .over = G_MAXSIZE, .thread = thread, .main_depth = -1 };
  thread->blocking = thread->scheduled;
  thread->blocking.is_blocking = TRUE;
  thread->in_use = TRUE;
  do
    thread->next = g_atomic_pointer_get (&threads);
  while (!g_atomic_pointer_compare_and_exchange (&threads, thread->next, thread));
  return thread;
}

GcogenThread *
gcogen_thread_attach (void)
{
  static GPrivate exit_hook = G_PRIVATE_INIT (detach);
  GcogenThread *thread = gcogen_thread_list ();

  while (thread != NULL && !g_atomic_int_compare_and_exchange (&thread->in_use, FALSE, TRUE))
    thread = thread->next;
  if (thread == NULL)
    thread = add_record ();

  g_private_set (&exit_hook, thread);
  gcogen_this_thread = thread;
  return thread;
}

GcogenThread *
gcogen_thread_list (void)
{
  return g_atomic_pointer_get (&threads);
}

void
gcogen_thread_add_exit_func (GcogenThreadExitFunc func)
{
  for (gsize i = 0; i < G_N_ELEMENTS (exit_funcs); i++)
    {
      GcogenThreadExitFunc found = __atomic_load_n (&exit_funcs[i], __ATOMIC_ACQUIRE);

      if (found == NULL
          && __atomic_compare_exchange_n (&exit_funcs[i], &found, func, FALSE, __ATOMIC_ACQ_REL,
                                          __ATOMIC_ACQUIRE))
        return;
      if (found == func)
        return;
    }
  g_assert_not_reached ();
}
