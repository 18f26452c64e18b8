/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "support/allocations.h"

#include <gcogen/base/gcogen-pool-private.h>
#include <string.h>

#define N_BLOCKS 300

static void
test_counter_counts (void)
{
  gpointer volatile block;

  test_allocations_begin ();
  block = g_malloc (10);
  block = g_realloc (block, 100000);
  g_free (block);
  g_assert_cmpuint (test_allocations_end (), ==, 2);
}

static void
test_blocks_are_apart (void)
{
  guint8 *blocks[N_BLOCKS] = { NULL };
  gsize sizes[N_BLOCKS];

  for (guint round = 0; round < 5 * N_BLOCKS; round++)
    {
      guint i = round % N_BLOCKS;

      if (blocks[i] != NULL)
        {
          g_assert_cmpuint (blocks[i][0], ==, (guint8) i);
          g_assert_true (memcmp (blocks[i], blocks[i] + 1, sizes[i] - 1) == 0);
          gcogen_pool_free (blocks[i], sizes[i]);
        }
      if (round >= 4 * N_BLOCKS)
        continue;

      /* Around each power of two, where the classes change. */
      sizes[i] = (16 << g_test_rand_int_range (0, 15)) + g_test_rand_int_range (-1, 2);
      blocks[i] = memset (gcogen_pool_alloc (sizes[i]), (guint8) i, sizes[i]);
      g_assert_cmpuint ((guintptr) blocks[i] % 16, ==, 0);
    }
}

static void
test_reuse (void)
{
  for (gsize size = 8; size <= (gsize) 128 * 1024; size *= 2)
    {
      gcogen_pool_free (gcogen_pool_alloc (size), size);
      test_allocations_begin ();
      gcogen_pool_free (gcogen_pool_alloc (size), size);
      g_assert_cmpuint (test_allocations_end (), ==, 0);
    }
}

static gpointer
free_block (gpointer block)
{
  gcogen_pool_free (block, 400);
  return NULL;
}

static void
test_thread_gives_back (void)
{
  gpointer block = gcogen_pool_alloc (400);

  g_thread_join (g_thread_new ("freeing", free_block, block));
  g_assert_true (gcogen_pool_alloc (400) == block);
  free_block (block);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/allocations/are-counted", test_counter_counts);
  g_test_add_func ("/pool/blocks-are-apart", test_blocks_are_apart);
  g_test_add_func ("/pool/reuses-blocks", test_reuse);
  g_test_add_func ("/pool/thread-gives-back-as-it-exits", test_thread_gives_back);
  return g_test_run ();
}
