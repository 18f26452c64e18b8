/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "helpers.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

typedef struct
{
  void (*test) (PullMode mode);
  PullMode mode;
} Case;

typedef struct
{
  GString *text;
  char end;
} Joiner;

static void
run_case (gconstpointer data)
{
  const Case *self = data;
  g_autofree char *folder = g_dir_make_tmp ("gcogen-XXXXXX", NULL);
  g_autofree char *quoted = g_shell_quote (folder);
  g_autofree char *removal = g_strconcat ("rm -rf ", quoted, NULL);

  g_assert_no_errno (g_chdir (folder));
  self->test (self->mode);
  g_assert_cmpuint (count_open_files (), ==, 0);
  g_assert_no_errno (g_chdir ("/"));
  shell (removal);
}

void
add_in_both_modes (const char *path, void (*test) (PullMode mode))
{
  for (PullMode mode = PULL_BLOCKING; mode <= PULL_ASYNC; mode++)
    {
      g_autofree char *name = g_strconcat (path, mode == PULL_ASYNC ? "/async" : "/blocking", NULL);
      Case self = { test, mode };

      g_test_add_data_func_full (name, g_memdup2 (&self, sizeof self), run_case, g_free);
    }
}

void
pull_and_cancel (GcogenGenerator *generator)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;
  const GValue *value;

  gcogen_generator_next_async (generator, cancellable, keep_result, &result);
  run_what_is_ready ();
  g_assert_null (result);
  g_cancellable_cancel (cancellable);
  gcogen_generator_next_finish (generator, wait_for_result (&result), &value, &error);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

void
close_async_and_wait (GcogenGenerator *generator)
{
  g_autoptr (GAsyncResult) result = NULL;

  gcogen_generator_close_async (generator, NULL, keep_result, &result);
  g_assert_true (gcogen_generator_close_finish (generator, wait_for_result (&result), NULL));
}

void
drain (GcogenGenerator *generator, PullMode mode, GcogenForeachFunc func, gpointer data,
       GError **error)
{
  g_autoptr (GAsyncResult) result = NULL;

  if (mode == PULL_BLOCKING)
    {
      gcogen_generator_foreach (generator, func, data, NULL, error);
      g_assert_true (gcogen_generator_close (generator, NULL, NULL));
    }
  else
    {
      gcogen_generator_foreach_async (generator, func, data, NULL, NULL, keep_result, &result);
      gcogen_generator_foreach_finish (generator, wait_for_result (&result), error);
      close_async_and_wait (generator);
    }
  g_object_unref (generator);
}

static gboolean
append_element (const GValue *value, gpointer data)
{
  Joiner *joiner = data;
  GcogenView view = { "", 0 };

  if (G_VALUE_HOLDS_INT64 (value))
    g_string_append_printf (joiner->text, "%" G_GINT64_FORMAT, g_value_get_int64 (value));
  else if (G_VALUE_HOLDS_STRING (value))
    g_string_append (joiner->text, g_value_get_string (value));
  else if (G_VALUE_HOLDS (value, G_TYPE_BYTES))
    view.data = g_bytes_get_data (g_value_get_boxed (value), &view.length);
  else
    view = *(GcogenView *) g_value_get_boxed (value);
  g_string_append_len (joiner->text, view.data, (gssize) view.length);
  g_string_append_c (joiner->text, joiner->end);
  return TRUE;
}

GString *
join (GcogenGenerator *generator, PullMode mode, char end, GError **error)
{
  Joiner joiner = { g_string_new (NULL), end };

  drain (generator, mode, append_element, &joiner, error);
  return joiner.text;
}

void
assert_gives (GcogenGenerator *generator, PullMode mode, const char *expected)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GString) text = join (generator, mode, '|', &error);

  g_assert_no_error (error);
  g_assert_cmpstr (text->str, ==, expected);
}

void
assert_fails (GcogenGenerator *generator, PullMode mode, const char *expected, GIOErrorEnum code,
              const char *pattern)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GString) text = join (generator, mode, '|', &error);

  g_assert_cmpstr (text->str, ==, expected);
  g_assert_error (error, G_IO_ERROR, (int) code);
  if (!g_pattern_match_simple (pattern, error->message))
    g_assert_cmpstr (error->message, ==, pattern);
}

GString *
shell_output (const char *command)
{
  const char *argv[] = { "sh", "-c", command, NULL };
  g_autofree char *output = NULL;
  int status;

  g_assert_true (g_spawn_sync (NULL, (char **) argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                               NULL, &status, NULL));
  g_assert_cmpint (status, ==, 0);
  return g_string_new (output);
}

void
shell (const char *command)
{
  g_string_free (shell_output (command), TRUE);
}

guint
count_open_files (void)
{
  g_autoptr (GDir) descriptors = g_dir_open ("/proc/self/fd", 0, NULL);
  g_autofree char *here = g_file_read_link ("/proc/self/cwd", NULL);
  const char *name;
  guint count = 0;

  while ((name = g_dir_read_name (descriptors)) != NULL)
    {
      g_autofree char *link = g_build_filename ("/proc/self/fd", name, NULL);
      g_autofree char *target = g_file_read_link (link, NULL);

      count += target != NULL && g_str_has_prefix (target, here);
    }
  return count;
}
