/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "helpers.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

/* The folder as a consumer knows it: the size of each file, by name. */
typedef struct
{
  GcogenGenerator *watch;
  PullMode mode;
  GHashTable *sizes;
  GError *error;
} Mirror;

static void
mirror_clear (Mirror *self)
{
  g_assert_true (gcogen_generator_close (self->watch, NULL, NULL));
  g_object_unref (self->watch);
  g_hash_table_unref (self->sizes);
  g_clear_error (&self->error);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Mirror, mirror_clear)

static Mirror
watch (const char *name, PullMode mode)
{
  g_autoptr (GFile) folder = g_file_new_for_path (name);

  return (Mirror) { gcogen_watch (folder, G_FILE_ATTRIBUTE_STANDARD_SIZE), mode,
                    g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) };
}

/* Applies the next entry, which must fit what has come before, and describes it. */
static char *
next (Mirror *self)
{
  g_autoptr (GAsyncResult) result = NULL;
  const GcogenEntry *entry;
  const GValue *value;
  GcogenStatus status;
  gsize size = 0;

  if (self->mode == PULL_ASYNC)
    gcogen_generator_next_async (self->watch, NULL, keep_result, &result);
  status =
    self->mode == PULL_ASYNC
      ? gcogen_generator_next_finish (self->watch, wait_for_result (&result), &value, &self->error)
      : gcogen_generator_next (self->watch, &value, NULL, &self->error);
  if (status != GCOGEN_STATUS_READY)
    return NULL;

  entry = g_value_get_boxed (value);
  g_assert_no_error (entry->error);
  g_assert_cmpstr (entry->relative_path, ==, entry->name);
  g_assert_cmpint (g_hash_table_contains (self->sizes, entry->name), ==,
                   gcogen_entry_get_change (entry) >= GCOGEN_CHANGE_CHANGED);
  if (entry->change == GCOGEN_CHANGE_DELETED)
    g_hash_table_remove (self->sizes, entry->name);
  else
    {
      size = g_file_info_get_size (entry->info);
      g_hash_table_insert (self->sizes, g_strdup (entry->name), GSIZE_TO_POINTER (size));
      g_assert_false (g_file_info_has_attribute (entry->info, G_FILE_ATTRIBUTE_TIME_CHANGED));
    }
  return g_strdup_printf ("%c%s %c%zu", "=+~-"[entry->change], entry -> name,
                          "?fdls"[entry->file_type], size);
}

static void
assert_next (Mirror *self, const char *expected)
{
  g_autofree char *described = next (self);

  g_assert_cmpstr (described, ==, expected);
}

static void
read_until (Mirror *self, const char *name, gboolean is_there)
{
  while (g_hash_table_contains (self->sizes, name) != is_there)
    {
      g_autofree char *described = next (self);

      g_assert_nonnull (described);
    }
}

static void
append_byte (const char *path)
{
  int fd = open (path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);

  g_assert_cmpint (write (fd, "x", 1), ==, 1);
  close (fd);
}

static void
assert_is_current (Mirror *self)
{
  g_autoptr (GDir) folder = NULL;
  const char *name;
  guint count = 0;

  /* A new listing has no order, so only a file that is made after its deletions is sure
   * to come after all else. */
  append_byte ("marker");
  read_until (self, "marker", TRUE);
  g_assert_no_errno (g_unlink ("marker"));
  read_until (self, "marker", FALSE);
  append_byte ("marker");
  read_until (self, "marker", TRUE);

  folder = g_dir_open (".", 0, NULL);
  for (; (name = g_dir_read_name (folder)) != NULL; count++)
    {
      GStatBuf status;

      g_assert_no_errno (g_stat (name, &status));
      g_assert_cmpuint (GPOINTER_TO_SIZE (g_hash_table_lookup (self->sizes, name)), ==,
                        status.st_size);
    }
  g_assert_cmpuint (g_hash_table_size (self->sizes), ==, count);
}

static void
test_changes (PullMode mode)
{
  g_auto (Mirror) mirror = watch ("in", mode);

  shell ("mkdir in; printf a > in/old; printf abc > new; touch -d 2001-01-01 in/old new");
  assert_next (&mirror, "=old f1");
  pull_and_cancel (mirror.watch);
  shell ("mv new in");
  assert_next (&mirror, "+new f3");
  shell ("chmod 400 in/new");
  assert_next (&mirror, "~new f3");
  shell ("mv in/new in/renamed");
  assert_next (&mirror, "-new f0");
  assert_next (&mirror, "+renamed f3");
  shell ("printf ab > saved; mv saved in/old");
  assert_next (&mirror, "~old f2");
  shell ("ln -s nowhere in/link");
  assert_next (&mirror, "+link l7");
  shell (": >> in/old; rm in/link");
  assert_next (&mirror, "-link l0");
}

static gpointer
churn (gpointer seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (GPOINTER_TO_UINT (seed));

  for (guint i = 0; i < 3000; i++)
    {
      g_autofree char *name = g_strdup_printf ("%d", g_rand_int_range (random, 1, 1500));
      g_autofree char *other = g_strdup_printf ("%d", g_rand_int_range (random, 1, 1500));

      if (i % 3 == 0)
        append_byte (name);
      else if ((i % 3 == 1 ? g_unlink (name) : g_rename (name, other)) != 0)
        g_assert_cmpint (errno, ==, ENOENT);
    }
  append_byte ("churned");
  return NULL;
}

