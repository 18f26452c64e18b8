/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Neighbouring maps and filters share a loop, which nothing may show. Each case tries every three
 * kinds in a row, over a source with no buffer. */

#include "rig.h"

#define N_ELEMENTS 60
#define N_STAGES 3
#define N_KINDS 4

typedef enum
{
  UPSET_NOTHING,
  UPSET_BY_FAILING,
  UPSET_BY_CLOSING,
} Upset;

typedef struct _Case Case;

typedef struct
{
  Case *owner;
  GcogenGenerator *generator;
  gboolean is_map;
  int n_calls;
} Stage;

struct _Case
{
  GcogenGenerator *source;
  Stage stages[N_STAGES];
  Upset upset;
  Stage *upsetter; /* at its tenth call */
  GcogenGenerator *victim;
  GcogenGenerator *relay; /* after the stages, or the last of them again */
  GString *got;
  GError *error;
};

/* A longer run now and then makes the stages change their ways. */
static gboolean
count_in_fiber (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  for (int i = 0; i < N_ELEMENTS; i++)
    if (i % 20 == 13
          ? !gcogen_yield_span (co, TYPE_TOKEN, ((Token[]) { { &i }, { &(int) { i + 1 } } }), 2)
          : i % 20 != 14 && !gcogen_yield (co, TYPE_TOKEN, &(Token) { &i }))
      break;
  return TRUE;
}

typedef struct
{
  int number;
  Token token;
} Counter;

static GcogenStep
count_in_frame (GcogenCoroutine *co, gpointer state)
{
  Counter *self = state;

  GCOGEN_BEGIN (co);
  for (self->token.number = &self->number; self->number < N_ELEMENTS; self->number++)
    GCOGEN_YIELD (co, TYPE_TOKEN, &self->token);
  GCOGEN_END (co);
}

/* Gives the number after the stage, or -1 for none. Filters go by their calls, so that three in a row
 * all drop some. */
static int
work (gboolean is_map, int n_calls, int number)
{
  if (is_map)
    return 2 * number + 1;
  return n_calls % 4 != 0 ? number : -1;
}

static int
call (Stage *self, gconstpointer token, GError **error)
{
  Case *owner = self->owner;

  if (++self->n_calls == 10 && owner->upsetter == self && owner->upset == UPSET_BY_FAILING)
    g_set_error_literal (error, RIG_ERROR, 1, "tenth");
  else if (self->n_calls == 10 && owner->upsetter == self && owner->upset == UPSET_BY_CLOSING)
    gcogen_generator_start_close (owner->victim);
  return work (self->is_map, self->n_calls, *((const Token *) token)->number);
}

static gboolean
filter_raw (gconstpointer token, gpointer stage, GError **error)
{
  return call (stage, token, error) >= 0;
}

static gboolean
map_raw (gconstpointer token, gpointer result, gpointer stage, GError **error)
{
  int number = call (stage, token, error);

  if (*error == NULL)
    *(Token *) result = token_make (number);
  return *error == NULL;
}

static void
on_value (const GValue *value, GcogenReply *reply, gpointer stage)
{
  g_autoptr (GError) error = NULL;
  int number = call (stage, g_value_get_boxed (value), &error);

  if (error != NULL)
    gcogen_reply_fail (reply, error);
  else if (((Stage *) stage)->is_map)
    token_reply (reply, number);
  else
    gcogen_reply_set_boolean (reply, number >= 0);
}

static GcogenGenerator *
add_stage (GcogenGenerator *source, Stage *stage, int kind)
{
  stage->is_map = kind % 2 != 0;
  if (kind == 0)
    return gcogen_generator_filter_raw (source, TYPE_TOKEN, filter_raw, stage, NULL);
  if (kind == 1)
    return gcogen_generator_map_raw (source, TYPE_TOKEN, TYPE_TOKEN, map_raw, stage, NULL);
  return stage->is_map ? gcogen_generator_map (source, TYPE_TOKEN, on_value, stage, NULL)
                       : gcogen_generator_filter (source, on_value, stage, NULL);
}

