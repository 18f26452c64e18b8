/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "helpers.h"

#include <glib/gstdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define NOBODY 65534

typedef struct
{
  GThread *thread;
  guint n_calls;
  guint n_destroyed;
} Pruner;

static GcogenGenerator *
walk (const char *name, GcogenWalkFlags flags, int max_depth)
{
  g_autoptr (GFile) root = g_uri_is_valid (name, G_URI_FLAGS_NONE, NULL)
                             ? g_file_new_for_uri (name)
                             : gcogen_file_new_for_path (name);

  return gcogen_walk_tree_full (root, flags, max_depth, NULL, NULL, NULL, NULL);
}

static gboolean
describe (const GValue *value, gpointer lines)
{
  GcogenEntry *entry = g_value_dup_boxed (value);

  g_assert_true (entry->depth == 0 || g_str_has_suffix (entry->relative_path, entry->name));
  g_assert_null (strchr (entry->name, '/'));
  g_ptr_array_add (
    lines,
    g_strdup_printf ("%s %c%u%s", entry->relative_path, "?fdls"[entry->file_type], entry -> depth,
                     entry -> error != NULL ? strrchr (entry->error->message, ':') : ""));
  g_boxed_free (GCOGEN_TYPE_ENTRY, entry);
  return TRUE;
}

static int
compare (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

/* Gives "path TYPEdepth" for each entry, with the end of its error, sorted and joined with bars. */
static char *
list (GcogenGenerator *generator, PullMode mode)
{
  g_autoptr (GPtrArray) lines = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GError) error = NULL;

  drain (generator, mode, describe, lines, &error);
  g_assert_no_error (error);
  g_ptr_array_sort (lines, compare);
  g_ptr_array_add (lines, NULL);
  return g_strjoinv ("|", (GStrv) lines->pdata);
}

static void
assert_lists (GcogenGenerator *generator, PullMode mode, const char *expected)
{
  g_autofree char *listed = list (generator, mode);

  g_assert_cmpstr (listed, ==, expected);
}

static void
assert_agrees_with_find (const char *root, PullMode mode)
{
  g_autofree char *command = g_strdup_printf (
    "find %s -mindepth 1 -printf '%%P %%y%%d\\n' | LC_ALL=C sort | paste -sd'|'", root);
  g_autoptr (GString) expected = shell_output (command);
  g_autofree char *listed = list (walk (root, GCOGEN_WALK_NONE, -1), mode);

  g_assert_cmpuint (expected->len, >, 1000);
  g_assert_true (strcmp (listed, g_string_truncate (expected, expected->len - 1)->str) == 0);
}

static void
test_system_folder (PullMode mode)
{
  /* By a link, because an emulator would show this program another /usr than it shows find. */
  shell ("ln -s /usr/include include");
  assert_agrees_with_find ("include/", mode);
}

static void
test_types_and_depth (PullMode mode)
{
  shell ("mkdir -p a/b; mkfifo a/pipe; ln -s a link; touch a/b/$(printf '\\377')");
  assert_lists (walk (".", 0, -1), mode, "a d1|a/b d2|a/b/\xff f3|a/pipe s2|link l1");
  assert_lists (walk (".", 0, 1), mode, "a d1|link l1");
  assert_lists (walk (".", 0, 0), mode, "");
  assert_lists (walk ("link", 0, 1), mode, "b d1|pipe s1");
}

static gboolean
check_absolute (const GValue *value, gpointer data)
{
  const GcogenEntry *entry = g_value_get_boxed (value);
  g_autofree char *path = g_strconcat ("/", entry->relative_path, NULL);

  g_assert_cmpstr (entry->path, ==, path);
  return TRUE;
}

static void
test_roots (PullMode mode)
{
  shell ("touch file");
  assert_fails (walk ("missing", 0, -1), mode, "", G_IO_ERROR_NOT_FOUND, "*/missing: *");
  assert_fails (walk ("file", 0, -1), mode, "", G_IO_ERROR_NOT_DIRECTORY, "*/file: *");
  drain (walk ("/", 0, 1), mode, check_absolute, NULL, NULL);
}

