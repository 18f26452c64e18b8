/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* When each buffer says no, seen through the lease that the engine uses. */

#include "config.h"

#include "support/allocations.h"

#include <gcogen/base/gcogen-fiber-private.h>
#include <gcogen/buffer/gcogen-buffer-lease-private.h>
#include <gcogen/gcogen.h>

static GcogenBufferLease *
open_lease (GcogenBuffer *buffer, GType type)
{
  g_autoptr (GError) error = NULL;
  GcogenBufferLease *lease =
    gcogen_buffer_lease_open (buffer, gcogen_element_type_get (type), &error);

  g_assert_no_error (error);
  return lease;
}

/* Pushes copies of @element until the buffer says no, or has taken @limit. */
static gsize
push (GcogenBufferLease *lease, gconstpointer element, gsize limit)
{
  gpointer slots;
  gsize total = 0;
  gsize n = 0;

  do
    {
      total += n;
      n = lease->lend_write (lease->buffer, n, 0, &slots);
      n = MIN (n, limit - total);
      for (gsize i = 0; i < n; i++)
        gcogen_element_type_copy (lease->type, (guint8 *) slots + i * lease->type->size, element,
                                  1);
    }
  while (n > 0);
  return total;
}

static gsize
count_taken (GcogenBuffer *buffer, GType type, gconstpointer element)
{
  GcogenBufferLease *lease = open_lease (buffer, type);
  gsize count = push (lease, element, 100000);

  g_assert_cmpint (gcogen_buffer_can_push_more (buffer), ==, count == 100000);
  gcogen_buffer_lease_close (lease, 0, 0);
  g_assert_cmpuint (gcogen_buffer_get_size (buffer), ==, 0);
  return count;
}

static gsize
count_ints (GcogenBuffer *buffer)
{
  return count_taken (buffer, G_TYPE_INT, &(int) { 7 });
}

static guint64
get_uint64 (gpointer object, const char *name)
{
  guint64 value;

  g_object_get (object, name, &value, NULL);
  return value;
}

static GcogenBuffer *
budget_new (guint capacity, guint64 max_bytes)
{
  GcogenBuffer *buffer = gcogen_buffer_new ("budget", capacity, NULL);

  g_object_set (buffer, "max-bytes", max_bytes, NULL);
  return buffer;
}

static gboolean
is_below (GcogenBuffer *buffer, gpointer limit)
{
  return gcogen_buffer_get_size (buffer) < GPOINTER_TO_SIZE (limit);
}

static gsize
count_with_predicate (GcogenBuffer *storage, gsize limit)
{
  g_autoptr (GcogenBuffer) buffer =
    gcogen_policy_buffer_new (storage, is_below, GSIZE_TO_POINTER (limit), NULL);

  return count_ints (buffer);
}

static void
test_three_tiers (void)
{
  g_autoptr (GcogenBuffer) ring = gcogen_buffer_new ("ring", 10, NULL);
  g_autoptr (GcogenBuffer) budget = budget_new (10, 5 * sizeof (int));
  g_autoptr (GcogenBuffer) latest = gcogen_buffer_new ("latest", 10, NULL);

  g_assert_cmpuint (count_ints (ring), ==, 10);
  g_assert_cmpuint (count_ints (budget), ==, 5);
  g_assert_cmpuint (count_ints (latest), ==, 100000);
  g_assert_cmpuint (count_with_predicate (ring, 3), ==, 3);
  g_assert_cmpuint (count_with_predicate (ring, 30), ==, 10);
  g_assert_cmpuint (count_with_predicate (budget, 3), ==, 3);
  g_assert_cmpuint (count_with_predicate (budget, 7), ==, 5);
  g_assert_cmpuint (count_with_predicate (latest, 3), ==, 3);
}

static void
test_empty_takes_one (void)
{
  g_autoptr (GcogenBuffer) ring = gcogen_buffer_new ("ring", 10, NULL);
  g_autoptr (GcogenBuffer) budget = budget_new (10, 0);

  g_assert_cmpuint (count_with_predicate (ring, 0), ==, 1);
  g_assert_cmpuint (count_ints (budget), ==, 1);
}

