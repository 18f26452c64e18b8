/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "search.h"

#include <string.h>

/* The bytes of a long line that are kept around the text. */
#define BEFORE 60
#define AFTER 240

typedef struct
{
  GFile *folder;
  char *text;
} Query;

static void
copy_match (gpointer copy, gconstpointer element)
{
  const Match *match = element;

  *(Match *) copy =
    (Match){ g_strdup (match->place), g_strdup (match->line), match->start, match->end };
}

static void
clear_match (gpointer element)
{
  g_free (((Match *) element)->place);
  g_free (((Match *) element)->line);
}

GCOGEN_DEFINE_STRUCT_TYPE (Match, match, copy_match, clear_match)

static Match
describe (const char *path, gsize number, GcogenView line, const char *found, const char *text)
{
  const char *start = line.data;
  const char *rest = found + strlen (text);
  g_autofree char *name = g_filename_display_name (path);
  g_autofree char *after = g_utf8_make_valid (rest, MIN (line.data + line.length - rest, AFTER));
  g_autofree char *before = NULL;
  const char *dots = "";
  Match match;

  if (found - start >= 3 && memcmp (start, "\uFEFF", 3) == 0)
    start += 3;
  while (start < found && g_ascii_isspace (*start))
    start++;
  if (found - start > BEFORE)
    {
      start = g_utf8_find_next_char (found - BEFORE, found + 1);
      dots = "…";
    }
  before = g_utf8_make_valid (start, found - start);

  match.place = g_strdup_printf ("%s:%zu", name, number);
  match.line = g_strconcat (dots, before, text, g_strchomp (after), NULL);
  match.start = strlen (dots) + strlen (before);
  match.end = match.start + strlen (text);
  return match;
}

/* Leaves a file at its first NUL, as not being text, and passes over one that cannot be read. */
static gboolean
search_file (GcogenCoroutine *co, const GcogenEntry *entry, const char *text)
{
  g_autoptr (GFile) file = gcogen_entry_dup_file (entry);
  g_autoptr (GcogenGenerator) lines = gcogen_read_byte_lines (file, 0);
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  GcogenView line;

  gcogen_iter_init (&iter, lines);
  for (gsize number = 1;
       gcogen_iter_next_view (&iter, &line, NULL) && memchr (line.data, 0, line.length) == NULL;
       number++)
    {
      const char *found = g_strstr_len (line.data, (gssize) line.length, text);
      Match match;

      if (found == NULL)
        continue;
      match = describe (entry->relative_path, number, line, found, text);
      if (!gcogen_yield_take (co, match_get_type (), &match))
        return FALSE;
    }
  return TRUE;
}

static gboolean
search_folder (GcogenCoroutine *co, gpointer data, GError **error)
{
  const Query *query = data;
  g_autoptr (GcogenGenerator) entries = gcogen_walk_tree (query->folder);
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  const GcogenEntry *entry;

  gcogen_iter_init (&iter, entries);
  while ((entry = gcogen_iter_next (&iter, GcogenEntry, GCOGEN_TYPE_ENTRY, error)) != NULL)
    if (entry->file_type == G_FILE_TYPE_REGULAR && !search_file (co, entry, query->text))
      break;
  return *error == NULL;
}

static void
free_query (gpointer data)
{
  Query *query = data;

  g_object_unref (query->folder);
  g_free (query->text);
  g_free (query);
}

GcogenGenerator *
search_matches (GFile *folder, const char *text)
{
  Query *query = g_new (Query, 1);

  *query = (Query){ g_object_ref (folder), g_strdup (text) };
  return gcogen_generator_new (match_get_type (), NULL,
                               GCOGEN_THREAD (search_folder, query, free_query));
}
