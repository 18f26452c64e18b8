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
 * @GCOGEN_WALK_CONTENTS_FIRST: give a folder after what it holds, as is needed to delete it or to add
 *   up its size. Since: 1.1
 * @GCOGEN_WALK_INCLUDE_ROOT: give the root too, with a depth of 0 and an empty relative path.
 *   Since: 1.1
 * @GCOGEN_WALK_SAME_FILE_SYSTEM: give the entry of a folder that lies on another file system than the
 *   root, but nothing below it. Since: 1.1
 *
 * How to walk a tree.
 *
 * Since: 1.0
 */
typedef enum /*< flags >*/
{
  GCOGEN_WALK_NONE = 0,
  GCOGEN_WALK_FOLLOW_SYMLINKS = 1 << 0,
  GCOGEN_WALK_CONTENTS_FIRST = 1 << 1,
  GCOGEN_WALK_INCLUDE_ROOT = 1 << 2,
  GCOGEN_WALK_SAME_FILE_SYSTEM = 1 << 3,
} GcogenWalkFlags;

/**
 * GcogenPruneFunc:
 * @folder: a folder that has not been opened yet
 * @user_data: the data that came with the function
 *
 * Decides whether a walk stays out of a folder. It runs inside a pull, on the consumer's thread, some
 * time before that folder's entry is given, and not in the order of the walk. It is not asked about
 * the root.
 *
 * Returns: %TRUE to give the folder's entry, but nothing below it
 *
 * Since: 1.0
 */
typedef gboolean (*GcogenPruneFunc) (const GcogenEntry *folder, gpointer user_data);

GCOGEN_API
GcogenGenerator *gcogen_walk_tree (GFile *root);

GCOGEN_API
GcogenGenerator *gcogen_walk_tree_full (GFile *root, GcogenWalkFlags flags, int max_depth,
                                        const char *attributes, GcogenPruneFunc prune,
                                        gpointer user_data, GDestroyNotify destroy);

G_END_DECLS
