/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Prints the lines under a folder that hold a text, as `grep -rnIF TEXT DIR` does. One generator walks
 * the tree, and a parallel map searches several files at a time. */

#include <gcogen/gcogen.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

/* A file with a NUL in this many first bytes is left out. A later NUL only ends its search. */
#define HEAD_SIZE 98304

typedef struct
{
  const char *text;
  gsize text_length;
  const char *folder;
  gboolean wants_utf8;
  gboolean had_trouble;
} Search;

static void
report (Search *search, const char *message)
{
  g_printerr ("grep: %s\n", message);
  g_atomic_int_set (&search->had_trouble, TRUE);
}

/* Links, pipes and devices are left out. What cannot be read does not end the search. */
static gboolean
is_searchable (gconstpointer element, gpointer search, GError **error)
{
  const GcogenEntry *entry = element;

  if (entry->error != NULL)
    report (search, entry->error->message);
  return entry->error == NULL && entry->file_type == G_FILE_TYPE_REGULAR;
}

/* A binary file need not have lines of any sane length. */
static gboolean
begins_as_binary (GFile *file)
{
  g_autoptr (GcogenGenerator) blocks = gcogen_read_blocks (file, HEAD_SIZE);
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  GBytes *head;

  gcogen_iter_init (&iter, blocks);
  return gcogen_iter_next_bytes (&iter, &head, NULL)
         && memchr (g_bytes_get_data (head, NULL), '\0', g_bytes_get_size (head)) != NULL;
}

static gboolean
matches (const Search *search, const GcogenView *line)
{
  return memmem (line->data, line->length, search->text, search->text_length) != NULL
         && (!search->wants_utf8 || g_utf8_validate_len (line->data, line->length, NULL));
}

/* Runs on a thread of the pool. Its result is all that is to be printed for one file. */
static gboolean
search_file (gconstpointer element, gpointer result, gpointer user_data, GError **unused)
{
  const GcogenEntry *entry = element;
  Search *search = user_data;
  g_autofree char *path = g_build_filename (search->folder, entry->relative_path, NULL);
  g_autoptr (GFile) file = gcogen_entry_dup_file (entry);
  g_autoptr (GcogenGenerator) lines = gcogen_read_byte_lines (file, 0);
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  g_autoptr (GError) error = NULL;
  GString *found = g_string_new (NULL);
  GcogenView line;

  gcogen_iter_init (&iter, lines);
  for (guint64 number = 1; gcogen_iter_next_view (&iter, &line, &error); number++)
    if (memchr (line.data, '\0', line.length) != NULL)
      {
        if (found->len > 0 && begins_as_binary (file))
          g_string_truncate (found, 0);
        break;
      }
    else if (matches (search, &line))
      {
        g_string_append_printf (found, "%s:%" G_GUINT64_FORMAT ":", path, number);
        g_string_append_len (found, line.data, (gssize) line.length);
        g_string_append_c (found, '\n');
      }

  if (error != NULL
      && !(g_error_matches (error, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE)
           && begins_as_binary (file)))
    report (search, error->message);
  *(char **) result = g_string_free (found, FALSE);
  return TRUE;
}

static GcogenGenerator *
search_folder (Search *search)
{
  g_autoptr (GFile) root = g_file_new_for_path (search->folder);
  g_autoptr (GcogenGenerator) entries = gcogen_walk_tree (root);
  g_autoptr (GcogenGenerator) files =
    gcogen_generator_filter_raw (entries, GCOGEN_TYPE_ENTRY, is_searchable, search, NULL);

  return gcogen_generator_parallel_map_raw (files, GCOGEN_TYPE_ENTRY, G_TYPE_STRING, NULL, 0, 0,
                                            search_file, search, NULL);
}

int
main (int argc, char **argv)
{
  g_autoptr (GcogenGenerator) results = NULL;
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  g_autoptr (GError) error = NULL;
  gboolean has_match = FALSE;
  const char *found;
  Search search;

  setlocale (LC_ALL, "");
  if (argc != 3 || strchr (argv[1], '\n') != NULL || *argv[2] == '\0')
    {
      g_printerr ("Usage: grep TEXT DIR, with one line of TEXT\n");
      return 2;
    }

  search = (Search) { argv[1], strlen (argv[1]), argv[2], g_get_charset (NULL), FALSE };
  results = search_folder (&search);
  gcogen_iter_init (&iter, results);
  while (gcogen_iter_next_string (&iter, &found, &error) && fputs (found, stdout) != EOF)
    has_match |= *found != '\0';
  gcogen_generator_close (results, NULL, NULL);

  if (error != NULL)
    report (&search, error->message);
  if (fflush (stdout) != 0 || ferror (stdout))
    report (&search, "Cannot write the output");
  if (search.had_trouble)
    return 2;
  return has_match ? 0 : 1;
}