static void
test_root_through_a_link (PullMode mode)
{
  shell ("mkdir -p real/inner real/folder folder; ln -s real/inner link;"
         "touch real/folder/right folder/wrong file");
  assert_lists (walk ("link/../folder", 0, -1), mode, "right f1");
  assert_lists (walk ("./link//../../link/../folder/", 0, -1), mode, "right f1");
  assert_lists (walk ("/../proc/self/cwd/link/..", 0, 1), mode, "folder d1|inner d1");
  assert_fails (walk ("missing/../folder", 0, -1), mode, "", G_IO_ERROR_NOT_FOUND, "*/missing/*");
  assert_fails (walk ("file/..", 0, -1), mode, "", G_IO_ERROR_NOT_DIRECTORY, "*/file/*");
}

static gboolean
check_root (const GValue *value, gpointer name)
{
  const GcogenEntry *entry = g_value_get_boxed (value);

  g_assert_cmpstr (entry->name, ==, name);
  g_assert_cmpint (g_file_info_get_file_type (entry->info), ==, G_FILE_TYPE_DIRECTORY);
  return TRUE;
}

static void
test_root_is_given (PullMode mode)
{
  g_autoptr (GFile) link = g_file_new_for_path ("link");

  shell ("mkdir a; touch a/f; ln -s a link");
  assert_lists (walk ("a", GCOGEN_WALK_INCLUDE_ROOT, -1), mode, " d0|f f1");
  assert_lists (walk ("resource:///remote", GCOGEN_WALK_INCLUDE_ROOT, 0), mode, " d0");
  assert_fails (walk ("a/f", GCOGEN_WALK_INCLUDE_ROOT, -1), mode, "", G_IO_ERROR_NOT_DIRECTORY,
                "*");
  drain (gcogen_walk_tree_full (link, GCOGEN_WALK_INCLUDE_ROOT, 0, "time::*", NULL, NULL, NULL),
         mode, check_root, (char *) "link", NULL);
}

static void
test_same_file_system (PullMode mode)
{
  g_autofree char *everywhere = NULL;

  shell ("mkdir a; touch a/f; ln -s /proc/sys/fs/inotify other");
  everywhere = list (walk (".", GCOGEN_WALK_FOLLOW_SYMLINKS, -1), mode);
  g_assert_nonnull (strstr (everywhere, "other/max_user_watches"));
  assert_lists (walk (".", GCOGEN_WALK_FOLLOW_SYMLINKS | GCOGEN_WALK_SAME_FILE_SYSTEM, -1), mode,
                "a d1|a/f f2|other d1");
}

static void
test_links (PullMode mode)
{
  shell ("mkdir a; touch a/f; ln -s .. a/up; ln -s a b; ln -s none dead; ln -s self self");
  assert_lists (walk (".", GCOGEN_WALK_FOLLOW_SYMLINKS, -1), mode,
                "a d1|a/f f2|a/up d2: The folder lies inside itself|"
                "b d1|b/f f2|b/up d2: The folder lies inside itself|"
                "dead l1|self l1: Too many levels of symbolic links");
}

/* The path grows longer than PATH_MAX. */
static void
test_deep_tree (PullMode mode)
{
  struct rlimit old;

  shell ("p=a-folder-with-a-long-name; p=$p/$p/$p/$p/$p; p=$p/$p/$p/$p/$p;"
         "for i in 1 2 3 4 5 6 7 8; do mkdir -p $p other; touch file; cd -P $p; done;"
         "for i in $(seq 90); do mkdir a$i $i z$i; cd -P $i; done");
  g_assert_no_errno (getrlimit (RLIMIT_NOFILE, &old));
  g_assert_no_errno (setrlimit (RLIMIT_NOFILE, &(struct rlimit) { 64, old.rlim_max }));
  assert_agrees_with_find (".", mode);
  g_assert_no_errno (setrlimit (RLIMIT_NOFILE, &old));
}

