/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "operators.h"

#include "ledger.h"
#include "numbers.h"
#include "own-operator.h"
#include "producers.h"
#include "wrappers.h"

#define N_WORKERS 2

static GcogenScheduler *pool;

static void
reply_with (GcogenReply *reply, const Node *node, int number)
{
  NumberText text;

  if (node->type == G_TYPE_INT)
    gcogen_reply_set_int64 (reply, number);
  else
    gcogen_reply_set_string (reply, number_print (text, number));
}

static void
map (const GValue *value, GcogenReply *reply, gpointer node)
{
  reply_with (reply, node, plan_map (number_from_value (value)));
}

static gboolean
map_raw (gconstpointer element, gpointer result, gpointer node, GError **error)
{
  *(int *) result = plan_map (*(const int *) element);
  return TRUE;
}

static void
map_to_zero (const GValue *value, GcogenReply *reply, gpointer node)
{
  reply_with (reply, node, 0);
}

static void
test (const GValue *value, GcogenReply *reply, gpointer node)
{
  gcogen_reply_set_boolean (reply, plan_passes (node, number_from_value (value)));
}

static gboolean
test_raw (gconstpointer element, gpointer node, GError **error)
{
  return plan_passes (node, *(const int *) element);
}

static void
zip (const GValue *first, const GValue *second, GcogenReply *reply, gpointer node)
{
  reply_with (reply, node, plan_zip (number_from_value (first), number_from_value (second)));
}

static void
record_order (const GValue *value, GcogenReply *reply, gpointer node)
{
  int number = number_from_value (value);

  ledger_lock ();
  g_array_append_val (((Node *) node)->order, number);
  ledger_unlock ();
  gcogen_reply_set_value (reply, value);
}

static void
unpack (const GValue *value, GcogenReply *reply, gpointer data)
{
  g_assert_cmpuint (gcogen_chunk_get_length (g_value_get_object (value)), <=,
                    ((Node *) data)->number);
  wrappers_unpack (value, reply, data);
}

static GcogenGenerator *
make_inner (const Node *node, const GValue *value)
{
  int number = number_from_value (value);

  return producers_make_source (node->other, number, plan_count_inner (number));
}

static void
expand (const GValue *value, GcogenReply *reply, gpointer node)
{
  g_autoptr (GcogenGenerator) inner = make_inner (node, value);

  gcogen_reply_set_object (reply, inner);
}

static void
count_and_map (const GValue *value, GcogenReply *reply, gpointer data)
{
  Node *node = data;
  g_autoptr (GcogenGenerator) inner = make_inner (node, value);
  g_autoptr (GcogenGenerator) mapped = gcogen_generator_parallel_map (
    inner, node->type, pool, 0, 0, map, ledger_lend (node), ledger_note_destroy);
  g_autoptr (GError) error = NULL;
  gint64 count;

  seeded_trace ("    #%d counts, blocking", node->id);
  count = gcogen_generator_count (mapped, NULL, &error);
  seeded_trace ("    #%d has counted: %s", node->id, error != NULL ? error->message : "done");
  if (error == NULL)
    g_assert_cmpint (count, ==, plan_count_inner (number_from_value (value)));
  else
    g_assert_error (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);
  map (value, reply, node);
}

/* Returns NULL for a parallel map's own pool. */
static GcogenScheduler *
make_scheduler (const Node *node, GMainContext *home)
{
  if (node->venue == VENUE_OWN_POOL)
    return NULL;
  if (node->venue == VENUE_STRAND)
    return gcogen_strand_new (pool);
  return g_object_ref (node->venue == VENUE_POOL ? pool : gcogen_scheduler_get_for_context (home));
}

#define CALLING(func) LEDGER_CALLING (func, node)

