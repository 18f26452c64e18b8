/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Two providers, each on a thread of its own. */

#include "search.h"

#include <string.h>

/* The bytes of a long line that are kept around the match. */
#define BEFORE 60
#define AFTER 240

typedef struct
{
  GFile *folder;
  GRegex *pattern;
  gboolean (*search_entry) (GcogenCoroutine *co, const GcogenEntry *entry, GRegex *pattern);
} Provider;

static void
copy_match (gpointer copy, gconstpointer element)
{
  const Match *match = element;

  *(Match *) copy =
    (Match) { g_strdup (match->path), match->number, g_strdup (match->text), match->rank };
}

static void
clear_match (gpointer element)
{
  g_free (((Match *) element)->path);
  g_free (((Match *) element)->text);
}

GCOGEN_DEFINE_STRUCT_TYPE (Match, match, copy_match, clear_match)

static char *
cut_around (const char *line, const char *found)
{
  const char *start = line + strspn (line, " \t");
  const char *end = found + strnlen (found, AFTER);
  gboolean is_cut = found - start > BEFORE;

  start = is_cut ? g_utf8_find_next_char (found - BEFORE, NULL) : MIN (start, found);
  if (*end != '\0')
    end = g_utf8_find_prev_char (found, end + 1);
  return g_strchomp (g_strdup_printf ("%s%.*s", is_cut ? "…" : "", (int) (end - start), start));
}

/* Yields @text if it has @pattern. Returns whether to go on. */
static gboolean
offer (GcogenCoroutine *co, const GcogenEntry *entry, guint number, const char *text,
       GRegex *pattern)
{
  g_autoptr (GMatchInfo) info = NULL;
  Match match = { .number = number, .rank = RANK_NAME };
  int start;
  int end;

  if (!g_regex_match (pattern, text, 0, &info))
    return TRUE;

  g_match_info_fetch_pos (info, 0, &start, &end);
  if (number > 0)
    match.rank = (start > 0 && g_ascii_isalnum (text[start - 1])) || g_ascii_isalnum (text[end])
                   ? RANK_ELSEWHERE
                   : RANK_WHOLE_WORD;
  match.path = g_filename_display_name (entry->relative_path);
  match.text = cut_around (text, text + start);
  return gcogen_yield_take (co, match_get_type (), &match);
}

static gboolean
search_name (GcogenCoroutine *co, const GcogenEntry *entry, GRegex *pattern)
{
  g_autofree char *name = g_filename_display_name (entry->name);

  return offer (co, entry, 0, name, pattern);
}

/* Leaves a file at its first NUL, as not being text, and passes over one that cannot be read. */
static gboolean
search_lines (GcogenCoroutine *co, const GcogenEntry *entry, GRegex *pattern)
{
  g_autoptr (GFile) file = gcogen_entry_dup_file (entry);
  g_autoptr (GcogenGenerator) lines = gcogen_read_byte_lines (file, 0);
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  GcogenView line;

  if (entry->file_type != G_FILE_TYPE_REGULAR)
    return TRUE;

  gcogen_iter_init (&iter, lines);
  for (guint number = 1;
       gcogen_iter_next_view (&iter, &line, NULL) && memchr (line.data, 0, line.length) == NULL;
       number++)
    {
      g_autofree char *text = g_utf8_make_valid (line.data, (gssize) line.length);

      if (!offer (co, entry, number, text + (g_str_has_prefix (text, "\uFEFF") ? 3 : 0), pattern))
        return FALSE;
    }
  return TRUE;
}

static gboolean
provide (GcogenCoroutine *co, gpointer data, GError **error)
{
  const Provider *provider = data;
  g_autoptr (GcogenGenerator) entries = gcogen_walk_tree (provider->folder);
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  const GcogenEntry *entry;

  gcogen_iter_init (&iter, entries);
  while ((entry = gcogen_iter_next (&iter, GcogenEntry, GCOGEN_TYPE_ENTRY, error)) != NULL)
    if (!provider->search_entry (co, entry, provider->pattern))
      break;
  return *error == NULL;
}

static void
free_provider (gpointer data)
{
  Provider *provider = data;

  g_object_unref (provider->folder);
  g_regex_unref (provider->pattern);
  g_free (provider);
}

static GcogenGenerator *
start (Provider provider)
{
  g_object_ref (provider.folder);
  g_regex_ref (provider.pattern);
  return gcogen_generator_new (
    match_get_type (), NULL,
    GCOGEN_THREAD (provide, g_memdup2 (&provider, sizeof provider), free_provider));
}

/* If one provider fails, the other still gives all that it finds. */
GcogenGenerator *
search_matches (GFile *folder, GRegex *pattern)
{
  g_autoptr (GcogenGenerator) names = start ((Provider) { folder, pattern, search_name });
  g_autoptr (GcogenGenerator) lines = start ((Provider) { folder, pattern, search_lines });

  return gcogen_merge (match_get_type (), (GcogenGenerator *[]) { names, lines }, 2,
                       GCOGEN_MERGE_DELAY_ERROR);
}
