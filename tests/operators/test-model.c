/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Random pipelines give what the same steps give on a plain array, and free every element once. */

#include "rig.h"

#define N_SEEDS 400
#define MODULUS 1000

/* A generator, and what it must give. */
typedef struct
{
  GcogenGenerator *generator;
  GArray *numbers;
  int error; /* the code after the numbers, or 0 */
} Stream;

typedef struct
{
  GRand *rand;
  GcogenScheduler *manual; /* NULL if the consumer blocks */
  GcogenScheduler *pool;
} Trial;

typedef struct
{
  GArray *numbers;
  int error;
  GRand *rand;
} Producer;

static int
pick (GRand *rand, int n)
{
  return g_rand_int_range (rand, 0, n);
}

static int
at (GArray *numbers, guint i)
{
  return g_array_index (numbers, int, i);
}

static gboolean
produce (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  Producer *self = user_data;
  gboolean ok = TRUE;

  for (guint i = 0; ok && i < self->numbers->len;)
    {
      int how = pick (self->rand, 40);
      guint count = how < 5 ? MIN ((guint) how * 90 + 1, self->numbers->len - i) : 1;
      g_autofree Token *tokens = g_new (Token, count);

      for (guint j = 0; j < count; j++)
        tokens[j] = (Token) { &g_array_index (self->numbers, int, i++) };
      if (how % 2 == 0)
        ok = gcogen_yield_span (co, TYPE_TOKEN, tokens, count);
      else
        {
          for (guint j = 0; j < count; j++)
            tokens[j] = token_make (*tokens[j].number);
          ok = gcogen_yield_take_span (co, TYPE_TOKEN, tokens, count);
        }

      if (ok && how == 38)
        ok = gcogen_flush (co);
      if (ok && how == 39)
        ok = gcogen_sleep (co, 0, error);
    }

  if (ok && self->error != 0)
    g_set_error_literal (error, RIG_ERROR, self->error, "source");
  return *error == NULL;
}

static void
free_producer (gpointer data)
{
  Producer *self = data;

  g_array_unref (self->numbers);
  g_rand_free (self->rand);
  g_free (self);
  rig_release (NULL);
}

static GcogenBuffer *
make_buffer (GRand *rand)
{
  static const guint capacities[] = { 1, 2, 3, 16, 300, 0 };
  const char *name = pick (rand, 2) == 0 ? "ring" : "array";

  return gcogen_buffer_new (name, capacities[pick (rand, G_N_ELEMENTS (capacities))], NULL);
}

static GcogenGenerator *
make_producer (GArray *numbers, int error, guint32 seed)
{
  Producer *self = rig_hold (g_new (Producer, 1));
  g_autoptr (GcogenBuffer) buffer = NULL;

  *self = (Producer) { g_array_copy (numbers), error, g_rand_new_with_seed (seed) };
  if (pick (self->rand, 3) > 0)
    buffer = make_buffer (self->rand);
  return gcogen_generator_new (TYPE_TOKEN, buffer, GCOGEN_FIBER (produce, self, free_producer));
}

static Stream
make_source (Trial *trial, int offset, gboolean may_fail)
{
  Stream self = { .numbers = g_array_new (FALSE, FALSE, sizeof (int)) };

  for (int left = pick (trial->rand, pick (trial->rand, 4) == 0 ? 700 : 25); left > 0; left--)
    g_array_append_vals (self.numbers, &(int) { offset + pick (trial->rand, MODULUS) }, 1);
  if (may_fail && pick (trial->rand, 4) == 0)
    self.error = MODULUS + pick (trial->rand, MODULUS);
  self.generator = make_producer (self.numbers, self.error, g_rand_int (trial->rand));
  return self;
}

static void
stream_clear (Stream *self)
{
  g_object_unref (self->generator);
  g_array_unref (self->numbers);
}

static void
cut (Stream *self, guint length, int error)
{
  g_array_set_size (self->numbers, length);
  self->error = error;
}

