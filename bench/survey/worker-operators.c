/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "worker-operators.h"

static gboolean raw;
static const GcogenElementType *type;
static GcogenScheduler *pool;
static GcogenScheduler *strand;

static gboolean
same_raw (gconstpointer element, gpointer result, gpointer user_data, GError **error)
{
  if (survey_type == G_TYPE_INT)
    *(int *) result = *(const int *) element;
  else
    gcogen_element_type_copy (type, result, element, 1);
  return TRUE;
}

static gboolean
passes_raw (gconstpointer element, gpointer user_data, GError **error)
{
  return TRUE;
}

static void
same (const GValue *value, GcogenReply *reply, gpointer user_data)
{
  gcogen_reply_set_value (reply, value);
}

static void
passes (const GValue *value, GcogenReply *reply, gpointer user_data)
{
  gcogen_reply_set_boolean (reply, TRUE);
}

static void
first_of (const GValue *first, const GValue *second, GcogenReply *reply, gpointer user_data)
{
  gcogen_reply_set_value (reply, first);
}

static void
make_inner (const GValue *value, GcogenReply *reply, gpointer n)
{
  g_autoptr (GcogenGenerator) inner = survey_make (GPOINTER_TO_UINT (n));

  gcogen_reply_set_object (reply, inner);
}

static gboolean
same_in_fiber (GcogenCoroutine *co, gconstpointer element, gpointer result, gpointer user_data,
               GError **error)
{
  return same_raw (element, result, user_data, error);
}

static void
same_async (const GValue *value, GcogenReply *reply, GCancellable *cancellable, gpointer user_data)
{
  gcogen_reply_set_value (reply, value);
}

static void
make_again (const GError *failure, GcogenReply *reply, gpointer n)
{
  make_inner (NULL, reply, n);
}

static void
count_hundreds (const GValue *value, GcogenReply *reply, gpointer count)
{
  gcogen_reply_set_int64 (reply, (*(gint64 *) count)++ / 100);
}

static void
count_up (const GValue *value, GcogenReply *reply, gpointer count)
{
  gcogen_reply_set_int64 (reply, (*(gint64 *) count)++);
}

static void
is_in_first_period (const GValue *value, GcogenReply *reply, gpointer count)
{
  gcogen_reply_set_boolean (reply, (*(gint64 *) count)++ < SURVEY_PERIOD);
}

static void
second_of (const GValue *first, const GValue *second, GcogenReply *reply, gpointer user_data)
{
  gcogen_reply_set_value (reply, second);
}

static GcogenGenerator *
scan_to_latest (GcogenGenerator *source)
{
  g_autofree gpointer zeros = g_malloc0 (type->size);
  GValue initial;

  gcogen_element_type_peek_value (type, zeros, &initial);
  return gcogen_generator_scan (source, survey_type, &initial, second_of, NULL, NULL);
}

static GcogenGenerator *
merge_branches (GcogenGenerator *source)
{
  g_autoptr (GPtrArray) branches = gcogen_generator_tee (source, 2, 0);

  return gcogen_merge (G_TYPE_NONE, (GcogenGenerator **) branches->pdata, branches->len, 0);
}

#define HOUR G_TIME_SPAN_HOUR

