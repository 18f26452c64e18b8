/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "worker-consumers.h"

/* The loops for one type of element. */
typedef struct
{
  GType type;
  guint64 (*each) (GcogenIter *iter);
  guint64 (*batch) (GcogenIter *iter);
  guint64 (*array) (gconstpointer elements, gsize n_elements);
  GcogenRawForeachFunc raw;
  GcogenForeachFunc value;
} Loops;

static Loops loops;
static GError *error;

/* Only a struct is not itself in its GValue, but pointed to. */
#define DEFINE_LOOPS(name, CType, gtype, number)                                                   \
  static guint64 name##_each (GcogenIter *iter)                                                    \
  {                                                                                                \
    const GType type = gtype;                                                                      \
    guint64 sum = 0;                                                                               \
    for (CType const *e; (e = gcogen_iter_next (iter, CType, type, &error)) != NULL;)              \
      sum += (number);                                                                             \
    return sum;                                                                                    \
  }                                                                                                \
  static guint64 name##_array (gconstpointer elements, gsize n)                                    \
  {                                                                                                \
    guint64 sum = 0;                                                                               \
    for (CType const *e = elements; n-- > 0; e++)                                                  \
      sum += (number);                                                                             \
    return sum;                                                                                    \
  }                                                                                                \
  static guint64 name##_batch (GcogenIter *iter)                                                   \
  {                                                                                                \
    const GType type = gtype;                                                                      \
    guint64 sum = 0;                                                                               \
    gsize n;                                                                                       \
    for (CType const *e; (e = gcogen_iter_next_batch (iter, CType, type, &n, &error)) != NULL;)    \
      sum += name##_array (e, n);                                                                  \
    return sum;                                                                                    \
  }                                                                                                \
  static gboolean name##_raw (gconstpointer element, gpointer sum)                                 \
  {                                                                                                \
    *(guint64 *) sum += name##_array (element, 1);                                                 \
    return TRUE;                                                                                   \
  }                                                                                                \
  static gboolean name##_value (const GValue *value, gpointer sum)                                 \
  {                                                                                                \
    return name##_raw (sizeof (CType) > 8 ? value->data[0].v_pointer : value->data, sum);          \
  }
#define LIST_LOOPS(name, CType, gtype, number)                                                     \
  { gtype, name##_each, name##_batch, name##_array, name##_raw, name##_value },

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
SURVEY_EACH_TYPE (DEFINE_LOOPS)

static guint64
checked (guint64 checksum)
{
  bench_check (error);
  return checksum;
}

static void
keep_result (GObject *source, GAsyncResult *result, gpointer kept)
{
  *(GAsyncResult **) kept = g_object_ref (result);
}

/* Runs the main loop until the call that was given THEN has called back. The result lasts until the
 * next one comes. */
static GAsyncResult *arrived;
#define THEN NULL, keep_result, &arrived

static GAsyncResult *
result (void)
{
  static GAsyncResult *last;

  g_clear_object (&last);
  while (arrived == NULL)
    g_main_context_iteration (NULL, TRUE);
  return last = g_steal_pointer (&arrived);
}

static guint64
iterate (SurveyChain chain, guint n, guint64 (*loop) (GcogenIter *iter))
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  g_autoptr (GcogenGenerator) generator = chain != NULL ? chain (n) : NULL;

  if (generator != NULL)
    gcogen_iter_init (&iter, generator);
  else
    survey_start (&iter, n);
  return checked (loop (&iter));
}

static void
add_to_total (const GValue *total, const GValue *value, GcogenReply *reply, gpointer user_data)
{
  guint64 sum = g_value_get_int64 (total);

  loops.value (value, &sum);
  gcogen_reply_set_int64 (reply, (gint64) sum);
}

static guint64
add_values (const GValue *values, gsize n_values)
{
  guint64 sum = 0;

  bench_check (error);
  for (gsize i = 0; i < n_values; i++)
    loops.value (&values[i], &sum);
  return sum;
}

static void
on_next (GObject *source, GAsyncResult *result, gpointer sum)
{
  GcogenGenerator *generator = (GcogenGenerator *) source;
  const GValue *value;

  if (gcogen_generator_next_finish (generator, result, &value, &error) != GCOGEN_STATUS_READY)
    keep_result (source, result, &arrived);
  else if (loops.value (value, sum))
    gcogen_generator_next_async (generator, NULL, on_next, sum);
}

static void
on_batch (GObject *source, GAsyncResult *result, gpointer sum)
{
  GcogenGenerator *generator = (GcogenGenerator *) source;
  gsize length;
  const GValue *values = gcogen_generator_next_batch_finish (generator, result, &length, &error);

  *(guint64 *) sum += add_values (values, length);
  if (length == 0)
    keep_result (source, result, &arrived);
  else
    gcogen_generator_next_batch_async (generator, 0, NULL, on_batch, sum);
}

/* Takes @chunk. */
static guint64
add_chunk (GcogenChunk *chunk)
{
  gsize n = 0;
  gconstpointer elements = chunk != NULL ? gcogen_chunk_get_elements (chunk, loops.type, &n) : NULL;
  guint64 sum = loops.array (elements, n);

  g_clear_object (&chunk);
  return sum;
}

static guint64
get_total (const GValue *total)
{
  return total != NULL ? g_value_get_int64 (total) : 0;
}