static GcogenGenerator *
make_parallel_stage (Node *node, GcogenGenerator *input, GMainContext *home)
{
  g_autoptr (GcogenScheduler) scheduler = make_scheduler (node, home);
  g_autoptr (GcogenBuffer) ring = NULL;
  guint max_jobs = node->venue == VENUE_OWN_POOL ? N_WORKERS : node->number % 4;

  if (node->kind == NODE_RUN_ON)
    return gcogen_generator_run_on (input, scheduler, ring = producers_make_buffer (node));
  if (node->kind == NODE_PARALLEL_MAP && node->is_variant && node->type == G_TYPE_INT)
    return gcogen_generator_parallel_map_raw (input, G_TYPE_INT, G_TYPE_INT, scheduler, max_jobs,
                                              node->capacity, CALLING (map_raw));
  return gcogen_generator_parallel_map (
    input, node->type, scheduler, max_jobs, node->capacity,
    CALLING (node->kind == NODE_NESTED_MAP ? count_and_map : map));
}

static GcogenGenerator *
make_node (Node *node, GMainContext *home)
{
  gboolean is_raw = node->is_variant && node->type == G_TYPE_INT;
  g_autoptr (GcogenGenerator) input =
    node->input != NULL ? wrappers_apply (node->input, make_node (node->input, home)) : NULL;
  g_autoptr (GcogenGenerator) other = NULL;
  g_autoptr (GcogenGenerator) between = NULL;
  g_autoptr (GcogenGenerator) other_between = NULL;

  if (node->kind >= NODE_CONCAT && node->kind <= NODE_ZIP)
    other = wrappers_apply (node->other, make_node (node->other, home));

  switch (node->kind)
    {
    case NODE_SOURCE:
      return producers_make_source (node, node->first, node->number);
    case NODE_MAP:
      return is_raw ? gcogen_generator_map_raw (input, G_TYPE_INT, G_TYPE_INT, CALLING (map_raw))
                    : gcogen_generator_map (input, node->type, CALLING (map));
    case NODE_FILTER:
      return is_raw ? gcogen_generator_filter_raw (input, G_TYPE_INT, CALLING (test_raw))
                    : gcogen_generator_filter (input, CALLING (test));
    case NODE_TAKE:
      return gcogen_generator_take (input, node->number);
    case NODE_TAKE_WHILE:
      return gcogen_generator_take_while (input, CALLING (test));
    case NODE_SKIP:
      return node->is_variant ? own_operator_new (input, node->number)
                              : gcogen_generator_skip (input, node->number);
    case NODE_CHUNK:
      between = gcogen_generator_chunk (input, node->number);
      return gcogen_generator_flat_map (between, node->type, CALLING (unpack));
    case NODE_CONCAT:
      return gcogen_generator_concat (input, &other, 1);
    case NODE_MERGE:
      between = gcogen_generator_merge (input, &other, 1);
      return gcogen_generator_map (between, node->type, CALLING (record_order));
    case NODE_MERGE_ZEROS:
      between = gcogen_generator_map (input, node->type, CALLING (map_to_zero));
      other_between = gcogen_generator_map (other, node->type, CALLING (map_to_zero));
      return gcogen_generator_merge (between, &other_between, 1);
    case NODE_ZIP:
      return gcogen_generator_zip (input, other, node->type, CALLING (zip));
    case NODE_FLAT_MAP:
      return gcogen_generator_flat_map (input, node->type, CALLING (expand));
    case NODE_YIELD_FROM:
    case NODE_RELAY:
      return producers_make_stage (node, input);
    default:
      return make_parallel_stage (node, input, home);
    }
}

GcogenGenerator *
operators_make_chain (Plan *plan, GMainContext *home)
{
  g_autoptr (GError) error = NULL;

  pool = gcogen_scheduler_new ("thread-pool", &error);
  g_assert_no_error (error);
  g_object_set (pool, "workers", N_WORKERS, NULL);
  return wrappers_apply (plan->last, make_node (plan->last, home));
}

GcogenScheduler *
operators_get_pool (void)
{
  return pool;
}

void
operators_drop_pool (void)
{
  g_clear_object (&pool);
}