/* Each function fails on the number that is its data. Now and then that is one of the stream's. */
static gpointer
pick_poison (Trial *trial, Stream *self)
{
  int poison;

  if (self->numbers->len == 0 || pick (trial->rand, 5) > 0)
    return rig_hold (GINT_TO_POINTER (G_MAXINT));

  poison = at (self->numbers, pick (trial->rand, (int) self->numbers->len));
  for (guint i = 0; i < self->numbers->len; i++)
    if (at (self->numbers, i) == poison)
      cut (self, i, poison + 1);
  return rig_hold (GINT_TO_POINTER (poison));
}

static gboolean
is_sound (int number, gpointer poison, GError **error)
{
  if (number == GPOINTER_TO_INT (poison))
    g_set_error_literal (error, RIG_ERROR, number + 1, "function");
  return *error == NULL;
}

static gboolean
reply_if_poisoned (const GValue *value, GcogenReply *reply, gpointer poison)
{
  g_autoptr (GError) error = NULL;

  if (!is_sound (token_from_value (value), poison, &error))
    gcogen_reply_fail (reply, error);
  return error != NULL;
}

static int
scramble (int number)
{
  return (number * 7 + 3) % MODULUS;
}

static void
map_value (const GValue *value, GcogenReply *reply, gpointer poison)
{
  if (!reply_if_poisoned (value, reply, poison))
    token_reply (reply, scramble (token_from_value (value)));
}

static gboolean
map_raw (gconstpointer element, gpointer result, gpointer poison, GError **error)
{
  int number = *((const Token *) element)->number;

  if (!is_sound (number, poison, error))
    return FALSE;
  *(Token *) result = token_make (scramble (number));
  return TRUE;
}

static void
scramble_all (Stream *self)
{
  for (guint i = 0; i < self->numbers->len; i++)
    g_array_index (self->numbers, int, i) = scramble (at (self->numbers, i));
}

static void
add_map (Trial *trial, Stream *self)
{
  gpointer poison = pick_poison (trial, self);
  gboolean is_local = trial->manual != NULL && pick (trial->rand, 2) == 0;
  GcogenScheduler *scheduler = is_local ? trial->manual : trial->pool;
  guint jobs = pick (trial->rand, 4);
  guint ahead = pick (trial->rand, 12);
  int kind = pick (trial->rand, 4);

  if (kind == 0)
    CHAIN (self->generator, map, TYPE_TOKEN, map_value, poison, rig_release);
  else if (kind == 1)
    CHAIN (self->generator, map_raw, TYPE_TOKEN, TYPE_TOKEN, map_raw, poison, rig_release);
  else if (kind == 2)
    CHAIN (self->generator, parallel_map, TYPE_TOKEN, scheduler, jobs, ahead, map_value, poison,
           rig_release);
  else
    CHAIN (self->generator, parallel_map_raw, TYPE_TOKEN, TYPE_TOKEN, scheduler, jobs, ahead,
           map_raw, poison, rig_release);
  scramble_all (self);
}

static void
filter_value (const GValue *value, GcogenReply *reply, gpointer poison)
{
  if (!reply_if_poisoned (value, reply, poison))
    gcogen_reply_set_boolean (reply, token_from_value (value) % 3 != 0);
}

static gboolean
filter_raw (gconstpointer element, gpointer poison, GError **error)
{
  int number = *((const Token *) element)->number;

  return is_sound (number, poison, error) && number % 3 != 0;
}

static void
add_filter (Trial *trial, Stream *self)
{
  gpointer poison = pick_poison (trial, self);

  if (pick (trial->rand, 2) == 0)
    CHAIN (self->generator, filter, filter_value, poison, rig_release);
  else
    CHAIN (self->generator, filter_raw, TYPE_TOKEN, filter_raw, poison, rig_release);
  for (guint i = self->numbers->len; i-- > 0;)
    if (at (self->numbers, i) % 3 == 0)
      g_array_remove_index (self->numbers, i);
}

static void
add_take (Trial *trial, Stream *self)
{
  guint count = pick (trial->rand, (int) self->numbers->len + 3);

  CHAIN (self->generator, take, count);
  if (count <= self->numbers->len)
    cut (self, count, 0);
}

static void
add_skip (Trial *trial, Stream *self)
{
  guint count = pick (trial->rand, (int) self->numbers->len / 2 + 3);

  CHAIN (self->generator, skip, count);
  g_array_remove_range (self->numbers, 0, MIN (count, self->numbers->len));
}

