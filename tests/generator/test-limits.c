/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The edges of the stated limits. */

#include "config.h"

#include "threads.h"

#include <gcogen/base/gcogen-sanitizers-private.h>

#define MAX_CHAIN 1000

typedef struct
{
  GcogenIter iter;
  gboolean is_frame;
  int depth;
  int value;
  GError *error;
} Link;

static int n_cleared;

static GcogenBody link_body (Link *link);

static void
clear_link (gpointer data)
{
  gcogen_iter_clear (&((Link *) data)->iter);
  n_cleared++;
}

/* Each link passes on what the next one yields, and the last yields 1 and 2. */
static GcogenStep
link_frame (GcogenCoroutine *co, gpointer state)
{
  Link *self = state;
  Link next = { .is_frame = TRUE, .depth = self->depth - 1 };
  gboolean more = TRUE;

  GCOGEN_BEGIN (co);
  if (self->depth > 1)
    gcogen_iter_start (&self->iter, G_TYPE_INT, NULL, link_body (&next));
  while (self->value < 2)
    {
      if (self->depth == 1)
        self->value++;
      else
        GCOGEN_AWAIT_ITER (co, &self->iter,
                           more = gcogen_iter_next_int (&self->iter, &self->value, &self->error));
      if (!more)
        GCOGEN_FAIL (co, self->error);
      GCOGEN_YIELD_INT (co, self->value);
    }
  GCOGEN_END (co);
}

static gboolean
link_fiber (GcogenCoroutine *co, gpointer data, GError **error)
{
  Link *self = data;
  Link next = { .depth = self->depth - 1 };
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;

  if (self->depth > 1)
    gcogen_iter_start (&iter, G_TYPE_INT, NULL, link_body (&next));
  while (self->value < 2)
    {
      if (self->depth == 1)
        self->value++;
      else if (!gcogen_iter_next_int (&iter, &self->value, error))
        return FALSE;
      if (!gcogen_yield_int (co, self->value))
        break;
    }
  return TRUE;
}

static GcogenBody
link_body (Link *link)
{
  return link->is_frame ? GCOGEN_FRAME (link_frame, link, clear_link)
                        : GCOGEN_FIBER (link_fiber, link, clear_link);
}

static gboolean
pull_chains (GcogenCoroutine *co, gpointer is_frame, GError **unused)
{
  static const int depths[] = { MAX_CHAIN, MAX_CHAIN + 1, 1000000 };

  for (gsize i = 0; i < G_N_ELEMENTS (depths); i++)
    {
      Link first = { .is_frame = is_frame != NULL, .depth = depths[i] };
      g_autoptr (GError) error = NULL;
      GcogenIter iter;
      int value;

      n_cleared = 0;
      gcogen_iter_start (&iter, G_TYPE_INT, NULL, link_body (&first));
      gcogen_iter_next_int (&iter, &value, &error);
      gcogen_iter_clear (&iter);
      g_assert_cmpint (n_cleared, ==, MIN (depths[i], MAX_CHAIN + 1));
      if (depths[i] > MAX_CHAIN)
        expect_error (&error, G_IO_ERROR_WOULD_RECURSE);
      else
        g_assert_cmpint (value, ==, 1);
    }
  return TRUE;
}

/* The slice never ends: in a slow build one descent would outlast it, and each would gain one level. */
static void
test_chain_of_iters (gconstpointer is_frame)
{
  g_autoptr (GcogenScheduler) scheduler = gcogen_main_scheduler_new (NULL);
  g_autoptr (GcogenTask) task =
    gcogen_task_spawn (scheduler, GCOGEN_FIBER (pull_chains, (gpointer) is_frame, NULL));

  g_object_set (scheduler, "time-slice", G_MAXINT, NULL);
  run_what_is_ready ();
  g_assert_true (gcogen_task_is_done (task));
}

static gpointer
copy_nothing (gpointer boxed)
{
  return boxed;
}

/* A product of 32 bits would be 0, and no machine has the 2^60 bytes. */
static void
test_largest_buffer (void)
{
  static const char *const names[] = { "ring", "budget", "latest" };
  GType type = gcogen_element_type_register (
    g_boxed_type_register_static ("TestHuge", copy_nothing, g_free), (gsize) 1 << 30, NULL, NULL);

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (names); i++)
    {
      g_autoptr (GcogenBuffer) buffer = new_buffer (names[i / 2], GCOGEN_BUFFER_MAX_CAPACITY);
      Plan plan = { 0 };
      g_autoptr (GcogenGenerator) generator =
        gcogen_generator_new (type, buffer,
                              i % 2 == 0 ? GCOGEN_FIBER (count_up, &plan, clean_up)
                                         : GCOGEN_THREAD (count_up, &plan, clean_up));
      g_autoptr (GError) error = NULL;

      next_blocking (generator, &error);
      expect_error (&error, G_IO_ERROR_NO_SPACE);
      g_assert_cmpint (gate_wait (&plan.cleaned, 1), ==, 1);
      g_assert_cmpint (gate_get (&plan.started), ==, 0);
    }
}

/* A sanitizer would end the program at such a request, where the C library refuses it. */
const char *__asan_default_options (void);
const char *__tsan_default_options (void);

__attribute__ ((visibility ("default"))) const char *
__asan_default_options (void)
{
  return "allocator_may_return_null=1";
}

__attribute__ ((visibility ("default"))) const char *
__tsan_default_options (void)
{
  return "allocator_may_return_null=1";
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
#if !GCOGEN_TSAN
  /* To ThreadSanitizer each fiber is a thread, and a thousand take it many seconds. */
  g_test_add_data_func ("/limits/chain-of-iters/fiber", NULL, test_chain_of_iters);
#endif
  g_test_add_data_func ("/limits/chain-of-iters/frame", "", test_chain_of_iters);
  g_test_add_func ("/limits/largest-buffer-is-refused", test_largest_buffer);
  return g_test_run ();
}
