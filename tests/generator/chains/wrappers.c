/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "wrappers.h"

#include "ledger.h"
#include "numbers.h"

#define ROOM 4

void
wrappers_unpack (const GValue *value, GcogenReply *reply, gpointer data)
{
  const Node *node = data;
  gsize length;
  gconstpointer elements =
    gcogen_chunk_get_elements (g_value_get_object (value), node->type, &length);
  g_autoptr (GcogenGenerator) inner = gcogen_from_array (node->type, elements, length);

  g_assert_cmpuint (length, >, 0);
  gcogen_reply_set_object (reply, inner);
}

static void
keep_either (const GValue *first, const GValue *second, GcogenReply *reply, gpointer node)
{
  g_assert_cmpint (number_from_value (first), ==, number_from_value (second));
  gcogen_reply_set_value (reply, first);
}

static void
fail_again (const GError *failure, GcogenReply *reply, gpointer node)
{
  gcogen_reply_fail (reply, failure);
}

static void
answer (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GcogenReply) reply = data;

  gcogen_reply_set_string (reply, g_task_get_task_data (G_TASK (result)));
}

static void
copy_later (const GValue *value, GcogenReply *reply, GCancellable *cancellable, gpointer node)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, answer, gcogen_reply_ref (reply));

  g_task_set_task_data (task, g_value_dup_string (value), g_free);
  g_task_return_boolean (task, TRUE);
}

static gboolean
copy_after_a_turn (GcogenCoroutine *co, gconstpointer element, gpointer result, gpointer node,
                   GError **error)
{
  GThread *thread = g_thread_self ();

  if (!gcogen_sleep (co, 0, error))
    return FALSE;
  if (gcogen_coroutine_check (co, NULL) && thread != g_thread_self ())
    g_error ("A fiber of the concurrent map after #%d goes on on another thread",
             ((Node *) node)->id);
  *(int *) result = *(const int *) element;
  return TRUE;
}

GcogenGenerator *
wrappers_apply (Node *node, GcogenGenerator *generator)
{
  g_autoptr (GcogenGenerator) input = generator;
  g_autoptr (GcogenGenerator) chunks = NULL;
  g_autoptr (GPtrArray) branches = NULL;
  g_autoptr (GcogenBuffer) ring = NULL;

  switch (node->wrapper)
    {
    case WRAPPER_TIMEOUT:
      return gcogen_generator_timeout (input, G_TIME_SPAN_HOUR);
    case WRAPPER_BUFFER:
      return gcogen_generator_buffer (input, ring = gcogen_buffer_new ("ring", ROOM, NULL));
    case WRAPPER_CATCH:
      return gcogen_generator_catch (input, LEDGER_CALLING (fail_again, node));
    case WRAPPER_TIMED_CHUNK:
      chunks = gcogen_generator_chunk_timed (input, ROOM, 0, 0);
      return gcogen_generator_flat_map (chunks, node->type, LEDGER_CALLING (wrappers_unpack, node));
    case WRAPPER_TEE:
      branches = gcogen_generator_tee (input, 2, ROOM);
      return gcogen_generator_zip (branches->pdata[0], branches->pdata[1], node->type,
                                   LEDGER_CALLING (keep_either, node));
    case WRAPPER_CONCURRENT_MAP:
      if (node->type == G_TYPE_INT)
        return gcogen_generator_concurrent_map_raw (input, G_TYPE_INT, G_TYPE_INT, 2, 0,
                                                    LEDGER_CALLING (copy_after_a_turn, node));
      return gcogen_generator_concurrent_map (input, node->type, 2, 0,
                                              LEDGER_CALLING (copy_later, node));
    default:
      return g_steal_pointer (&input);
    }
}
