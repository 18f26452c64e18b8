/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "reference.h"

#include "support/specimen.h"
#include "support/stage.h"

#define UNLIMITED 1000000

/* Returns how many levels of producers it needs below @depth. */
static int
write_script (Reference *self, Dice *dice, const char *commands, int depth, int nesting)
{
  static const int counts[] = { 0, 1, 1, 2, 2, 3, 4, 5, 7, 16, 17, 40 };
  int deepest = depth;

  for (int n = dice_roll (dice, nesting == 0 ? 8 : 5); n > 0 && self->ending == '\0'; n--)
    {
      char command = commands[dice_roll (dice, (int) strlen (commands))];
      int count = strchr ("ytsgv", command) != NULL ? DICE_PICK (dice, counts) : 0;

      if (strchr ("dic", command) == NULL)
        g_string_append_printf (self->script, "%c%d ", command, count);
      else if (nesting < REFERENCE_MAX_DEPTH)
        {
          int reached;

          g_string_append_printf (self->script, "%c(", command);
          reached = write_script (self, dice, commands, depth + (command != 'c'), nesting + 1);
          deepest = MAX (deepest, reached);
          g_string_append (self->script, ") ");
        }

      if (command == 'x' && dice_roll (dice, 2))
        g_string_append (self->script, "n0 ");
      self->n_elements += count;
      self->is_local &= command != 'i';
      if (command == 'e' || command == 'p')
        self->ending = command;
    }
  return deepest;
}

void
reference_add_buffer (Reference *self, Dice *dice, PlayKind *kind, gboolean has_a_default)
{
  static const char *const names[] = {
    NULL,   NULL,    NULL,    "ring",   "ring",   "ring",
    "ring", "array", "array", "budget", "budget", "latest",
  };
  static const guint capacities[] = { 1, 2, 3, 4, 5, 16, 16, 0 };
  static const guint limits[] = { 0, 0, 0, 0, 0, 0, 1, 3 };
  static const guint budgets[] = { 0, 1, 30 };
  guint most = has_a_default ? UNLIMITED : 0;

  kind->buffer = DICE_PICK (dice, names);
  if (kind->buffer != NULL)
    {
      kind->capacity = DICE_PICK (dice, capacities);
      kind->limit = DICE_PICK (dice, limits);
      kind->max_bytes = g_str_equal (kind->buffer, "budget") ? DICE_PICK (dice, budgets) : 0;
      self->drops |= g_str_equal (kind->buffer, "latest");
      most = kind->capacity > 0 ? kind->capacity : UNLIMITED;
      most = kind->limit > 0 ? MIN (most, kind->limit) : most;
    }
  self->most_ahead += kind->is_push ? UNLIMITED : (int) most;
  seeded_trace ("%s, buffer %s of %u, limit %u, %u bytes", kind->name,
                kind->buffer != NULL ? kind->buffer : "none", kind->capacity, kind->limit,
                kind->max_bytes);
}

static void
roll_kind (Reference *self, Dice *dice, int depth, gboolean may_use_threads)
{
  static const PlayKind kinds[] = {
    { "frame", .is_frame = TRUE },   { "fiber" },
    { "frame", .is_frame = TRUE },   { "fiber" },
    { "push", .is_push = TRUE },     { "thread", .is_thread = TRUE },
    { "thread", .is_thread = TRUE }, { "thread", .is_thread = TRUE },
  };
  PlayKind *kind = &self->kinds[depth];

  *kind = kinds[dice_roll (dice, may_use_threads ? G_N_ELEMENTS (kinds) : 5)];
  if (depth > 0)
    self->kinds[depth - 1].inner = kind;
  self->is_local &= !kind->is_push && !kind->is_thread;
  reference_add_buffer (self, dice, kind, kind->is_thread);
}

void
reference_init (Reference *self, Dice *dice, gboolean may_use_threads)
{
  char commands[] = "yyyyyyyyttttttssssggggvvvfffwqqnnnaaddddiicchepxrr";
  int deepest;

  if (!may_use_threads)
    g_strdelimit (commands, "r", 'y');
  if (dice_roll (dice, 2) == 0)
    g_strdelimit (commands, "x", 'e');

  *self = (Reference) { specimen_get_type (dice_roll (dice, SPECIMEN_N_TYPES)), .is_local = TRUE };
  self->script = g_string_new (NULL);
  deepest = write_script (self, dice, commands, 0, 0);
  seeded_trace ("%s: %s", g_type_name (self->type), self->script->str);
  for (int depth = 0; depth <= deepest; depth++)
    roll_kind (self, dice, depth, may_use_threads);
}

void
reference_clear (Reference *self)
{
  g_string_free (self->script, TRUE);
}

void
reference_see_element (Reference *self, int number)
{
  int n_seen = g_atomic_int_get (&self->n_seen);

  seeded_trace ("  element %d", number);
  g_assert_false (g_atomic_int_get (&self->is_over));
  g_assert_cmpint (number, <, self->n_elements);
  if (self->drops)
    g_assert_cmpint (number, >=, n_seen);
  else
    g_assert_cmpint (number, ==, n_seen);

  g_atomic_int_set (&self->n_seen, number + 1);
  if (reference_is_silent (self))
    stage_notify ();
}

/* Even `latest` keeps the last element. */
void
reference_see_end (Reference *self, const GError *error)
{
  if (self->ending == 'e' && !g_atomic_int_get (&self->is_over))
    g_assert_error (error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE);
  else
    g_assert_no_error (error);
  g_assert_cmpint (g_atomic_int_get (&self->n_seen), ==, self->n_elements);
  g_assert_cmpint (self->ending, !=, 'p');
  g_atomic_int_set (&self->is_over, TRUE);
}

gboolean
reference_is_silent (Reference *self)
{
  return self->ending == 'p' && g_atomic_int_get (&self->n_seen) == self->n_elements;
}

void
reference_check_back_pressure (Reference *self)
{
  int n_accepted = g_atomic_int_get (&self->log.n_accepted);
  int n_flushed = g_atomic_int_get (&self->log.n_flushed);
  int n_seen = g_atomic_int_get (&self->n_seen);

  if (self->drops || g_atomic_int_get (&self->may_be_closed))
    return;
  g_assert_cmpint (n_accepted - n_seen, <=, self->most_ahead);
  if (self->is_local)
    g_assert_cmpint (n_flushed, <=, n_seen);
}
