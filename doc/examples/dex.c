/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A producer that awaits libdex's futures, and a libdex fiber that consumes it. */

#include <gcogen/gcogen.h>
#include <libdex.h>

static gssize
await_int (GcogenCoroutine *co, DexFuture *future, GError **error)
{
  g_autoptr (DexAsyncResult) call = dex_async_result_new (NULL, GCOGEN_ASYNC (co));

  dex_async_result_await (call, future);
  return dex_async_result_propagate_int (DEX_ASYNC_RESULT (gcogen_await (co)), error);
}

static DexFuture *
square_slowly (gpointer number)
{
  dex_await (dex_timeout_new_msec (1), NULL);
  return dex_future_new_for_int (GPOINTER_TO_INT (number) * GPOINTER_TO_INT (number));
}

static gboolean
produce_squares (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  for (int i = 1; i <= 10; i++)
    {
      DexFuture *future = dex_scheduler_spawn (NULL, 0, square_slowly, GINT_TO_POINTER (i), NULL);
      gssize square = await_int (co, future, error);

      if (*error != NULL || !gcogen_yield_int (co, (int) square))
        return FALSE;
    }
  return TRUE;
}

static void
resolve (GObject *generator, GAsyncResult *result, gpointer promise)
{
  dex_promise_resolve_object (promise, g_object_ref (result));
  dex_unref (promise);
}

static DexFuture *
next_batch (GcogenGenerator *generator)
{
  DexPromise *promise = dex_promise_new_cancellable ();

  gcogen_generator_next_batch_async (generator, 0, dex_promise_get_cancellable (promise), resolve,
                                     dex_ref (promise));
  return DEX_FUTURE (promise);
}

static DexFuture *
add_up (gpointer numbers)
{
  GError *error = NULL;
  gsize n_values;
  int sum = 0;

  do
    {
      g_autoptr (GAsyncResult) result = dex_await_object (next_batch (numbers), &error);
      const GValue *values;

      if (result == NULL)
        break;
      values = gcogen_generator_next_batch_finish (numbers, result, &n_values, &error);
      for (gsize i = 0; i < n_values; i++)
        sum += g_value_get_int (&values[i]);
    }
  while (n_values > 0);
  return error != NULL ? dex_future_new_for_error (error) : dex_future_new_for_int (sum);
}

int
main (void)
{
  g_autoptr (GcogenGenerator) squares =
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_FIBER (produce_squares, NULL, NULL));
  g_autoptr (DexFuture) sum = NULL;
  g_autoptr (GError) error = NULL;
  const GValue *value;

  dex_init ();
  sum = dex_scheduler_spawn (NULL, 0, add_up, squares, NULL);
  while (dex_future_is_pending (sum))
    g_main_context_iteration (NULL, TRUE);

  value = dex_future_get_value (sum, &error);
  g_assert_no_error (error);
  g_assert_cmpint (g_value_get_int (value), ==, 385);
  return 0;
}