static GOutputStream *
get_sink (void)
{
  static GFileOutputStream *sink;

  if (sink == NULL)
    {
      g_autoptr (GFile) file = g_file_new_for_path ("/dev/null");

      sink = g_file_append_to (file, G_FILE_CREATE_NONE, NULL, &error);
      bench_check (error);
    }
  return G_OUTPUT_STREAM (sink);
}

static guint64
load (GcogenGenerator *generator)
{
  g_autoptr (GcogenListModel) model = gcogen_list_model_new (generator);

  while (gcogen_list_model_get_loading (model))
    g_main_context_iteration (NULL, TRUE);
  bench_check (gcogen_list_model_get_error (model));
  return g_list_model_get_n_items (G_LIST_MODEL (model));
}

static const GValue zero = { G_TYPE_INT64 };

/* The statements add to `sum`, from the generator `g`. */
#define DEFINE_RUN(name, ...)                                                                      \
  static guint64 name (SurveyChain chain, guint n)                                                 \
  {                                                                                                \
    g_autoptr (GcogenGenerator) g = chain (n);                                                     \
    G_GNUC_UNUSED const GValue *values = NULL;                                                     \
    guint64 sum = 0;                                                                               \
    __VA_ARGS__;                                                                                   \
    return checked (sum);                                                                          \
  }
#define DEFINE_ITERATION(name, chain_or_null, loop)                                                \
  static guint64 name (SurveyChain chain, guint n)                                                 \
  {                                                                                                \
    return iterate (chain_or_null, n, loops.loop);                                                 \
  }

/* clang-format off */
DEFINE_ITERATION (each, chain, each)
DEFINE_ITERATION (batch, chain, batch)
DEFINE_ITERATION (started, NULL, each)
DEFINE_ITERATION (started_batch, NULL, batch)

DEFINE_RUN (next,
  while (gcogen_generator_next (g, &values, NULL, &error) == GCOGEN_STATUS_READY)
    loops.value (values, &sum))
DEFINE_RUN (next_async,
  gcogen_generator_next_async (g, NULL, on_next, &sum);
  result ())
DEFINE_RUN (batch_async,
  gcogen_generator_next_batch_async (g, 0, NULL, on_batch, &sum);
  result ())
DEFINE_RUN (visit, gcogen_generator_foreach (g, loops.value, &sum, NULL, &error))
DEFINE_RUN (visit_async,
  gcogen_generator_foreach_async (g, loops.value, &sum, NULL, THEN);
  gcogen_generator_foreach_finish (g, result (), &error))
DEFINE_RUN (visit_raw_async,
  gcogen_generator_foreach_raw_async (g, loops.type, loops.raw, &sum, NULL, THEN);
  gcogen_generator_foreach_finish (g, result (), &error))
DEFINE_RUN (collect, sum = add_chunk (gcogen_generator_collect (g, NULL, &error)))
DEFINE_RUN (collect_async,
  gcogen_generator_collect_async (g, THEN);
  sum = add_chunk (gcogen_generator_collect_finish (g, result (), &error)))
DEFINE_RUN (count, sum = gcogen_generator_count (g, NULL, &error))
DEFINE_RUN (count_async,
  gcogen_generator_count_async (g, THEN);
  sum = gcogen_generator_count_finish (g, result (), &error))
DEFINE_RUN (fold,
  sum = get_total (gcogen_generator_fold (g, G_TYPE_INT64, &zero, add_to_total, NULL, NULL, &error)))
DEFINE_RUN (fold_async,
  gcogen_generator_fold_async (g, G_TYPE_INT64, &zero, add_to_total, NULL, NULL, THEN);
  sum = get_total (gcogen_generator_fold_finish (g, result (), &error)))
DEFINE_RUN (first,
  gcogen_generator_first (g, &values, NULL, &error);
  sum = add_values (values, values != NULL))
DEFINE_RUN (first_async,
  gcogen_generator_first_async (g, THEN);
  gcogen_generator_first_finish (g, result (), &values, &error);
  sum = add_values (values, values != NULL))
DEFINE_RUN (splice_all, sum = gcogen_generator_splice (g, get_sink (), NULL, NULL, &error))
DEFINE_RUN (splice_async,
  gcogen_generator_splice_async (g, get_sink (), NULL, THEN);
  sum = gcogen_generator_splice_finish (g, result (), &error))
DEFINE_RUN (model, sum = load (g))

const SurveyConsumer *
survey_choose_consumer (const char *name, gboolean is_inline, GType type)
/* clang-format on */
{
  static const SurveyConsumer inlined[] = {
    { "each", each, "main" },
    { "batch", batch, "main" },
    { "started", started, "main" },
    { "started-batch", started_batch, "main" },
    { "blocking", each },
    { "on-pool", each, "thread-pool" },
    { "on-manual", each, "manual" },
    { "next", next },
    { "foreach", visit },
    { "collect", collect },
    { "count", count },
    { "fold", fold },
    { "first", first },
    { "splice", splice_all },
  };
  static const SurveyConsumer asynchronous[] = {
    { "each", visit_async },    { "batch", batch_async },     { "next", next_async },
    { "raw", visit_raw_async }, { "collect", collect_async }, { "count", count_async },
    { "fold", fold_async },     { "first", first_async },     { "splice", splice_async },
    { "model", model },
  };
  const Loops all[] = { SURVEY_EACH_TYPE (LIST_LOOPS) };

  for (gsize i = 0; i < G_N_ELEMENTS (all); i++)
    if (all[i].type == type)
      loops = all[i];
  return is_inline ? SURVEY_FIND (inlined, name) : SURVEY_FIND (asynchronous, name);
}
