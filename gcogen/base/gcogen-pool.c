/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-pool-private.h>

#define N_SMALL_CLASSES (GCOGEN_POOL_MAX_SMALL / 16)

/* What one class may keep. */
#define LARGE_BYTES_PER_THREAD ((gsize) 256 * 1024)
#define SHARED_BYTES ((gsize) 512 * 1024)

static GcogenSharedList shared[GCOGEN_N_SIZE_CLASSES];

static gsize
get_class (gsize size)
{
  if (size <= GCOGEN_POOL_MAX_SMALL)
    return (size - 1) / 16;
  return N_SMALL_CLASSES + g_bit_storage ((size - 1) / GCOGEN_POOL_MAX_SMALL) - 1;
}

static gsize
get_class_size (gsize size_class)
{
  if (size_class < N_SMALL_CLASSES)
    return (size_class + 1) * 16;
  return (gsize) GCOGEN_POOL_MAX_SMALL << (size_class - N_SMALL_CLASSES + 1);
}

static void
share (gpointer block, gsize size_class)
{
  if (!gcogen_shared_list_push (&shared[size_class], block,
                                SHARED_BYTES / get_class_size (size_class)))
    g_free (block);
}

static void
share_all (GcogenThread *thread)
{
  for (gsize size_class = 0; size_class < GCOGEN_N_SIZE_CLASSES; size_class++)
    while (thread->blocks[size_class].head != NULL)
      share (gcogen_free_list_pop (&thread->blocks[size_class]), size_class);
}

gpointer
gcogen_pool_alloc_slow (gsize size)
{
  gsize size_class = get_class (size);
  gpointer block;

  if (size_class >= GCOGEN_N_SIZE_CLASSES)
    return g_malloc (size);

  block = gcogen_free_list_pop (&gcogen_thread_get ()->blocks[size_class]);
  if (block == NULL)
    block = gcogen_shared_list_pop (&shared[size_class]);
  if (block != NULL)
    return block;

  gcogen_thread_add_exit_func (share_all);
  return g_malloc (get_class_size (size_class));
}

void
gcogen_pool_free_slow (gpointer block, gsize size)
{
  gsize size_class = get_class (size);
  GcogenFreeList *lists = gcogen_thread_get ()->blocks;

  if (size_class >= GCOGEN_N_SIZE_CLASSES)
    g_free (block);
  else if (size_class >= N_SMALL_CLASSES
           && lists[size_class].length < LARGE_BYTES_PER_THREAD / get_class_size (size_class))
    gcogen_free_list_push (&lists[size_class], block);
  else
    share (block, size_class);
}
