/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-fiber-private.h>
#include <gcogen/base/gcogen-hop.h>

/**
 * SECTION:gcogen-hop
 * @title: Hops
 * @short_description: Running foreign code on the thread's own stack
 *
 * Python and JavaScript misbehave on a fiber's stack: GJS reports "too much recursion", and Python
 * mixes up its frames. The library runs all code that a binding can supply on the thread's own
 * stack. A fiber does the same with gcogen_hop() when it emits a signal or calls a callback itself.
 */

#if GCOGEN_ASAN

typedef struct
{
  GcogenHopFunc func;
  gpointer data;
} Hop;

static void
run_announced (gpointer data)
{
  const Hop *hop = data;
  gconstpointer bottom;
  gsize size;

  __sanitizer_finish_switch_fiber (NULL, &bottom, &size);
  hop->func (hop->data);
  __sanitizer_start_switch_fiber (NULL, bottom, size);
}

void
gcogen_fiber_call_below (GcogenFiber *outermost, GcogenHopFunc func, gpointer data)
{
  Hop hop = { func, data };
  gpointer fake_stack;

  __sanitizer_start_switch_fiber (&fake_stack, outermost->caller_bottom, outermost->caller_size);
  gcogen_switch_call (&hop, run_announced, outermost->sp);
  __sanitizer_finish_switch_fiber (fake_stack, NULL, NULL);
}

#endif

/**
 * gcogen_hop: (skip)
 * @func: what to call
 * @user_data: its argument
 *
 * Calls @func on the thread's own stack, and returns when it has. Outside a fiber this is a plain
 * call.
 *
 * Hops nest. Inside one there is no current coroutine, so a pull that is made there blocks.
 *
 * Since: 1.0
 */
void
gcogen_hop (GcogenHopFunc func, gpointer user_data)
{
  GcogenThread *thread = gcogen_this_thread;

  if (thread != NULL && thread->fiber != NULL)
    gcogen_hop_from_fiber (thread, func, user_data);
  else
    func (user_data);
}
