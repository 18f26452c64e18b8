/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-fiber-private.h>
#include <gcogen/gcogen.h>

typedef struct
{
  GcogenFiber fiber;
  GcogenHopFunc func;
  gpointer data;
} Owned;

static gboolean
enter (gpointer owner)
{
  const Owned *self = (Owned *) gcogen_fiber_from_owner (owner);

  self->func (self->data);
  g_assert_not_reached ();
}

static GcogenFiber *
fiber_new (GcogenHopFunc func, gpointer data)
{
  Owned *self = g_aligned_alloc (1, sizeof *self, G_ALIGNOF (Owned));

  self->func = func;
  self->data = data;
  g_assert_true (gcogen_fiber_init (&self->fiber, 0, enter, NULL, NULL));
  return &self->fiber;
}

static void
fiber_free (GcogenFiber *fiber)
{
  gcogen_fiber_clear (fiber);
  g_aligned_free (fiber);
}

static gsize
resume (GcogenFiber *fiber, gsize value)
{
  g_assert_false (gcogen_fiber_is_running (fiber));
  return GPOINTER_TO_SIZE (
    gcogen_fiber_resume (gcogen_fiber_get_owner (fiber), GSIZE_TO_POINTER (value)));
}

static gsize
suspend (gsize value)
{
  GcogenFiber *fiber = gcogen_thread_get ()->fiber;

  g_assert_true (gcogen_fiber_is_running (fiber));
  return GPOINTER_TO_SIZE (
    gcogen_fiber_suspend (gcogen_fiber_get_owner (fiber), GSIZE_TO_POINTER (value)));
}

/* Printing a double needs an aligned stack. */
static void
add_up (gpointer data)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  double sum = 0;

  g_assert_cmpstr (g_ascii_dtostr (text, sizeof text, 0.5), ==, "0.5");
  for (;;)
    sum += (double) suspend ((gsize) sum);
}

static void
test_values_pass (void)
{
  GcogenFiber *fibers[] = { fiber_new (add_up, NULL), fiber_new (add_up, NULL) };

  for (gsize i = 0; i < 100; i++)
    for (gsize f = 0; f < 2; f++)
      g_assert_cmpuint (resume (fibers[f], i * (f + 1)), ==, i * (i + 1) / 2 * (f + 1));
  g_assert_null (gcogen_thread_get ()->fiber);
  fiber_free (fibers[0]);
  fiber_free (fibers[1]);
}

static void
test_stacks_are_reused (void)
{
  GcogenStack *first = NULL;

  for (guint i = 0; i < 1000; i++)
    {
      GcogenFiber *fiber = fiber_new (add_up, NULL);

      first = first != NULL ? first : fiber->stack;
      g_assert_true (fiber->stack == first);
      resume (fiber, 0);
      g_assert_cmpuint (resume (fiber, i), ==, i);
      fiber_free (fiber);
    }
}

/* Trimming would zero the byte. A use that the system happens to interrupt is not brief. */
static void
test_brief_use (void)
{
  guint n_untrimmed = 0;

  for (guint i = 0; i < 1000; i++)
    {
      GcogenStack *stack = gcogen_stack_acquire (0, NULL);
      guint8 *bottom = stack->bottom;

      gcogen_stack_release (stack);
      n_untrimmed += *bottom == 1;
      *bottom = 1;
    }
  g_assert_cmpuint (n_untrimmed, >, 500);
}

static void
test_stack_sizes (void)
{
  static const gsize sizes[] = { 1, 65537, 5000000 };

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      GcogenStack *stack = gcogen_stack_acquire (sizes[i], NULL);

      g_assert_cmpuint (stack->size, >=, sizes[i]);
      stack->bottom[0] = 1;
      gcogen_stack_release (stack);
    }
}

typedef struct
{
  guintptr base; /* a place on the thread's own stack */
  guint depth;
  guint n_hops;
} Nest;

static void nest_fiber (Nest *nest);

static void
on_own_stack (gpointer data)
{
  Nest *nest = data;
  guintptr here = (guintptr) __builtin_frame_address (0);

  g_assert_null (gcogen_thread_get ()->fiber);
  g_assert_cmpuint (nest->base - here, <, 65536);
  nest->n_hops++;
  nest_fiber (nest);
}

/* Each second fiber is started by a hop, and the others straight from a fiber. */
static void
run_nested (gpointer data)
{
  Nest *nest = data;
  GcogenFiber *self = gcogen_thread_get ()->fiber;

  if (nest->depth % 2 == 0)
    gcogen_hop (on_own_stack, nest);
  else
    nest_fiber (nest);
  g_assert_true (gcogen_thread_get ()->fiber == self);
  suspend (1);
}

static void
nest_fiber (Nest *nest)
{
  GcogenFiber *fiber;

  if (++nest->depth > 6)
    return;
  fiber = fiber_new (run_nested, nest);
  g_assert_cmpuint (resume (fiber, 0), ==, 1);
  fiber_free (fiber);
}

static void
test_hops_nest (void)
{
  Nest nest = { (guintptr) __builtin_frame_address (0) };

  gcogen_hop (on_own_stack, &nest);
  g_assert_cmpuint (nest.n_hops, ==, 4);
}

static void
note_own_stack (gpointer flag)
{
  *(gboolean *) flag = gcogen_thread_get ()->fiber == NULL;
}

static void
clear_bytes (gpointer flag)
{
  GBytes *bytes = g_bytes_new_with_free_func (flag, 1, note_own_stack, flag);

  gcogen_element_type_clear (gcogen_element_type_get (G_TYPE_BYTES), &bytes, 1);
  suspend (0);
}

static void
test_clearing_hops (void)
{
  gboolean was_on_own_stack = FALSE;
  GcogenFiber *fiber = fiber_new (clear_bytes, &was_on_own_stack);

  resume (fiber, 0);
  fiber_free (fiber);
  g_assert_true (was_on_own_stack);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/fiber/values-pass-both-ways", test_values_pass);
  g_test_add_func ("/stack/is-reused", test_stacks_are_reused);
  g_test_add_func ("/stack/is-not-trimmed-after-brief-use", test_brief_use);
  g_test_add_func ("/stack/has-the-size-asked-for", test_stack_sizes);
  g_test_add_func ("/hop/nests", test_hops_nest);
  g_test_add_func ("/hop/is-taken-to-clear-elements", test_clearing_hops);
  return g_test_run ();
}
