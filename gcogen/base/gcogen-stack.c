/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <errno.h>
#include <gcogen/base/gcogen-sanitizers-private.h>
#include <gcogen/base/gcogen-stack-private.h>
#include <gcogen/base/gcogen-thread-private.h>
#include <gio/gio.h>
#include <glib/gi18n-lib.h>
#include <sys/mman.h>

/* A multiple of every page size in use, and wide enough that a large frame does not step over it. */
#define GUARD_SIZE ((gsize) 64 * 1024)

#define STACKS_PER_THREAD 16
#define SHARED_STACKS 64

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

static GcogenStack *
map (gsize size, GError **error)
{
  guint8 *start = mmap (NULL, size + GUARD_SIZE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
  GcogenStack *stack;

  if (start == MAP_FAILED || !install_guard (start))
    {
      int code = errno;

      if (start != MAP_FAILED)
        munmap (start, size + GUARD_SIZE);
      g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code),
                   _("Cannot map a stack for a fiber: %s"), g_strerror (code));
      return NULL;
    }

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
  return stack != NULL ? stack : map (size, error);
}

void
gcogen_stack_release (GcogenStack *stack)
{
  GcogenFreeList *list = &gcogen_thread_get ()->stacks;

  /* The frames that never returned have left their red zones behind. */
  ASAN_UNPOISON_MEMORY_REGION (stack->bottom, stack->size);

  if (stack->size != GCOGEN_STACK_DEFAULT_SIZE)
    unmap (stack);
  else if (list->length < STACKS_PER_THREAD)
    gcogen_free_list_push (list, stack);
  else
    share (stack);
}