static void
is_not_round (const GValue *value, GcogenReply *reply, gpointer poison)
{
  if (!reply_if_poisoned (value, reply, poison))
    gcogen_reply_set_boolean (reply, token_from_value (value) % 50 != 0);
}

static void
add_take_while (Trial *trial, Stream *self)
{
  CHAIN (self->generator, take_while, is_not_round, pick_poison (trial, self), rig_release);
  for (guint i = 0; i < self->numbers->len; i++)
    if (at (self->numbers, i) % 50 == 0)
      cut (self, i, 0);
}

static void
add_skip_while (Trial *trial, Stream *self)
{
  guint count = 0;

  CHAIN (self->generator, skip_while, filter_value, rig_hold (GINT_TO_POINTER (G_MAXINT)),
         rig_release);
  while (count < self->numbers->len && at (self->numbers, count) % 3 != 0)
    count++;
  g_array_remove_range (self->numbers, 0, count);
}

static void
look (const GValue *value, GcogenReply *reply, gpointer poison)
{
  reply_if_poisoned (value, reply, poison);
}

static void
add_tap (Trial *trial, Stream *self)
{
  CHAIN (self->generator, tap, look, pick_poison (trial, self), rig_release);
}

static void
accumulate (const GValue *total, const GValue *value, GcogenReply *reply, gpointer poison)
{
  if (!reply_if_poisoned (value, reply, poison))
    token_reply (reply, (3 * token_from_value (total) + token_from_value (value)) % MODULUS);
}

static void
add_scan (Trial *trial, Stream *self)
{
  int total = 5;
  Token token = { &total };
  GValue initial;

  gcogen_element_type_peek_value (gcogen_element_type_get (TYPE_TOKEN), &token, &initial);
  CHAIN (self->generator, scan, TYPE_TOKEN, &initial, accumulate, pick_poison (trial, self),
         rig_release);
  for (guint i = 0; i < self->numbers->len; i++)
    g_array_index (self->numbers, int, i) = total = (3 * total + at (self->numbers, i)) % MODULUS;
}

/* Half of the keys are strings. */
static void
get_quarter (const GValue *value, GcogenReply *reply, gpointer poison)
{
  int key = token_from_value (value) / 4;
  g_autofree char *text = g_strdup_printf ("%d", key);

  if (reply_if_poisoned (value, reply, poison))
    return;
  if (key % 2 == 0)
    gcogen_reply_set_string (reply, text);
  else
    gcogen_reply_set_int64 (reply, key);
}

static void
add_distinct (Trial *trial, Stream *self)
{
  gboolean is_seen[MODULUS] = { FALSE };

  CHAIN (self->generator, distinct, get_quarter, pick_poison (trial, self), rig_release);
  for (guint i = 0; i < self->numbers->len;)
    if (is_seen[at (self->numbers, i) / 4])
      g_array_remove_index (self->numbers, i);
    else
      is_seen[at (self->numbers, i++) / 4] = TRUE;
}

static void
append_stream (Stream *self, const Stream *other)
{
  g_array_append_vals (self->numbers, other->numbers->data, other->numbers->len);
  self->error = other->error;
}

static void
add_concat (Trial *trial, Stream *self)
{
  Stream others[] = { make_source (trial, 0, TRUE), make_source (trial, 0, TRUE) };

  CHAIN (self->generator, concat,
         ((GcogenGenerator *[]) { others[0].generator, others[1].generator }), 2);
  for (gsize i = 0; i < G_N_ELEMENTS (others); i++)
    {
      if (self->error == 0)
        append_stream (self, &others[i]);
      stream_clear (&others[i]);
    }
}

/* The order between the two is free, so this checks the other's numbers as it takes them out. */
static gboolean
is_own (gconstpointer element, gpointer others, GError **error)
{
  int number = *((const Token *) element)->number;

  if (number < MODULUS)
    return TRUE;
  g_assert_cmpint (number, ==, at (others, 0));
  g_array_remove_index (others, 0);
  return FALSE;
}

