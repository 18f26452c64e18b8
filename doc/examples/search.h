/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/gcogen.h>
#include <gtk/gtk.h>

/* The best first. */
typedef enum
{
  RANK_NAME,
  RANK_WHOLE_WORD,
  RANK_ELSEWHERE,
} Rank;

/* A file's name or one of its lines. Both strings are valid UTF-8. */
typedef struct
{
  char *path;
  guint number; /* of the line, or 0 for the name */
  char *text;
  Rank rank;
} Match;

GType match_get_type (void);

/* Gives a Match for each name and each line of text below @folder that has @pattern, in any order. */
GcogenGenerator *search_matches (GFile *folder, GRegex *pattern);

GtkWidget *search_window_new (GFile *folder);
