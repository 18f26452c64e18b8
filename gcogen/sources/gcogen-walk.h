/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-generator.h>
#include <gcogen/sources/gcogen-entry.h>

G_BEGIN_DECLS

/**
 * GcogenWalkFlags:
 * @GCOGEN_WALK_NONE: none of these
 * @GCOGEN_WALK_FOLLOW_SYMLINKS: treat a link as what it leads to. A folder that turns up inside itself
 *   is not entered again, and its entry has the error %G_IO_ERROR_WOULD_RECURSE. A remote file system
 *   needs %G_FILE_ATTRIBUTE_ID_FILE for this; without it, its links stay links.
 *
 * How to walk a tree.
 */
typedef enum /*< flags >*/
{
  GCOGEN_WALK_NONE = 0,
  GCOGEN_WALK_FOLLOW_SYMLINKS = 1 << 0,
} GcogenWalkFlags;

/**
 * GcogenPruneFunc:
 * @folder: a folder that has not been opened yet
 * @user_data: the data that came with the function
 *
 * Decides whether a walk stays out of a folder. It runs inside a pull, on the consumer's thread, some
 * time before that folder's entry is given.
 *
 * Returns: %TRUE to give the folder's entry, but nothing below it
 */
typedef gboolean (*GcogenPruneFunc) (const GcogenEntry *folder, gpointer user_data);

GCOGEN_API
GcogenGenerator *gcogen_walk_tree (GFile *root);

GCOGEN_API
GcogenGenerator *gcogen_walk_tree_full (GFile *root, GcogenWalkFlags flags, int max_depth,
                                        const char *attributes, GcogenPruneFunc prune,
                                        gpointer user_data, GDestroyNotify destroy);

G_END_DECLS