static void
test_one_user_at_a_time (void)
{
  g_autoptr (GcogenBuffer) ring = gcogen_buffer_new ("ring", 0, NULL);
  GcogenBufferLease *lease = open_lease (ring, G_TYPE_INT);
  g_autoptr (GError) error = NULL;

  g_assert_null (gcogen_buffer_lease_open (ring, lease->type, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_BUSY);
  gcogen_buffer_lease_close (lease, 0, 0);
}

static void
test_capacity_over_limit (void)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (gcogen_buffer_new ("ring", GCOGEN_BUFFER_MAX_CAPACITY + 1, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT);
}

static void
test_array_starts_small (void)
{
  g_autoptr (GcogenBuffer) array = gcogen_buffer_new ("array", GCOGEN_BUFFER_MAX_CAPACITY, NULL);
  GcogenBufferLease *lease = open_lease (array, G_TYPE_INT);
  gpointer slots;

  g_assert_cmpuint (lease->lend_write (array, 0, 0, &slots), <=, 64);
  gcogen_buffer_lease_close (lease, 0, 0);
}

static void
test_array_keeps_storage (void)
{
  g_autoptr (GcogenBuffer) array = gcogen_buffer_new ("array", 0, NULL);
  gsize count;

  g_assert_cmpuint (count_ints (array), ==, 65536);

  test_allocations_begin ();
  count = count_ints (array);
  g_assert_cmpuint (test_allocations_end (), ==, 0);
  g_assert_cmpuint (count, ==, 65536);
}

static void
test_budget_default_sizes (void)
{
  static const char text[] = "0123456789";
  g_autoptr (GcogenBuffer) budget = budget_new (50, 95);
  g_autoptr (GBytes) bytes = g_bytes_new_static (text, 5);
  g_autoptr (GVariant) variant = g_variant_ref_sink (g_variant_new_int64 (1));
  g_auto (GValue) value = G_VALUE_INIT;

  g_value_set_string (g_value_init (&value, G_TYPE_STRING), text);
  g_assert_cmpuint (count_taken (budget, G_TYPE_STRING, &(const char *) { text }), ==, 10);
  g_assert_cmpuint (count_taken (budget, G_TYPE_BYTES, &bytes), ==, 19);
  g_assert_cmpuint (count_taken (budget, G_TYPE_VARIANT, &variant), ==, 12);
  g_assert_cmpuint (count_taken (budget, GCOGEN_TYPE_VIEW, &(GcogenView) { text, 3 }), ==, 32);
  g_assert_cmpuint (count_taken (budget, G_TYPE_VALUE, &value), ==, 10);
  g_assert_cmpuint (count_taken (budget, G_TYPE_BYTES, &(GBytes *) { NULL }), ==, 50);
  g_assert_cmpuint (get_uint64 (budget, "bytes"), ==, 0);
}

static void
test_budget_forgets_stolen (void)
{
  g_autoptr (GcogenBuffer) budget = budget_new (0, 100);
  GcogenBufferLease *lease = open_lease (budget, G_TYPE_STRING);
  gpointer elements;

  push (lease, &(const char *) { "four" }, 3);
  g_assert_cmpuint (get_uint64 (budget, "bytes"), ==, 12);
  lease->lend_read (budget, 0, 0, &elements);
  g_clear_pointer ((char **) elements, g_free);
  lease->lend_read (budget, 0, 1, &elements);
  g_assert_cmpuint (get_uint64 (budget, "bytes"), ==, 8);
  gcogen_buffer_lease_close (lease, 0, 0);
}

static guint64
measure_as_itself (GcogenBuffer *buffer, const GValue *element, gpointer user_data)
{
  g_assert_null (gcogen_thread_get ()->fiber);
  return g_value_get_uint64 (element);
}

static gboolean
fill_measured (gpointer owner)
{
  g_autoptr (GcogenBuffer) budget = budget_new (0, 100);

  g_signal_connect (budget, "measure", G_CALLBACK (measure_as_itself), NULL);
  g_assert_cmpuint (count_taken (budget, G_TYPE_UINT64, &(guint64) { 30 }), ==, 4);
  g_assert_cmpuint (count_taken (budget, G_TYPE_UINT64, &(guint64) { G_MAXUINT64 }), ==, 1);
  g_clear_object (&budget);
  gcogen_fiber_suspend (owner, owner);
  g_assert_not_reached ();
}

static void
test_budget_measure_signal (void)
{
  GcogenFiber fiber;
  gpointer owner = gcogen_fiber_get_owner (&fiber);

  g_assert_true (gcogen_fiber_init (&fiber, 0, fill_measured, NULL, NULL));
  g_assert_true (gcogen_fiber_resume (owner, NULL) == owner);
  gcogen_fiber_clear (&fiber);
}

static void
test_latest_keeps_newest (void)
{
  g_autoptr (GcogenBuffer) latest = gcogen_buffer_new ("latest", 2, NULL);
  GcogenBufferLease *lease = open_lease (latest, G_TYPE_INT);
  gpointer lent;

  push (lease, &(int) { 0 }, 1);
  g_assert_cmpuint (lease->lend_read (latest, 0, 0, &lent), ==, 1);
  for (int i = 1; i <= 10; i++)
    push (lease, &i, 1);

  g_assert_cmpint (*(int *) lent, ==, 0);
  g_assert_cmpuint (get_uint64 (latest, "dropped"), ==, 8);
  g_assert_cmpuint (lease->lend_read (latest, 0, 1, &lent), ==, 2);
  g_assert_cmpint (((int *) lent)[0], ==, 9);
  g_assert_cmpint (((int *) lent)[1], ==, 10);
  gcogen_buffer_lease_close (lease, 0, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/buffer/can-push-more/three-tiers", test_three_tiers);
  g_test_add_func ("/buffer/can-push-more/empty-takes-one", test_empty_takes_one);
  g_test_add_func ("/buffer/one-user-at-a-time", test_one_user_at_a_time);
  g_test_add_func ("/buffer/capacity-over-the-limit", test_capacity_over_limit);
  g_test_add_func ("/array/starts-small", test_array_starts_small);
  g_test_add_func ("/array/keeps-its-storage", test_array_keeps_storage);
  g_test_add_func ("/budget/default-sizes", test_budget_default_sizes);
  g_test_add_func ("/budget/forgets-stolen-elements", test_budget_forgets_stolen);
  g_test_add_func ("/budget/measures-on-the-own-stack", test_budget_measure_signal);
  g_test_add_func ("/latest/keeps-the-newest", test_latest_keeps_newest);
  return g_test_run ();
}