/* The way back out of each link is not "..", and the folders above it have been closed. */
static void
test_deep_links (PullMode mode)
{
  g_autofree char *listed = NULL;

  shell (
    "mkdir -p root/in target; (cd target; for i in $(seq 40); do mkdir a$i $i z$i; cd $i; done);"
    "touch target/1/2/3/4/5/6/7/8/9/10/f;"
    "ln -s ../../target root/in/a; ln -s ../../target root/in/b");
  listed = list (walk ("root", GCOGEN_WALK_FOLLOW_SYMLINKS, -1), mode);
  g_assert_nonnull (strstr (listed, "in/a/1/2/3/4/5/6/7/8/9/10/f f13"));
  g_assert_nonnull (strstr (listed, "in/b/1/2/3/4/5/6/7/8/9/10/f f13"));
  g_assert_null (strchr (listed, ':'));
}

static void
test_unreadable (PullMode mode)
{
  gboolean is_root = geteuid () == 0;

  shell ("mkdir -p a/hidden b/shown; chmod -R 755 .; chmod 0 a");
  if (is_root)
    g_assert_no_errno (seteuid (NOBODY));
  assert_lists (walk ("/proc/self/cwd", 0, -1), mode, "a d1: Permission denied|b d1|b/shown d2");
  assert_lists (walk ("/proc/self/cwd", GCOGEN_WALK_CONTENTS_FIRST, -1), mode,
                "a d1: Permission denied|b d1|b/shown d2");
  if (is_root)
    g_assert_no_errno (seteuid (0));
  shell ("chmod 755 a");
}

static void
test_unexaminable (PullMode mode)
{
  g_autoptr (GFile) root = g_file_new_for_path ("/proc/self/cwd");
  gboolean is_root = geteuid () == 0;

  shell ("mkdir -p a/folder; touch a/file b; chmod -R 755 .; chmod 444 a");
  if (is_root)
    g_assert_no_errno (seteuid (NOBODY));
  assert_lists (gcogen_walk_tree_full (root, 0, -1, "standard::size", NULL, NULL, NULL), mode,
                "a d1|a/file f2: Permission denied|a/folder d2: Permission denied|b f1");
  if (is_root)
    g_assert_no_errno (seteuid (0));
  shell ("chmod 755 a");
}

static gboolean
meddle (const GcogenEntry *folder, gpointer data)
{
  if (g_str_equal (folder->name, "gone") || g_str_equal (folder->name, "swapped"))
    g_assert_no_errno (g_rmdir (folder->path));
  if (g_str_equal (folder->name, "swapped"))
    g_assert_no_errno (symlink ("kept", folder->path));
  return FALSE;
}

static void
test_vanished (PullMode mode)
{
  g_autoptr (GFile) root = g_file_new_for_path (".");

  shell ("mkdir -p gone swapped kept/inner");
  assert_lists (gcogen_walk_tree_full (root, 0, -1, NULL, meddle, NULL, NULL), mode,
                "gone d1: No such file or directory|kept d1|kept/inner d2|"
                "swapped d1: Not a directory");
}

static gboolean
prune_hidden (const GcogenEntry *folder, gpointer data)
{
  Pruner *pruner = data;

  g_assert_true (g_thread_self () == pruner->thread);
  pruner->n_calls++;
  return folder->name[0] == '.';
}

static void
note_destroy (gpointer data)
{
  Pruner *pruner = data;

  g_assert_true (g_thread_self () == pruner->thread);
  pruner->n_destroyed++;
}

static void
test_prune (PullMode mode)
{
  g_autoptr (GFile) root = g_file_new_for_path (".");
  Pruner pruner = { g_thread_self () };

  shell ("mkdir -p .git/objects a/.cache/x a/b; touch .file a/b/f");
  assert_lists (gcogen_walk_tree_full (root, 0, -1, NULL, prune_hidden, &pruner, note_destroy),
                mode, ".file f1|.git d1|a d1|a/.cache d2|a/b d2|a/b/f f3");
  g_assert_cmpuint (pruner.n_calls, ==, 4);
  g_assert_cmpuint (pruner.n_destroyed, ==, 1);

  g_object_unref (gcogen_walk_tree_full (root, 0, -1, NULL, prune_hidden, &pruner, note_destroy));
  g_assert_cmpuint (pruner.n_calls, ==, 4);
  g_assert_cmpuint (pruner.n_destroyed, ==, 2);
}

