/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* Blocks of one size, kept for reuse. A block's first word is its link. */
typedef struct
{
  gpointer head;
  gsize length;
} GcogenFreeList;

/* What threads cannot keep themselves, for all of them to take from. */
typedef struct
{
  GMutex lock;
  GcogenFreeList list;
} GcogenSharedList;

static inline void
gcogen_free_list_push (GcogenFreeList *list, gpointer block)
{
  *(gpointer *) block = list->head;
  list->head = block;
  list->length++;
}

static inline gpointer
gcogen_free_list_pop (GcogenFreeList *list)
{
  gpointer block = list->head;

  if (block != NULL)
    {
      list->head = *(gpointer *) block;
      list->length--;
    }
  return block;
}

/* Returns FALSE, and leaves @block to the caller, if the list holds @limit blocks already. */
static inline gboolean
gcogen_shared_list_push (GcogenSharedList *shared, gpointer block, gsize limit)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&shared->lock);

  if (shared->list.length >= limit)
    return FALSE;
  gcogen_free_list_push (&shared->list, block);
  return TRUE;
}

static inline gpointer
gcogen_shared_list_pop (GcogenSharedList *shared)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&shared->lock);

  return gcogen_free_list_pop (&shared->list);
}
