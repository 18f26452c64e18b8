/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-sanitizers-private.h>
#include <gcogen/base/gcogen-thread-private.h>

/* Memory for frames and other small state: from the thread's list, then a shared one, then the
 * system. Any thread may free a block. Classes go up by 16 bytes to 512, then by powers of two to
 * 128 KiB; larger blocks are not pooled. */

#define GCOGEN_POOL_MAX_SMALL 512
#define GCOGEN_POOL_SMALL_PER_THREAD 128

gpointer gcogen_pool_alloc_slow (gsize size);
void gcogen_pool_free_slow (gpointer block, gsize size);

/* Gives NULL where gcogen_pool_alloc() would make a call, for which its caller must save registers. */
static inline gpointer
gcogen_pool_try_alloc (gsize size)
{
  GcogenThread *thread = gcogen_this_thread;
  gpointer block = NULL;

  if (G_LIKELY (size <= GCOGEN_POOL_MAX_SMALL && thread != NULL))
    block = gcogen_free_list_pop (&thread->blocks[(size - 1) / 16]);
  if (G_LIKELY (block != NULL))
    ASAN_UNPOISON_MEMORY_REGION (block, size);
  return block;
}

static inline gpointer
gcogen_pool_alloc (gsize size)
{
  gpointer block = gcogen_pool_try_alloc (size);

  if (G_LIKELY (block != NULL))
    return block;
  block = gcogen_pool_alloc_slow (size);
  ASAN_UNPOISON_MEMORY_REGION (block, size);
  return block;
}

static inline void
gcogen_pool_free (gpointer block, gsize size)
{
  GcogenThread *thread = gcogen_this_thread;

  ASAN_UNPOISON_MEMORY_REGION (block, sizeof (gpointer));
  ASAN_POISON_MEMORY_REGION ((gpointer *) block + 1,
                             MAX (size, sizeof (gpointer)) - sizeof (gpointer));
  if (G_LIKELY (size <= GCOGEN_POOL_MAX_SMALL && thread != NULL
                && thread->blocks[(size - 1) / 16].length < GCOGEN_POOL_SMALL_PER_THREAD))
    gcogen_free_list_push (&thread->blocks[(size - 1) / 16], block);
  else
    gcogen_pool_free_slow (block, size);
}

/* For a small, constant @size. One memset() would become a string instruction, which takes longer to
 * start than this does to end. */
static inline void
gcogen_zero (gpointer block, gsize size)
{
  /* Or GCC warns about the path that UBSan's own check for NULL adds. */
  if (block == NULL)
    __builtin_unreachable ();

#pragma GCC unroll 32
  for (gsize i = 0; i < size; i += 16)
    __builtin_memset ((guint8 *) block + i, 0, MIN (16, size - i));
}