static gboolean
add_size (const GValue *value, gpointer total)
{
  const GcogenEntry *entry = g_value_get_boxed (value);
  g_autoptr (GFile) file = gcogen_entry_dup_file (entry);
  g_autoptr (GFile) named = g_file_new_for_commandline_arg (gcogen_entry_get_path (entry));

  g_assert_true (g_file_equal (file, named));
  g_assert_cmpint (g_file_query_file_type (file, G_FILE_QUERY_INFO_NOFOLLOW_SYMLINKS, NULL), ==,
                   gcogen_entry_get_file_type (entry));
  if (gcogen_entry_get_file_type (entry) == G_FILE_TYPE_REGULAR)
    *(goffset *) total += g_file_info_get_size (gcogen_entry_get_info (entry));
  return TRUE;
}

static goffset
measure (const char *name, PullMode mode)
{
  g_autoptr (GFile) root = g_file_new_for_commandline_arg (name);
  goffset total = 0;

  drain (gcogen_walk_tree_full (root, 0, -1, G_FILE_ATTRIBUTE_STANDARD_SIZE, NULL, NULL, NULL),
         mode, add_size, &total, NULL);
  return total;
}

static void
test_attributes (PullMode mode)
{
  shell ("mkdir a; printf abc > a/f; printf de > g; ln -s g link");
  g_assert_cmpint (measure (".", mode), ==, 5);
}

static void
test_remote (PullMode mode)
{
  for (GcogenWalkFlags flags = 0; flags <= GCOGEN_WALK_FOLLOW_SYMLINKS; flags++)
    assert_lists (walk ("resource:///remote", flags, -1), mode,
                  "a b d1|a b/inner d2|a b/inner/deep.txt f3|top.txt f1");
  g_assert_cmpint (measure ("resource:///remote", mode), ==, 16);
  assert_fails (walk ("resource:///none", 0, -1), mode, "", G_IO_ERROR_NOT_FOUND, "*none*");
}

static gboolean
stop (const GValue *value, gpointer data)
{
  return FALSE;
}

static void
test_stopped_half_way (PullMode mode)
{
  g_autoptr (GcogenGenerator) dropped = walk (".", 0, -1);

  shell ("mkdir -p a/b; cd a/b; seq 600 | xargs touch");
  drain (walk (".", 0, -1), mode, stop, NULL, NULL);
  g_assert_cmpuint (count_open_files (), ==, 0);
  g_assert_true (gcogen_generator_foreach (dropped, stop, NULL, NULL, NULL));
  g_assert_cmpuint (count_open_files (), >, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_in_both_modes ("/walk/agrees-with-find", test_system_folder);
  add_in_both_modes ("/walk/gives-types-down-to-a-depth", test_types_and_depth);
  add_in_both_modes ("/walk/needs-a-folder-as-root", test_roots);
  add_in_both_modes ("/walk/finds-the-root-that-opendir-would", test_root_through_a_link);
  add_in_both_modes ("/walk/gives-the-root-on-request", test_root_is_given);
  add_in_both_modes ("/walk/keeps-to-one-file-system", test_same_file_system);
  add_in_both_modes ("/walk/follows-links-and-survives-loops", test_links);
  add_in_both_modes ("/walk/goes-deep-with-few-descriptors", test_deep_tree);
  add_in_both_modes ("/walk/comes-back-out-of-deep-links", test_deep_links);
  add_in_both_modes ("/walk/goes-on-past-an-unreadable-folder", test_unreadable);
  add_in_both_modes ("/walk/tells-of-attributes-it-cannot-read", test_unexaminable);
  add_in_both_modes ("/walk/goes-on-past-a-vanished-folder", test_vanished);
  add_in_both_modes ("/walk/prunes-on-the-consumers-thread", test_prune);
  add_in_both_modes ("/walk/gives-attributes-on-request", test_attributes);
  add_in_both_modes ("/walk/works-on-a-remote-folder", test_remote);
  add_in_both_modes ("/walk/stopped-half-way-closes-its-folders", test_stopped_half_way);
  return g_test_run ();
}
