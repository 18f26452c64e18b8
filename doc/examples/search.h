/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/gcogen.h>
#include <gtk/gtk.h>

/* A line that has the text. Both strings are valid UTF-8. */
typedef struct
{
  char *place; /* PATH:LINE */
  char *line;
  guint start; /* of the text, in bytes */
  guint end;
} Match;

GType match_get_type (void);

/* Gives a Match for each line that has @text, in the text files below @folder. */
GcogenGenerator *search_matches (GFile *folder, const char *text);

GtkWidget *search_window_new (GFile *folder);
