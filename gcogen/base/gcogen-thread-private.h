/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-free-list-private.h>

#define GCOGEN_N_SIZE_CLASSES 40

typedef struct _GcogenFiber GcogenFiber;
typedef struct _GcogenThread GcogenThread;

/* A stretch of time that a thread may compute for. Inline code reads @over, and nothing else. */
typedef struct
{
  gsize over; /* 0, or all ones, so that a cursor ORed with it is past any limit */
  gint64 deadline;
  GcogenThread *thread;
  gboolean is_blocking;
  int main_depth; /* g_main_depth() where the slice began, or -1 */
} GcogenSlice;

typedef void (*GcogenThreadExitFunc) (GcogenThread *thread);

/* All that the library keeps for one thread. Records are reused and never freed, so another thread
 * may keep a pointer to one; @serial tells whether it is still the same thread. */
struct _GcogenThread
{
  GcogenFiber *fiber; /* whose stack the thread is on, if not its own; the switch writes this */

  GcogenSlice scheduled; /* for work that a scheduler runs */
  GcogenSlice blocking;  /* for a blocking pull, which only looks up to notice cancellation */

  GcogenFiber *borrowed_fiber; /* its stack is in use by a callback, which must not suspend it */

  gpointer scheduler;    /* the GcogenScheduler that is running work */
  gpointer producer;     /* the GcogenCoro of the thread producer whose thread this is */
  gboolean is_producing; /* it is a thread producer's, or that of a binding's own */
  guint dispatch_depth;

  /* The GcogenWaiter of the blocking call that is asleep, under the lock of the dependencies. */
  struct _GcogenWaiter *blocked_on;
  GMainContext *blocked_context; /* the one that the thread would be running otherwise */
  GSList *blocked_sections;      /* as they were when the call began */

  /* What it is inside of, that others may wait for: shutdown guards, run locks, closes, a job. */
  GSList *sections;

  /* The last scheduler class used here, since GLib's look-up of an interface costs as much as a post. */
  gconstpointer scheduler_class;
  gpointer scheduler_interface;

  /* References that a slice has given up. It keeps them until it ends, for its next short run. */
  gpointer spare_scheduler;
  gpointer spare_buffer;
  gpointer spare_lease; /* that buffer's */

  GcogenFreeList blocks[GCOGEN_N_SIZE_CLASSES];
  GcogenFreeList stacks;

  /* The context that the library has pushed without being its thread, and the default beneath. */
  GMainContext *borrowed_context;
  GMainContext *own_context;
  gpointer private_schedulers[8];

  guint serial;
  gboolean in_use;
  GcogenThread *next;
};

#ifdef __GLIBC__
#define GCOGEN_THREAD_LOCAL __thread __attribute__ ((tls_model ("initial-exec")))
#else
#define GCOGEN_THREAD_LOCAL __thread
#endif

extern GCOGEN_THREAD_LOCAL GcogenThread *gcogen_this_thread;

GcogenThread *gcogen_thread_attach (void);

static inline GcogenThread *
gcogen_thread_get (void)
{
  GcogenThread *thread = gcogen_this_thread;

  if (G_UNLIKELY (thread == NULL))
    thread = gcogen_thread_attach ();
  if (thread == NULL)
    __builtin_unreachable ();
  return thread;
}

/* Notes that this thread is inside @place, until the end. @section is on the caller's stack. */
static inline void
gcogen_section_begin (GSList *section, gpointer place)
{
  *section = (GSList) { place, gcogen_thread_get ()->sections };
  gcogen_thread_get ()->sections = section;
}

static inline void
gcogen_section_end (GSList *section)
{
  g_assert (gcogen_thread_get ()->sections == section);
  gcogen_thread_get ()->sections = section->next;
}

/* Whether @thread (nullable) is still the one that had @serial. */
static inline gboolean
gcogen_thread_is_alive (const GcogenThread *thread, guint serial)
{
  return thread != NULL && __atomic_load_n (&thread->serial, __ATOMIC_ACQUIRE) == serial;
}

/* Every record, linked by @next. */
GcogenThread *gcogen_thread_list (void);

/* Has @func called on each thread as it exits. Adding the same function again does nothing. */
void gcogen_thread_add_exit_func (GcogenThreadExitFunc func);