/* A name, the lengths of the sources `a` and `b`, and the operator. */
#define EACH_OPERATOR(X)                                                                           \
  X (map, n, 0,                                                                                    \
     raw ? gcogen_generator_map_raw (a, survey_type, survey_type, same_raw, NULL, NULL)            \
         : gcogen_generator_map (a, survey_type, same, NULL, NULL))                                \
  X (parallel_map, n, 0,                                                                           \
     raw ? gcogen_generator_parallel_map_raw (a, survey_type, survey_type, pool, 0, 0, same_raw,   \
                                              NULL, NULL)                                          \
         : gcogen_generator_parallel_map (a, survey_type, pool, 0, 0, same, NULL, NULL))           \
  X (filter, n, 0,                                                                                 \
     raw ? gcogen_generator_filter_raw (a, survey_type, passes_raw, NULL, NULL)                    \
         : gcogen_generator_filter (a, passes, NULL, NULL))                                        \
  X (take_while, n, 0, gcogen_generator_take_while (a, passes, NULL, NULL))                        \
  X (take, n + 1, 0, gcogen_generator_take (a, n))                                                 \
  X (skip, n + SURVEY_PERIOD, 0, gcogen_generator_skip (a, SURVEY_PERIOD))                         \
  X (concat, n / 2, n / 2, gcogen_generator_concat (a, &b, 1))                                     \
  X (merge, n / 2, n / 2, gcogen_generator_merge (a, &b, 1))                                       \
  X (zip, n, n, gcogen_generator_zip (a, b, survey_type, first_of, NULL, NULL))                    \
  X (zip_rows, n / 2, n / 2, gcogen_zip ((GcogenGenerator *[]) { a, b }, 2))                       \
  X (merge_delaying, n / 2, n / 2,                                                                 \
     gcogen_merge (survey_type, (GcogenGenerator *[]) { a, b }, 2, GCOGEN_MERGE_DELAY_ERROR))      \
  X (combine_latest, n, 1,                                                                         \
     gcogen_generator_combine_latest (a, b, survey_type, first_of, NULL, NULL))                    \
  X (tee, n / 2, 0, merge_branches (a))                                                            \
  X (catch, n, 0, gcogen_generator_catch (a, make_again, NULL, NULL))                              \
  X (retry, 0, 0, gcogen_retry (survey_type, 2, 0, 0, make_again, GUINT_TO_POINTER (n), NULL))     \
  X (concurrent_map, n, 0,                                                                         \
     raw ? gcogen_generator_concurrent_map_raw (a, survey_type, survey_type, 0, 0, same_in_fiber,  \
                                                NULL, NULL)                                        \
         : gcogen_generator_concurrent_map (a, survey_type, 0, 0, same_async, NULL, NULL))         \
  X (group_adjacent, n, 0,                                                                         \
     gcogen_generator_group_adjacent (a, count_hundreds, g_new0 (gint64, 1), g_free))              \
  X (tap, n, 0, gcogen_generator_tap (a, passes, NULL, NULL))                                      \
  X (skip_while, n + SURVEY_PERIOD, 0,                                                             \
     gcogen_generator_skip_while (a, is_in_first_period, g_new0 (gint64, 1), g_free))              \
  X (distinct, n, 0, gcogen_generator_distinct (a, count_up, g_new0 (gint64, 1), g_free))          \
  X (scan, n, 0, scan_to_latest (a))                                                               \
  X (flat_map, n / 10, 0,                                                                          \
     gcogen_generator_flat_map (a, survey_type, make_inner, GUINT_TO_POINTER (10), NULL))          \
  X (switch_to_latest, 1, 0,                                                                       \
     gcogen_generator_switch_to_latest (a, survey_type, make_inner, GUINT_TO_POINTER (n), NULL))   \
  X (chunk, n, 0, gcogen_generator_chunk (a, 100))                                                 \
  X (chunk_timed, n, 0, gcogen_generator_chunk_timed (a, 100, HOUR, HOUR))                         \
  X (buffer, n, 0, gcogen_generator_buffer (a, ring = gcogen_buffer_new ("ring", 0, NULL)))        \
  X (throttle, n, 0, gcogen_generator_debounce (b = gcogen_generator_throttle (a, 1), HOUR))       \
  X (debounce, n, 0, gcogen_generator_debounce (a, HOUR))                                          \
  X (timeout, n, 0, gcogen_generator_timeout (a, HOUR))                                            \
  X (show_as_views, n, 0, gcogen_generator_show_as_views (a))                                      \
  X (run_on_pool, n, 0, gcogen_generator_run_on (a, pool, NULL))                                   \
  X (run_on_strand, n, 0, gcogen_generator_run_on (a, strand, NULL))

#define DEFINE_CHAIN(name, n_a, n_b, operator)                                                     \
  static GcogenGenerator *chain_##name (guint n)                                                   \
  {                                                                                                \
    g_autoptr (GcogenGenerator) a = (n_a) > 0 ? survey_make (n_a) : NULL;                          \
    g_autoptr (GcogenGenerator) b = (n_b) > 0 ? survey_make (n_b) : NULL;                          \
    g_autoptr (GcogenBuffer) ring = NULL;                                                          \
    return operator;                                                                               \
  }
#define LIST_CHAIN(name, ...) { #name, chain_##name },

EACH_OPERATOR (DEFINE_CHAIN)

SurveyChain
survey_choose_operator (const char *name, gboolean is_raw)
{
  static const struct Named
  {
    const char *name;
    SurveyChain chain;
  } chains[] = { { "-", survey_make }, EACH_OPERATOR (LIST_CHAIN) };
  g_autoptr (GError) error = NULL;

  raw = is_raw;
  type = gcogen_element_type_get (survey_type);
  pool = gcogen_scheduler_new ("thread-pool", &error);
  bench_check (error);
  if (g_str_equal (name, "run_on_strand"))
    strand = gcogen_strand_new (pool);
  return ((const struct Named *) SURVEY_FIND (chains, name))->chain;
}
