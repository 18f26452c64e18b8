/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/waiter/gcogen-waiter-private.h>

void
gcogen_waiters_add (GcogenWaiters *set, GcogenWaiter *waiter)
{
  if (set->first == waiter || (set->others != NULL && g_ptr_array_find (set->others, waiter, NULL)))
    return;

  gcogen_waiter_bind (waiter);
  gcogen_waiter_hold (waiter);
  if (set->first == NULL)
    {
      set->first = waiter;
      return;
    }
  if (set->others == NULL)
    set->others = g_ptr_array_new_with_free_func ((GDestroyNotify) gcogen_waiter_release);
  g_ptr_array_add (set->others, waiter);
}

void
gcogen_waiters_remove (GcogenWaiters *set, GcogenWaiter *waiter)
{
  if (set->first == waiter)
    g_clear_pointer (&set->first, gcogen_waiter_release);
  else if (set->others != NULL)
    g_ptr_array_remove (set->others, waiter);
}

void
gcogen_waiters_post_others (const GcogenWaiters *set, GcogenWaiter *waiter)
{
  if (set->first != NULL && set->first != waiter)
    gcogen_waiter_post (set->first);
  for (guint i = 0; set->others != NULL && i < set->others->len; i++)
    if (set->others->pdata[i] != waiter)
      gcogen_waiter_post (set->others->pdata[i]);
}

void
gcogen_waiters_wake (GcogenWaiters *set, gboolean direct)
{
  GcogenWaiter *first = g_steal_pointer (&set->first);
  g_autoptr (GPtrArray) others = g_steal_pointer (&set->others);

  /* The queue takes over the set's reference, unless another thread could drop that, and with it the
   * scheduler, before the post has returned. */
  if (first != NULL && first->scheduler != gcogen_scheduler_get_current ())
    gcogen_waiter_post (first);
  else if (first != NULL && !__atomic_exchange_n (&first->is_queued, TRUE, __ATOMIC_ACQ_REL))
    {
      GcogenWaiter *queued = g_steal_pointer (&first);

      if (!direct || others != NULL
          || !gcogen_scheduler_try_inline (queued->scheduler, &queued->work))
        gcogen_scheduler_post (queued->scheduler, &queued->work, NULL);
    }
  for (guint i = 0; others != NULL && i < others->len; i++)
    gcogen_waiter_post (others->pdata[i]);
  g_clear_pointer (&first, gcogen_waiter_release);
}
