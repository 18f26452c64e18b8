/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Walks of trees that are large enough for threads to list ahead. */

#include "helpers.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

typedef struct
{
  GcogenWalkFlags flags;
  int max_depth;
  const char *attributes;
  gboolean prunes;
} Options;

/* Links to one file are much quicker to make than files. */
static void
add_files (const char *folder, guint count)
{
  g_autofree char *first = g_strconcat (folder, "/f0", NULL);

  if (count > 0)
    g_assert_no_errno (close (g_creat (first, 0666)));
  for (guint i = 1; i < count; i++)
    {
      g_autofree char *path = g_strdup_printf ("%s/f%u", folder, i);

      g_assert_no_errno (link (first, path));
    }
}

static void
grow (const char *path, guint n_folders)
{
  g_assert_no_errno (g_mkdir (path, 0777));
  add_files (path, g_test_rand_int_range (0, g_test_rand_int_range (0, 50) == 0 ? 1200 : 8));
  for (guint i = 0; n_folders > 0; i++)
    {
      guint n_below = g_test_rand_int_range (0, (int) n_folders);
      g_autofree char *child = g_strdup_printf ("%s/d%u", path, i);

      grow (child, n_below);
      n_folders -= n_below + 1;
    }
}

static gboolean
is_refused (const char *path)
{
  return g_str_hash (path) % 7 == 0;
}

static gboolean
prune (const GcogenEntry *folder, gpointer data)
{
  return is_refused (folder->relative_path);
}

static void
walk_plainly (const char *path, int depth, const Options *options, GString *lines)
{
  g_autofree char *full_path = g_strconcat ("root/", path, NULL);
  gboolean is_given = depth > 0 || (options->flags & GCOGEN_WALK_INCLUDE_ROOT) != 0;
  gboolean is_last = (options->flags & GCOGEN_WALK_CONTENTS_FIRST) != 0;
  gboolean enters = depth != options->max_depth && strchr (path, 'f') == NULL
                    && !(depth > 0 && options->prunes && is_refused (path));
  g_autoptr (GDir) folder = enters ? g_dir_open (full_path, 0, NULL) : NULL;
  const char *name;

  if (is_given && !is_last)
    g_string_append_printf (lines, "%d %s\n", depth, path);
  while (enters && (name = g_dir_read_name (folder)) != NULL)
    {
      g_autofree char *child = g_build_filename (path, name, NULL);

      walk_plainly (child, depth + 1, options, lines);
    }
  if (is_given && is_last)
    g_string_append_printf (lines, "%d %s\n", depth, path);
}

static gboolean
add_line (const GValue *value, gpointer lines)
{
  const GcogenEntry *entry = g_value_get_boxed (value);

  g_assert_no_error (entry->error);
  g_assert_true (g_str_has_suffix (entry->path, entry->name));
  if (entry->info != NULL)
    g_assert_cmpstr (g_file_info_get_name (entry->info), ==, entry->name);
  g_string_append_printf (lines, "%u %s\n", entry->depth, entry->relative_path);
  return TRUE;
}

static GcogenGenerator *
walk (const Options *options)
{
  g_autoptr (GFile) root = g_file_new_for_path ("root");

  return gcogen_walk_tree_full (root, options->flags, options->max_depth, options->attributes,
                                options->prunes ? prune : NULL, NULL, NULL);
}

static void
assert_walks_in_order (const Options *options, PullMode mode)
{
  g_autoptr (GString) expected = g_string_new (NULL);
  g_autoptr (GString) lines = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  walk_plainly ("", 0, options, expected);
  drain (walk (options), mode, add_line, lines, &error);
  g_assert_no_error (error);
  g_assert_cmpuint (lines->len, ==, expected->len);
  g_assert_true (g_string_equal (lines, expected));
}

static gboolean
count_down (const GValue *value, gpointer n_left)
{
  return --*(int *) n_left > 0;
}