static void
add_merge (Trial *trial, Stream *self)
{
  /* An error that is held back must cost the stream none of its own numbers. */
  gboolean delays_error = pick (trial->rand, 2) == 0;
  Stream other = make_source (trial, MODULUS, delays_error && self->error == 0);

  if (delays_error)
    rig_replace (&self->generator,
                 gcogen_merge (TYPE_TOKEN,
                               (GcogenGenerator *[]) { other.generator, self->generator }, 2,
                               GCOGEN_MERGE_DELAY_ERROR));
  else
    CHAIN (self->generator, merge, &other.generator, 1);
  self->error += other.error;
  CHAIN (self->generator, filter_raw, TYPE_TOKEN, is_own, g_array_ref (other.numbers),
         (GDestroyNotify) g_array_unref);
  stream_clear (&other);
}

static void
join (const GValue *first, const GValue *second, GcogenReply *reply, gpointer poison)
{
  if (!reply_if_poisoned (first, reply, poison))
    token_reply (reply, (token_from_value (first) + 2 * token_from_value (second)) % MODULUS);
}

static void
add_zip (Trial *trial, Stream *self)
{
  Stream other = make_source (trial, 0, TRUE);

  /* If both are over at the same place, either may be the first to say how. */
  if (other.numbers->len != self->numbers->len || other.error == self->error)
    {
      if (other.numbers->len < self->numbers->len)
        cut (self, other.numbers->len, other.error);
      CHAIN (self->generator, zip, other.generator, TYPE_TOKEN, join, pick_poison (trial, self),
             rig_release);
      for (guint i = 0; i < self->numbers->len; i++)
        g_array_index (self->numbers, int, i) =
          (at (self->numbers, i) + 2 * at (other.numbers, i)) % MODULUS;
    }
  stream_clear (&other);
}

static void
append_repeats (GArray *numbers, int number)
{
  for (int i = 0; i < number % 3; i++)
    g_array_append_val (numbers, number);
}

static void
repeat (const GValue *value, GcogenReply *reply, gpointer poison)
{
  g_autoptr (GArray) numbers = g_array_new (FALSE, FALSE, sizeof (int));
  g_autoptr (GcogenGenerator) repeats = NULL;
  int number = token_from_value (value);

  if (reply_if_poisoned (value, reply, poison))
    return;
  append_repeats (numbers, number);
  if (number % 6 != 0)
    repeats = make_producer (numbers, 0, number);
  gcogen_reply_set_object (reply, repeats);
}

static void
add_flat_map (Trial *trial, Stream *self)
{
  g_autoptr (GArray) before = self->numbers;

  CHAIN (self->generator, flat_map, TYPE_TOKEN, repeat, pick_poison (trial, self), rig_release);
  self->numbers = g_array_new (FALSE, FALSE, sizeof (int));
  for (guint i = 0; i < before->len; i++)
    append_repeats (self->numbers, at (before, i));
}

static void
give_generator (const GValue *value, GcogenReply *reply, gpointer generator)
{
  gcogen_reply_set_object (reply, generator);
}

static void
close_and_unref (gpointer generator)
{
  gcogen_generator_start_close (generator);
  g_object_unref (generator);
}

static void
unpack (const GValue *value, GcogenReply *reply, gpointer max_count)
{
  gsize count;
  gconstpointer tokens = gcogen_chunk_get_elements (g_value_get_object (value), TYPE_TOKEN, &count);
  g_autoptr (GcogenGenerator) generator = gcogen_from_array (TYPE_TOKEN, tokens, count);

  g_assert_true (count > 0 && count <= GPOINTER_TO_UINT (max_count));
  gcogen_reply_set_object (reply, generator);
}

static gboolean
map_in_fiber (GcogenCoroutine *co, gconstpointer element, gpointer result, gpointer poison,
              GError **error)
{
  int number = *((const Token *) element)->number;

  return (number % 8 != 0 || gcogen_sleep (co, number % 5, error))
         && map_raw (element, result, poison, error);
}

typedef struct
{
  GValue value;
  GcogenReply *reply;
  gpointer poison;
} LateCall;

static void
answer_late (gpointer data)
{
  g_autofree LateCall *call = data;

  map_value (&call->value, call->reply, call->poison);
  gcogen_reply_unref (call->reply);
}

