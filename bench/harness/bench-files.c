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
  WORD_LENGTH = 5,
  WORDS_PER_LINE = 10,
  N_FOREIGN_LINES = 10000,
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
write_records (const char *path, gsize n, char delimiter)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *text = g_malloc_n (n, LINE_SIZE);
  char *cursor = text;

  for (gsize line = 0; line < n; line++)
    {
      for (gsize column = 0; column < LINE_SIZE - 1; column++)
        *cursor++ = line_letter (line, column);
      *cursor++ = delimiter;
    }
  g_file_set_contents_full (path, text, cursor - text, G_FILE_SET_CONTENTS_NONE, 0666, &error);
  bench_check (error);
}

static void
make_lines (const char *path, gsize n)
{
  write_records (path, n, '\n');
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

static void
make_records (const char *path, gsize n)
{
  write_records (path, n, '\0');
}

static char *
records_fixture (gsize n)
{
  return ensure_fixture ("records", n, make_records);
}

static void
make_words (const char *path, gsize n)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  for (gsize word = 0; word < n; word++)
    {
      for (gsize column = 0; column < WORD_LENGTH; column++)
        g_string_append_c (text, line_letter (word, column));
      g_string_append_c (text, word % WORDS_PER_LINE == WORDS_PER_LINE - 1 ? '\n' : ' ');
    }
  g_file_set_contents_full (path, text->str, -1, G_FILE_SET_CONTENTS_NONE, 0666, &error);
  bench_check (error);
}

static char *
words_fixture (gsize n)
{
  return ensure_fixture ("words", n, make_words);
}

static guint64
words_expected (gsize n)
{
  return (guint64) n * WORD_LENGTH;
}

/* Each line has 14 Cyrillic letters, 9 CJK ones and 4 spaces, in an order that changes. */
static void
append_foreign_line (GString *text, gsize line)
{
  for (gsize i = 0; i < 27; i++)
    {
      gsize place = (i * 4 + line) % 27;

      g_string_append_unichar (text, place < 14   ? 0x430 + (line + i) % 32
                                     : place < 23 ? 0x4e00 + (line * 7 + i) % 20000
                                                  : ' ');
    }
  g_string_append_c (text, '\n');
}

static void
make_foreign_lines (const char *path, gsize n)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  for (gsize line = 0; line < n; line++)
    append_foreign_line (text, line % N_FOREIGN_LINES);
  g_file_set_contents_full (path, text->str, -1, G_FILE_SET_CONTENTS_NONE, 0666, &error);
  bench_check (error);
}

static char *
foreign_lines_fixture (gsize n)
{
  return ensure_fixture ("foreign-lines", n, make_foreign_lines);
}

static guint64
foreign_lines_expected (gsize n)
{
  g_autoptr (GString) text = g_string_new (NULL);
  guint64 sum = 0;

  for (gsize line = 0; line < MIN (n, N_FOREIGN_LINES); line++)
    {
      append_foreign_line (g_string_truncate (text, 0), line);
      sum +=
        bench_line_checksum (text->str, text->len - 1) * ((n - line - 1) / N_FOREIGN_LINES + 1);
    }
  return sum;
}

char *
bench_small_file_path (const char *folder, gsize i)
{
  return g_strdup_printf ("%s/%" G_GSIZE_FORMAT, folder, i);
}

static gsize
count_small_file_lines (gsize i)
{
  return (1 + i * 7 % 20) * 1024 / LINE_SIZE;
}

static void
make_small_files (const char *path, gsize n)
{
  bench_check_errno (g_mkdir_with_parents (path, 0777) == 0, path);
  for (gsize i = 0; i < n; i++)
    {
      g_autofree char *file = bench_small_file_path (path, i);

      make_lines (file, count_small_file_lines (i));
    }
}

static char *
small_files_fixture (gsize n)
{
  return ensure_fixture ("small-files", n, make_small_files);
}

static guint64
small_files_expected (gsize n)
{
  guint64 sum = 0;

  for (gsize i = 0; i < n; i++)
    sum += lines_expected (count_small_file_lines (i));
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
const BenchWorkload bench_records = { "records", 100 * 1000 * 1000 / LINE_SIZE, lines_expected,
                                      records_fixture };
const BenchWorkload bench_foreign_lines = { "foreign-lines", 100 * 1000 * 1000 / LINE_SIZE,
                                            foreign_lines_expected, foreign_lines_fixture };
const BenchWorkload bench_words = { "words", 2000000, words_expected, words_fixture };
const BenchWorkload bench_small_files = { "small-files", 5000, small_files_expected,
                                          small_files_fixture };
const BenchWorkload bench_walk = { "walk", 100000, walk_expected, walk_fixture };
