/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An operator written by hand, which numbers lines. */

#include <gcogen/gcogen.h>

typedef struct
{
  GcogenBaseGenerator parent;
  GcogenIter source;
  guint count;
  char *line;
} Numbered;

static GcogenStatus
numbered_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  Numbered *self = (Numbered *) generator;
  GcogenStatus status = gcogen_iter_pull (&self->source, waiter, run, error);

  if (status != GCOGEN_STATUS_READY || run->n_elements == 0)
    return status; /* A wait, the end, an error and an empty run all pass through. */
  g_free (self->line);
  self->line = g_strdup_printf ("%u %s", ++self->count, *(char **) run->elements);
  gcogen_iter_advance (&self->source, 1);
  *run = (GcogenRun) { .elements = &self->line, .n_elements = 1 };
  return GCOGEN_STATUS_READY;
}

static gboolean
numbered_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  g_clear_pointer (&((Numbered *) generator)->line, g_free);
  return gcogen_iter_close (&((Numbered *) generator)->source, waiter);
}

GCOGEN_DEFINE_GENERATOR_TYPE (Numbered, numbered, numbered_pull, numbered_close)

static GcogenGenerator *
number_lines (GcogenGenerator *lines)
{
  Numbered *self = gcogen_base_generator_new (numbered_get_type (), G_TYPE_STRING);

  gcogen_iter_init (&self->source, lines);
  return GCOGEN_GENERATOR (self);
}

static gboolean
append_line (const GValue *value, gpointer text)
{
  g_string_append_printf (text, "%s\n", g_value_get_string (value));
  return TRUE;
}

/* Returns whether the first lines of a shell script's output are as expected, and it fails or not. */
static gboolean
check (const char *script, const char *expected, gboolean fails)
{
  const char *argv[] = { "sh", "-c", script, NULL };
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GcogenGenerator) lines =
    GCOGEN_CHAIN (gcogen_spawn (argv), GCOGEN_THEN (gcogen_read_lines, NULL, 0),
                  GCOGEN_THEN (number_lines), GCOGEN_THEN (gcogen_generator_take, 3));
  gboolean ok = gcogen_generator_foreach (lines, append_line, text, NULL, NULL);

  g_print ("%s", text->str);
  return ok != fails && g_str_equal (text->str, expected);
}

int
main (void)
{
  return check ("echo a; echo b", "1 a\n2 b\n", FALSE) && check ("echo a; exit 1", "1 a\n", TRUE)
             && check ("exec yes", "1 y\n2 y\n3 y\n", FALSE)
           ? 0
           : 1;
}