static gboolean
consume (GcogenCoroutine *co, gpointer data, GError **error)
{
  Case *self = data;
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  const Token *token;

  gcogen_iter_init (&iter, self->relay);
  while ((token = gcogen_iter_next (&iter, Token, TYPE_TOKEN, &self->error)) != NULL)
    g_string_append_printf (self->got, "%d ", *token->number);
  return TRUE;
}

static char *
get_expected (const Case *self)
{
  GString *expected = g_string_new (NULL);
  int n_calls[N_STAGES] = { 0 };

  for (int i = 0; i < N_ELEMENTS; i++)
    {
      int number = i;

      for (int j = 0; j < N_STAGES && number >= 0; j++)
        {
          if (++n_calls[j] == 10 && self->upset != UPSET_NOTHING
              && self->upsetter == &self->stages[j])
            return g_string_free (expected, FALSE);
          number = work (self->stages[j].is_map, n_calls[j], number);
        }
      if (number >= 0)
        g_string_append_printf (expected, "%d ", number);
    }
  return g_string_free (expected, FALSE);
}

static void
check_outcome (const Case *self)
{
  g_autofree char *expected = get_expected (self);

  if (self->upset == UPSET_NOTHING)
    g_assert_no_error (self->error);
  else if (self->upset == UPSET_BY_FAILING)
    g_assert_error (self->error, RIG_ERROR, 1);
  else
    g_assert_error (self->error, G_IO_ERROR, G_IO_ERROR_CLOSED);

  /* What is on its way at a close may or may not arrive. */
  if (self->upset == UPSET_BY_CLOSING)
    g_assert_cmpint (self->upsetter->n_calls, <=, 12);
  else
    g_assert_cmpstr (self->got->str, ==, expected);
}

static int
take_digit (int *number, int base)
{
  int digit = *number % base;

  *number /= base;
  return digit;
}

/* Returns FALSE once @index is past the last case. */
static gboolean
run_case (Upset upset, int index)
{
  g_autoptr (GString) got = g_string_new (NULL);
  Case self = { .upset = upset, .got = got };
  GcogenGenerator *last = self.source = gcogen_generator_new (
    TYPE_TOKEN, NULL,
    take_digit (&index, 2) == 0 ? GCOGEN_FIBER (count_in_fiber, NULL, NULL)
                                : GCOGEN_FRAME (count_in_frame, &(Counter) { 0 }, NULL));
  int victim = upset == UPSET_BY_CLOSING ? take_digit (&index, N_STAGES + 2) : 0;

  for (int i = 0; i < N_STAGES; i++)
    {
      self.stages[i].owner = &self;
      last = self.stages[i].generator =
        add_stage (last, &self.stages[i], take_digit (&index, N_KINDS));
    }
  self.relay =
    take_digit (&index, 2) == 0 ? g_object_ref (last) : gcogen_concat (TYPE_TOKEN, &last, 1);
  self.victim = victim == 0         ? self.source
                : victim > N_STAGES ? self.relay
                                    : self.stages[victim - 1].generator;
  self.upsetter = &self.stages[upset != UPSET_NOTHING ? take_digit (&index, N_STAGES) : 0];

  if (take_digit (&index, 2) == 0)
    consume (NULL, &self, NULL);
  else
    {
      g_autoptr (GcogenTask) task = gcogen_task_spawn (NULL, GCOGEN_FIBER (consume, &self, NULL));

      while (!gcogen_task_is_done (task))
        g_main_context_iteration (NULL, TRUE);
    }
  check_outcome (&self);

  g_clear_error (&self.error);
  g_object_unref (self.relay);
  g_object_unref (self.source);
  for (int i = 0; i < N_STAGES; i++)
    g_object_unref (self.stages[i].generator);
  assert_all_freed ();
  return index == 0;
}

static void
test_all (gconstpointer upset)
{
  for (int index = 0; run_case (GPOINTER_TO_INT (upset), index); index++)
    ;
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/fusion/give-the-same", GINT_TO_POINTER (UPSET_NOTHING), test_all);
  g_test_add_data_func ("/fusion/fail-in-place", GINT_TO_POINTER (UPSET_BY_FAILING), test_all);
  g_test_add_data_func ("/fusion/close-each-other", GINT_TO_POINTER (UPSET_BY_CLOSING), test_all);
  return g_test_run ();
}
