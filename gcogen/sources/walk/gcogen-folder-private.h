/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <dirent.h>
#include <gcogen/sources/walk/gcogen-entry-private.h>

/* A folder that a walk is inside of. It is listed whole, so that it need not stay open. */

typedef struct
{
  gboolean follows_links;
  char *attributes;     /* the caller's, or NULL */
  char *all_attributes; /* with those that the walk needs, to ask GIO for */
} GcogenListOptions;

typedef struct _GcogenFolder GcogenFolder;

struct _GcogenFolder
{
  GcogenFolder *parent;
  GArray *entries; /* those before next have been moved out */
  guint next;
  guint8 *is_pruned; /* for each entry, once the consumer has been asked */

  gsize path_length;
  DIR *dir; /* to open what lies below, or NULL */
  char *id; /* tells a loop; NULL if there is no telling */
};

/* Lists @entry. What goes wrong is noted there, and leaves the folder with fewer entries, or none. */
GcogenFolder *gcogen_folder_open (GcogenFolder *parent, GcogenEntry *entry,
                                  const GcogenListOptions *options, GCancellable *cancellable);

/* Frees the folder, and returns its parent. */
GcogenFolder *gcogen_folder_leave (GcogenFolder *self);

void gcogen_list_options_init (GcogenListOptions *self, gboolean follows_links,
                               const char *attributes);
void gcogen_list_options_clear (GcogenListOptions *self);