static void
map_late (const GValue *value, GcogenReply *reply, GCancellable *cancellable, gpointer poison)
{
  if (token_from_value (value) % 16 != 0)
    map_value (value, reply, poison);
  else
    rig_run_elsewhere (
      answer_late,
      g_memdup2 (&(LateCall) { *value, gcogen_reply_ref (reply), poison }, sizeof (LateCall)));
}

static void
add_concurrent_map (Trial *trial, Stream *self)
{
  gpointer poison = pick_poison (trial, self);
  guint jobs = pick (trial->rand, 5);
  /* One job leaves no room for another order. */
  GcogenConcurrentFlags flags = jobs == 1 ? GCOGEN_CONCURRENT_UNORDERED : GCOGEN_CONCURRENT_NONE;

  if (pick (trial->rand, 2) == 0)
    CHAIN (self->generator, concurrent_map, TYPE_TOKEN, jobs, flags, map_late, poison, rig_release);
  else
    CHAIN (self->generator, concurrent_map_raw, TYPE_TOKEN, TYPE_TOKEN, jobs, flags, map_in_fiber,
           poison, rig_release);
  scramble_all (self);
}

static void
give_next_generator (const GError *failure, GcogenReply *reply, gpointer generators)
{
  g_autoptr (GcogenGenerator) next = g_ptr_array_steal_index (generators, 0);

  gcogen_reply_set_object (reply, next);
}

static void
add_recovery (Trial *trial, Stream *self)
{
  GPtrArray *generators = g_ptr_array_new_with_free_func (close_and_unref);
  guint n_others = 1 + pick (trial->rand, 3);

  for (guint i = 0; i < n_others; i++)
    {
      Stream other = make_source (trial, 0, TRUE);

      g_ptr_array_add (generators, g_object_ref (other.generator));
      if (self->error != 0)
        append_stream (self, &other);
      stream_clear (&other);
    }

  if (n_others == 1)
    CHAIN (self->generator, catch, give_next_generator, generators,
           (GDestroyNotify) g_ptr_array_unref);
  else
    {
      g_ptr_array_insert (generators, 0, self->generator);
      self->generator =
        gcogen_retry (TYPE_TOKEN, generators->len, pick (trial->rand, 3), 0, give_next_generator,
                      generators, (GDestroyNotify) g_ptr_array_unref);
    }
}

static void
take_first_of_row (const GValue *value, GcogenReply *reply, gpointer user_data)
{
  gsize count;
  const Token *row = gcogen_chunk_get_elements (g_value_get_object (value), TYPE_TOKEN, &count);

  for (gsize i = 1; i < count; i++)
    g_assert_cmpint (*row[i].number, ==, *row[0].number);
  token_reply (reply, *row[0].number);
}

/* Splits the stream, drops one branch, and zips the others together again. */
static void
add_tee (Trial *trial, Stream *self)
{
  static const guint bounds[] = { 0, 2, 3, 9, 100 };
  g_autoptr (GPtrArray) branches = gcogen_generator_tee (
    self->generator, 2 + pick (trial->rand, 3), bounds[pick (trial->rand, G_N_ELEMENTS (bounds))]);

  g_ptr_array_remove_index (branches, pick (trial->rand, (int) branches->len));
  rig_replace (&self->generator, gcogen_zip ((GcogenGenerator **) branches->pdata, branches->len));
  CHAIN (self->generator, map, TYPE_TOKEN, take_first_of_row, NULL, NULL);
}

static void
get_parity (const GValue *value, GcogenReply *reply, gpointer poison)
{
  if (!reply_if_poisoned (value, reply, poison))
    gcogen_reply_set_string (reply, token_from_value (value) % 2 == 0 ? "even" : "odd");
}

static void
add_up_group (const GValue *value, GcogenReply *reply, gpointer user_data)
{
  gsize count;
  const Token *group = gcogen_chunk_get_elements (g_value_get_object (value), TYPE_TOKEN, &count);
  int sum = 0;

  for (gsize i = 0; i < count; i++)
    sum = (sum + *group[i].number) % MODULUS;
  token_reply (reply, sum);
}