static void
test_no_gap (PullMode mode)
{
  g_auto (Mirror) mirror = watch (".", mode);
  GThread *thread;

  shell ("seq 1000 | xargs touch");
  thread = g_thread_new ("churn", churn, GUINT_TO_POINTER (g_test_rand_int ()));
  read_until (&mirror, "churned", TRUE);
  g_thread_join (thread);
  assert_is_current (&mirror);
}

/* The watch is held up in its listing while there are more events than the kernel queues. */
static void
test_dropped_events (PullMode mode)
{
  g_auto (Mirror) mirror = watch (".", mode);
  g_autofree char *limit = NULL;
  g_autofree char *first = NULL;

  g_assert_true (
    g_file_get_contents ("/proc/sys/fs/inotify/max_queued_events", &limit, NULL, NULL));
  shell ("seq 5000 | xargs touch");
  first = next (&mirror);
  for (guint64 i = 0; i <= g_ascii_strtoull (limit, NULL, 10); i++)
    g_assert_no_errno (g_chmod (i & 1 ? "1" : "2", 0600));
  *strchr (first, ' ') = '\0';
  g_assert_no_errno (g_rename (first + 1, "after-the-flood"));
  assert_is_current (&mirror);
}

static void
test_folder_goes (PullMode mode)
{
  const char *const commands[] = { "rm -r in", "mv in away" };

  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      g_auto (Mirror) mirror = watch ("in", mode);

      shell ("mkdir in; touch in/file");
      assert_next (&mirror, "=file f0");
      shell (commands[i]);
      assert_next (&mirror, "-file f0");
      assert_next (&mirror, NULL);
      g_assert_error (mirror.error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND);
    }
}

static void
test_bad_folders (PullMode mode)
{
  g_autoptr (GFile) missing = g_file_new_for_path ("missing");
  g_autoptr (GFile) file = g_file_new_for_path ("file");
  g_autoptr (GFile) resource = g_file_new_for_uri ("resource:///remote");

  shell ("touch file");
  assert_fails (gcogen_watch (resource, NULL), mode, "", G_IO_ERROR_NOT_SUPPORTED, "*");
  assert_fails (gcogen_watch (missing, NULL), mode, "", G_IO_ERROR_NOT_FOUND, "*/missing: *");
  assert_fails (gcogen_watch (file, NULL), mode, "", G_IO_ERROR_NOT_DIRECTORY, "*/file: *");
}

/* There are more of them than get an inotify instance of their own. */
static void
test_many_watches (PullMode mode)
{
  Mirror mirrors[20];

  shell ("mkdir in; touch in/old new");
  for (guint i = 0; i < G_N_ELEMENTS (mirrors); i++)
    {
      mirrors[i] = watch ("in", mode);
      assert_next (&mirrors[i], "=old f0");
    }
  shell ("ln new in");
  for (guint i = 0; i < G_N_ELEMENTS (mirrors); i++)
    assert_next (&mirrors[i], "+new f0");

  /* Each close waits for the kernel, so they all begin first. */
  for (guint i = 0; i < G_N_ELEMENTS (mirrors); i++)
    gcogen_generator_start_close (mirrors[i].watch);
  for (guint i = 0; i < G_N_ELEMENTS (mirrors); i++)
    mirror_clear (&mirrors[i]);
}

static GcogenEntry *
dup_first (const char *attributes)
{
  g_autoptr (GFile) folder = g_file_new_for_path (".");
  g_autoptr (GcogenGenerator) entries = gcogen_watch (folder, attributes);
  const GValue *value;
  GcogenEntry *entry;

  g_assert_cmpint (gcogen_generator_next (entries, &value, NULL, NULL), ==, GCOGEN_STATUS_READY);
  entry = g_value_dup_boxed (value);
  g_assert_true (gcogen_generator_close (entries, NULL, NULL));
  return entry;
}

static gboolean
is_equal_after (const char *command, const char *attributes)
{
  GcogenEntry *before = dup_first (attributes);
  GcogenEntry *after = (shell (command), dup_first (attributes));
  gboolean is_equal = gcogen_entry_equal (before, after);

  g_boxed_free (GCOGEN_TYPE_ENTRY, before);
  g_boxed_free (GCOGEN_TYPE_ENTRY, after);
  return is_equal;
}

static void
test_equal (PullMode mode)
{
  shell ("touch a");
  g_assert_true (is_equal_after ("echo >> a", NULL));
  g_assert_true (is_equal_after ("chmod 600 a", "standard::size,standard::icon"));
  g_assert_false (is_equal_after ("echo >> a", "standard::size"));
  g_assert_false (is_equal_after ("mv a b", NULL));
  g_assert_false (is_equal_after ("rm b; mkdir b", NULL));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_in_both_modes ("/watch/lists-and-then-gives-changes", test_changes);
  add_in_both_modes ("/watch/has-no-gap-and-no-double", test_no_gap);
  add_in_both_modes ("/watch/makes-up-for-dropped-events", test_dropped_events);
  add_in_both_modes ("/watch/empties-and-fails-when-the-folder-goes", test_folder_goes);
  add_in_both_modes ("/watch/needs-a-folder", test_bad_folders);
  add_in_both_modes ("/watch/works-beside-many-others", test_many_watches);
  add_in_both_modes ("/entry/compares-by-what-was-asked-for", test_equal);
  return g_test_run ();
}