static void
test_random_tree (PullMode mode)
{
  grow ("root", 400);
  for (guint i = 0; i < 16; i++)
    {
      Options options = { i, g_test_rand_bit () ? -1 : g_test_rand_int_range (0, 8),
                          g_test_rand_int_range (0, 4) == 0 ? "standard::size" : NULL,
                          g_test_rand_bit () };
      int n_left = g_test_rand_int_range (1, 3000);

      assert_walks_in_order (&options, mode);
      drain (walk (&options), mode, count_down, &n_left, NULL);
      g_assert_cmpuint (count_open_files (), ==, 0);
    }
}

static void
test_huge_folder (PullMode mode)
{
  shell ("mkdir root; cd root; for i in $(seq 30); do mkdir -p d$i/d; done");
  add_files ("root", 22000);
  assert_walks_in_order (&(Options) { .max_depth = -1, .prunes = TRUE }, mode);
}

static gboolean
delete_last_and_look (const GValue *value, gpointer data)
{
  const GcogenEntry *entry = g_value_get_boxed (value);
  char **last = data;

  if (last[1] == NULL)
    g_assert_no_errno (g_unlink (last[1] = last[0]));
  else if (g_str_has_suffix (last[0], entry->name) && entry->error != NULL)
    last[2] = last[0];
  return TRUE;
}

/* The last file is deleted at the first entry, and has not been examined by then. */
static void
test_attributes_come_late (PullMode mode)
{
  g_autoptr (GString) name = NULL;
  char *last[3] = { NULL };

  shell ("mkdir root");
  add_files ("root", 8000);
  name = shell_output ("printf root/%s $(ls -U root | tail -n 1)");
  last[0] = name->str;
  drain (walk (&(Options) { 0, -1, "standard::size" }), mode, delete_last_and_look, last, NULL);
  g_assert_nonnull (last[2]);
}

/* Counts the subfolders of the root that have been opened. */
static guint
count_opened (int inotify, gboolean may_be_refused)
{
  char buffer[4096];
  guint count = 0;
  gssize length;

  while ((length = read (inotify, buffer, sizeof buffer)) > 0)
    for (gssize i = 0; i < length;)
      {
        struct inotify_event event;

        memcpy (&event, buffer + i, sizeof event);
        g_assert_true (event.len == 0 || may_be_refused || !is_refused (buffer + i + sizeof event));
        count += event.len > 0;
        i += (gssize) (sizeof event + event.len);
      }
  return count;
}

static void
test_what_is_opened (PullMode mode)
{
  int inotify = inotify_init1 (IN_NONBLOCK | IN_CLOEXEC);
  int n_left = G_MAXINT;

  /* Long paths make these few entries weigh several times what a walk lists ahead. */
  shell ("p=$(printf %0250d 0); p=$p/$p/$p/$p/$p/$p/$p/$p/$p/$p/$p/$p; mkdir -p $p; ln -s $p in");
  g_assert_no_errno (g_chdir ("in"));
  shell ("mkdir root; cd root; seq 100 | xargs mkdir");
  for (guint i = 1; i <= 100; i++)
    {
      g_autofree char *folder = g_strdup_printf ("root/%u", i);

      add_files (folder, 20);
    }
  g_assert_no_errno (inotify_add_watch (inotify, "root", IN_OPEN));

  drain (walk (&(Options) { .max_depth = -1, .prunes = TRUE }), mode, count_down, &n_left, NULL);
  g_assert_cmpuint (count_opened (inotify, FALSE), >, 70);

  /* The command gives the threads the time to get as far as they will. */
  g_autoptr (GcogenGenerator) paused = walk (&(Options) { .max_depth = -1 });
  g_assert_true (gcogen_generator_foreach (paused, count_down, &(int) { 100 }, NULL, NULL));
  shell ("find /usr/include > /dev/null");
  g_assert_cmpuint (count_opened (inotify, TRUE), <, 50);
  g_assert_true (gcogen_generator_close (paused, NULL, NULL));
  close (inotify);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_in_both_modes ("/walk/keeps-its-order-under-any-options", test_random_tree);
  add_in_both_modes ("/walk/lists-a-huge-folder-in-parts", test_huge_folder);
  add_in_both_modes ("/walk/gives-entries-before-all-are-examined", test_attributes_come_late);
  add_in_both_modes ("/walk/opens-nothing-pruned-or-far-ahead", test_what_is_opened);
  return g_test_run ();
}
