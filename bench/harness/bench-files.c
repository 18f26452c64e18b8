/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "bench-files.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

enum
{
  LINE_SIZE = 60,
  ENTRIES_PER_FOLDER = 500,
  DIRECTORY_WEIGHT = 1000,
  LINKS_PER_FILE = 10000,
};

/* A fixture gets its name only once it is whole, so an interrupted run leaves none half made. */
static char *
ensure_fixture (const char *kind, gsize n, void (*make) (const char *path, gsize n))
{
  char *path = g_strdup_printf ("%s/%s-%" G_GSIZE_FORMAT, BENCH_FIXTURE_DIR, kind, n);

  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    {
      g_autofree char *partial = g_strconcat (path, ".partial", NULL);

      bench_check_errno (g_mkdir_with_parents (BENCH_FIXTURE_DIR, 0777) == 0, BENCH_FIXTURE_DIR);
      make (partial, n);
      bench_check_errno (g_rename (partial, path) == 0, path);
    }
  return path;
}

static char
line_letter (gsize line, gsize column)
{
  return (char) ('a' + (line + column) % 26);
}

static void
make_lines (const char *path, gsize n)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *text = g_malloc_n (n, LINE_SIZE);
  char *cursor = text;

  for (gsize line = 0; line < n; line++)
    {
      for (gsize column = 0; column < LINE_SIZE - 1; column++)
        *cursor++ = line_letter (line, column);
      *cursor++ = '\n';
    }
  g_file_set_contents_full (path, text, cursor - text, G_FILE_SET_CONTENTS_NONE, 0666, &error);
  bench_check (error);
}

static char *
lines_fixture (gsize n)
{
  return ensure_fixture ("lines", n, make_lines);
}

static guint64
lines_expected (gsize n)
{
  guint64 sum = 0;

  for (gsize line = 0; line < n; line++)
    sum += LINE_SIZE - 1 + (guchar) line_letter (line, 0);
  return sum;
}

guint64
bench_entry_checksum (const char *name, gboolean is_directory)
{
  return strlen (name) + (is_directory ? DIRECTORY_WEIGHT : 0);
}

static char *
entry_name (gsize i)
{
  return g_strdup_printf ("entry-%" G_GSIZE_FORMAT, i);
}

static gboolean
entry_is_directory (gsize i)
{
  return i % ENTRIES_PER_FOLDER == 0;
}

static void
make_walk (const char *path, gsize n)
{
  g_autofree char *folder = NULL;

  for (gsize i = 0; i < n; i++)
    {
      g_autofree char *name = entry_name (i);

      if (entry_is_directory (i))
        {
          g_free (folder);
          folder = g_build_filename (path, name, NULL);
          bench_check_errno (g_mkdir_with_parents (folder, 0777) == 0, folder);
        }
      else
        {
          g_autofree char *file = g_build_filename (folder, name, NULL);
          int fd = g_creat (file, 0666);

          bench_check_errno (fd >= 0, file);
          close (fd);
        }
    }
}

static char *
walk_fixture (gsize n)
{
  return ensure_fixture ("walk", n, make_walk);
}

/* Hard links are quicker to make than files, and take no room. */
static void
make_flat_folder (const char *path, gsize n)
{
  g_autofree char *target = NULL;

  bench_check_errno (g_mkdir_with_parents (path, 0777) == 0, path);
  for (gsize i = 0; i < n; i++)
    {
      g_autofree char *file = g_strdup_printf ("%s/file-%" G_GSIZE_FORMAT, path, i);

      if (i % LINKS_PER_FILE != 0)
        bench_check_errno (link (target, file) == 0 || errno == EEXIST, file);
      else
        {
          bench_check_errno (g_file_set_contents (file, "", 0, NULL), file);
          g_free (target);
          target = g_steal_pointer (&file);
        }
    }
}

char *
bench_flat_folder (gsize n)
{
  return ensure_fixture ("flat", n, make_flat_folder);
}

static guint64
walk_expected (gsize n)
{
  guint64 sum = 0;

  for (gsize i = 0; i < n; i++)
    {
      g_autofree char *name = entry_name (i);

      sum += bench_entry_checksum (name, entry_is_directory (i));
    }
  return sum;
}

const BenchWorkload bench_lines = { "lines", 100 * 1000 * 1000 / LINE_SIZE, lines_expected,
                                    lines_fixture };
const BenchWorkload bench_walk = { "walk", 100000, walk_expected, walk_fixture };