static void
add_group (Trial *trial, Stream *self)
{
  CHAIN (self->generator, group_adjacent, get_parity, pick_poison (trial, self), rig_release);
  CHAIN (self->generator, map, TYPE_TOKEN, add_up_group, NULL, NULL);

  for (guint i = self->numbers->len, first_after = 0; i-- > 0;)
    {
      int number = at (self->numbers, i);

      if (i + 1 < self->numbers->len && (guint) number % 2 == first_after % 2)
        {
          g_array_index (self->numbers, int, i) = (number + at (self->numbers, i + 1)) % MODULUS;
          g_array_remove_index (self->numbers, i + 1);
        }
      first_after = number;
    }
}

/* The other source has one element, at once, and then waits or ends. */
static void
add_combine_latest (Trial *trial, Stream *self)
{
  g_autoptr (GcogenGenerator) other = rig_script (pick (trial->rand, 2) == 0 ? "7" : "7 +1");

  CHAIN (self->generator, combine_latest, other, TYPE_TOKEN, join, pick_poison (trial, self),
         rig_release);
  for (guint i = 0; i < self->numbers->len; i++)
    g_array_index (self->numbers, int, i) = (at (self->numbers, i) + 2 * 7) % MODULUS;
}

/* Steps that must change nothing. */
static void
add_identity (Trial *trial, Stream *self)
{
  g_autoptr (GcogenBuffer) buffer = make_buffer (trial->rand);
  guint count = 1 + pick (trial->rand, pick (trial->rand, 2) == 0 ? 5 : 400);
  int kind = pick (trial->rand, 6);

  if (kind == 0)
    CHAIN (self->generator, chunk, count);
  else if (kind == 1)
    CHAIN (self->generator, chunk_timed, count, 0, 20);
  else if (kind == 2)
    CHAIN (self->generator, timeout, G_MAXINT64);
  else if (kind == 3)
    {
      g_autoptr (GcogenGenerator) once = gcogen_range (0, 1, 1);

      self->generator = gcogen_generator_switch_to_latest (once, TYPE_TOKEN, give_generator,
                                                           self->generator, close_and_unref);
    }
  else
    CHAIN (self->generator, buffer, buffer);

  if (kind < 2)
    CHAIN (self->generator, flat_map, TYPE_TOKEN, unpack, GUINT_TO_POINTER (count), NULL);
}

typedef struct
{
  Trial *trial;
  GcogenGenerator *generator;
  GCancellable *cancellable;
  GAsyncResult *result;
} Call;

static void
start_pull (gpointer data)
{
  Call *call = data;

  gcogen_generator_next_batch_async (call->generator, 1 + pick (call->trial->rand, 40),
                                     call->cancellable, keep_result, &call->result);
}

static void
start_close (gpointer data)
{
  Call *call = data;

  gcogen_generator_close_async (call->generator, NULL, keep_result, &call->result);
}

static GAsyncResult *
run_call (Trial *trial, GcogenGenerator *generator, GcogenSchedulerFunc start)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  Call call = { trial, generator, cancellable };
  int steps_to_cancel = pick (trial->rand, 4) == 0 ? pick (trial->rand, 4) : -1;

  gcogen_scheduler_run_slice (trial->manual, 0, start, &call);
  while (call.result == NULL)
    {
      gboolean ran;

      if (steps_to_cancel-- == 0)
        g_cancellable_cancel (cancellable);
      g_signal_emit_by_name (trial->manual, "step", &ran);
      if (!ran)
        {
          g_signal_emit_by_name (trial->manual, "advance", (GTimeSpan) 500);
          g_thread_yield ();
        }
    }
  return call.result;
}

