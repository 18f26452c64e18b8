/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/sources/gcogen-walk.h>
#include <gcogen/sources/walk/gcogen-folder-private.h>

/* What all the threads of a walk need to know of its tree, and how they open a native folder in it.
 * Only a few folders stay open, however deep the tree is, and no path is too long. */
typedef struct
{
  GcogenWalkFlags flags;
  guint max_depth;
  char
    *attributes; /* the caller's with those that the walk needs, or NULL if the caller has none */
  gboolean is_native;
  GCancellable *cancellable;

  /* These are set as the root is opened. */
  GcogenFolder *root;
  char *remote_file_system;

  /* The closed folder that was last opened again. The next one is usually near it. */
  GMutex lock;
  int nearby_fd;
  char *nearby_path;
} GcogenTree;

void gcogen_tree_init (GcogenTree *self, GFile *root, GcogenWalkFlags flags, int max_depth,
                       const char *attributes);

/* This may block. */
void gcogen_tree_clear (GcogenTree *self);

/* Sets the folder's dir, and its id if the flags need it. Returns FALSE with no error for a folder on
 * another file system, which the walk is to stay out of. */
gboolean gcogen_tree_open_folder (GcogenTree *self, GcogenFolder *folder, GError **error);

/* Closes a folder whose subfolders have yet to be opened, and notes how to know it again. */
void gcogen_tree_close_early (GcogenFolder *folder);

static inline gboolean
gcogen_tree_follows_links (const GcogenTree *self)
{
  return (self->flags & GCOGEN_WALK_FOLLOW_SYMLINKS) != 0;
}

static inline gboolean
gcogen_tree_keeps_to_file_system (const GcogenTree *self)
{
  return (self->flags & GCOGEN_WALK_SAME_FILE_SYSTEM) != 0;
}
