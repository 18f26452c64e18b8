/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <errno.h>
#include <gcogen/base/gcogen-sanitizers-private.h>
#include <gcogen/base/gcogen-stack-private.h>
#include <gcogen/base/gcogen-thread-private.h>
#include <gio/gio.h>
#include <glib/gi18n-lib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A multiple of every page size in use, and wide enough that a large frame does not step over it. */
#define GUARD_SIZE ((gsize) 64 * 1024)

#define STACKS_PER_THREAD 16
#define SHARED_STACKS 64

/* What trimming leaves of a stack. */
#define KEPT_SIZE ((gsize) 64 * 1024)

/* Nothing on a stack shows how deep it has been: the probes of -fstack-clash-protection dirty pages
 * without changing them. But each new page costs a fault, so a stack that was in use for less than
 * about 50 microseconds has gained little. Beside a longer use, a system call does not count. */
#ifdef __x86_64__
#define get_ticks() ((gint64) __builtin_ia32_rdtsc ())
#define BRIEF_USE 150000
#else
#define get_ticks() g_get_monotonic_time ()
#define BRIEF_USE 50
#endif

#ifndef SYS_map_shadow_stack
#define SYS_map_shadow_stack 453 /* on every architecture */
#endif
#ifndef SHADOW_STACK_SET_TOKEN
#define SHADOW_STACK_SET_TOKEN 1
#endif

#if defined(__linux__) && !defined(MADV_GUARD_INSTALL)
#define MADV_GUARD_INSTALL 102
#endif

static GcogenSharedList shared;

static void
unmap (GcogenStack *stack)
{
  VALGRIND_STACK_DEREGISTER (stack->valgrind_id);
  munmap (stack->bottom - GUARD_SIZE, stack->size + GUARD_SIZE);
}

static void
share (GcogenStack *stack)
{
  if (!gcogen_shared_list_push (&shared, stack, SHARED_STACKS))
    unmap (stack);
}

static void
share_all (GcogenThread *thread)
{
  while (thread->stacks.head != NULL)
    share (gcogen_free_list_pop (&thread->stacks));
}

/* mprotect() splits the mapping in two, and a process may have about 65,000 of those. A guard
 * region (Linux 6.13) does not, so neighbouring stacks merge into one. qemu-user answers any advice
 * with success, even one that does not exist, and then does nothing. */
static gboolean
install_guard (guint8 *start)
{
#ifdef MADV_GUARD_INSTALL
  if (madvise (start, GUARD_SIZE, MADV_GUARD_INSTALL) == 0 && madvise (start, GUARD_SIZE, -1) != 0)
    return TRUE;
#endif
  return mprotect (start, GUARD_SIZE, PROT_NONE) == 0;
}

static void
set_mapping_error (GError **error, int code)
{
  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code),
               _("Cannot map a stack for a fiber: %s"), g_strerror (code));
}

static GcogenStack *
map (gsize size, GError **error)
{
  guint8 *start = mmap (NULL, size + GUARD_SIZE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
  GcogenStack *stack;

  if (start == MAP_FAILED || !install_guard (start))
    {
      set_mapping_error (error, errno);
      if (start != MAP_FAILED)
        munmap (start, size + GUARD_SIZE);
      return NULL;
    }

#ifdef MADV_NOHUGEPAGE
  /* Before Linux 6.7, MAP_STACK does not keep the first touch from taking 2 MiB. */
  madvise (start, size + GUARD_SIZE, MADV_NOHUGEPAGE);
#endif
  gcogen_thread_add_exit_func (share_all);
  stack = (GcogenStack *) (gpointer) (start + GUARD_SIZE + size) - 1;
  stack->bottom = start + GUARD_SIZE;
  stack->size = size;
  stack->valgrind_id = VALGRIND_STACK_REGISTER (stack->bottom, stack->bottom + size);
  return stack;
}

GcogenStack *
gcogen_stack_acquire (gsize size, GError **error)
{
  GcogenStack *stack = NULL;

  g_assert (size <= GCOGEN_STACK_MAX_SIZE);

  size = size == 0 ? GCOGEN_STACK_DEFAULT_SIZE : (size + GUARD_SIZE - 1) / GUARD_SIZE * GUARD_SIZE;
  if (size == GCOGEN_STACK_DEFAULT_SIZE)
    {
      stack = gcogen_free_list_pop (&gcogen_thread_get ()->stacks);
      if (stack == NULL)
        stack = gcogen_shared_list_pop (&shared);
    }
  if (stack == NULL && (stack = map (size, error)) == NULL)
    return NULL;
  stack->acquired = get_ticks ();
  return stack;
}

void
gcogen_stack_release (GcogenStack *stack)
{
  GcogenFreeList *list = &gcogen_thread_get ()->stacks;

  if (stack->size != GCOGEN_STACK_DEFAULT_SIZE)
    {
      unmap (stack);
      return;
    }

  if ((guint64) (get_ticks () - stack->acquired) > BRIEF_USE)
    madvise (stack->bottom, stack->size - KEPT_SIZE, MADV_DONTNEED);
  if (list->length < STACKS_PER_THREAD)
    gcogen_free_list_push (list, stack);
  else
    share (stack);
}

/* A call takes 8 bytes there, and at least 16 of the stack. It also serves the fiber's hops. */
static gsize
get_shadow_size (const GcogenStack *stack)
{
  return (stack->size / 2 + GCOGEN_STACK_DEFAULT_SIZE) / GUARD_SIZE * GUARD_SIZE;
}

guint8 *
gcogen_stack_map_shadow (const GcogenStack *stack, gpointer *token, GError **error)
{
  gsize size = get_shadow_size (stack);
  guint8 *shadow = (guint8 *) syscall (SYS_map_shadow_stack, NULL, size, SHADOW_STACK_SET_TOKEN);

  if (shadow == MAP_FAILED)
    {
      set_mapping_error (error, errno);
      return NULL;
    }
  *token = shadow + size - sizeof (guint64);
  return shadow;
}

void
gcogen_stack_unmap_shadow (const GcogenStack *stack, guint8 *shadow)
{
  munmap (shadow, get_shadow_size (stack));
}