/* These two stop once they have @wanted numbers, and tell whether they saw the stream to its end. */
static gboolean
consume_async (Trial *trial, GcogenGenerator *generator, GArray *got, guint wanted, GError **error)
{
  gboolean is_over = FALSE;

  while (!is_over && got->len < wanted)
    {
      g_autoptr (GAsyncResult) result = run_call (trial, generator, start_pull);
      gsize count;
      const GValue *values = gcogen_generator_next_batch_finish (generator, result, &count, error);

      for (gsize i = 0; i < count; i++)
        g_array_append_vals (got, &(int) { token_from_value (&values[i]) }, 1);
      if (g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        g_clear_error (error);
      else
        is_over = count == 0;
    }

  g_object_unref (run_call (trial, generator, start_close));
  g_signal_emit_by_name (trial->manual, "run-until-idle");
  return is_over;
}

static gboolean
consume_blocking (Trial *trial, GcogenGenerator *generator, GArray *got, guint wanted,
                  GError **error)
{
  const Token *token = NULL;
  GcogenIter iter;

  gcogen_iter_init (&iter, generator);
  while (got->len < wanted && (token = gcogen_iter_next (&iter, Token, TYPE_TOKEN, error)) != NULL)
    {
      Token stolen = { NULL };

      g_array_append_vals (got, token->number, 1);
      if (pick (trial->rand, 3) == 0)
        gcogen_iter_steal (&iter, &stolen);
      token_clear (&stolen);
    }
  gcogen_iter_clear (&iter);

  g_assert_true (gcogen_generator_close (generator, NULL, NULL));
  while (rig_count_alive () > 0 && g_main_context_iteration (NULL, FALSE))
    ;
  return got->len < wanted;
}

/* What a throttle or a debounce gives: some of the numbers, in order, and the last among them. */
static void
assert_thinned (GArray *got, GArray *numbers, gboolean is_over)
{
  guint n_matched = 0;

  for (guint i = 0; i < numbers->len && n_matched < got->len; i++)
    n_matched += at (numbers, i) == at (got, n_matched);
  g_assert_cmpuint (n_matched, ==, got->len);
  if (is_over && numbers->len > 0)
    g_assert_true (got->len > 0 && at (got, got->len - 1) == at (numbers, numbers->len - 1));
}

static void
run_trial (Trial *trial)
{
  static void (*const steps[]) (Trial *, Stream *) = {
    add_map,
    add_map,
    add_filter,
    add_take,
    add_skip,
    add_take_while,
    add_merge,
    add_zip,
    add_flat_map,
    add_identity,
    add_identity,
    add_concat,
    add_concurrent_map,
    add_recovery,
    add_tee,
    add_group,
    add_combine_latest,
    add_skip_while,
    add_tap,
    add_scan,
    add_distinct,
  };
  g_autoptr (GArray) got = g_array_new (FALSE, FALSE, sizeof (int));
  g_autoptr (GError) error = NULL;
  Stream stream = make_source (trial, 0, TRUE);
  int thinning = pick (trial->rand, 12);
  guint wanted = G_MAXUINT;
  gboolean is_over;

  for (int left = 1 + pick (trial->rand, 6); left > 0; left--)
    steps[pick (trial->rand, G_N_ELEMENTS (steps))](trial, &stream);
  if (thinning == 0)
    CHAIN (stream.generator, throttle, 20);
  else if (thinning == 1)
    CHAIN (stream.generator, debounce, 20);
  if (pick (trial->rand, 3) == 0)
    wanted = pick (trial->rand, (int) stream.numbers->len + 1);

  is_over = (trial->manual != NULL ? consume_async : consume_blocking) (trial, stream.generator,
                                                                        got, wanted, &error);
  if (thinning < 2)
    assert_thinned (got, stream.numbers, is_over);
  else
    g_assert_cmpmem (got->data, got->len * sizeof (int), stream.numbers->data,
                     (is_over ? stream.numbers->len : MIN (got->len, stream.numbers->len))
                       * sizeof (int));
  if (is_over && stream.error != 0)
    g_assert_error (error, RIG_ERROR, stream.error);
  else
    g_assert_no_error (error);

  g_assert_cmpint (rig_count_alive (), ==, 0);
  stream_clear (&stream);
}

static void
test_pipelines (gconstpointer is_async)
{
  static const double probabilities[] = { 0, 0.02, 0.3, 1 };
  g_autoptr (GcogenScheduler) pool = gcogen_scheduler_new ("thread-pool", NULL);

  for (guint seed = 0; seed < (g_test_slow () ? 50 * N_SEEDS : N_SEEDS); seed++)
    {
      g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
      g_autoptr (GcogenScheduler) manual =
        is_async != NULL ? rig_manual (probabilities[seed % 4], seed) : NULL;

      if (g_test_verbose ())
        g_test_message ("seed %u", seed);
      run_trial (&(Trial) { rand, manual, pool });
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/model/blocking", NULL, test_pipelines);
  g_test_add_data_func ("/model/async", "", test_pipelines);
  return g_test_run ();
}
