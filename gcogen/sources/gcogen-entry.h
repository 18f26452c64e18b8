/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-version.h>
#include <gio/gio.h>

G_BEGIN_DECLS

#define GCOGEN_TYPE_ENTRY (gcogen_entry_get_type ())

/**
 * GcogenChange:
 * @GCOGEN_CHANGE_NONE: the file was there when the folder was listed
 * @GCOGEN_CHANGE_CREATED: it has been made, or moved here
 * @GCOGEN_CHANGE_CHANGED: its contents or attributes have changed, or another file has taken its name
 * @GCOGEN_CHANGE_DELETED: it has been deleted, or moved away; the entry has no attributes
 *
 * What gcogen_watch() has seen happen to a file.
 *
 * Since: 1.1
 */
typedef enum
{
  GCOGEN_CHANGE_NONE,
  GCOGEN_CHANGE_CREATED,
  GCOGEN_CHANGE_CHANGED,
  GCOGEN_CHANGE_DELETED,
} GcogenChange;

typedef struct _GcogenEntry GcogenEntry;

/**
 * GcogenEntry:
 * @path: (type filename): the absolute path; or the URI, if the file is not native
 * @relative_path: (type filename): the path from the root of the walk
 * @name: (type filename): the last part of the path
 * @file_type: what it is. A link that the walk has followed has the type of its target.
 * @depth: 0 for the root, and 1 for its children
 * @info: (nullable): the attributes that the walk was asked for
 * @error: (nullable): why this folder could not be read, or this file not examined
 * @change: what a watch has seen happen to it. Since: 1.1
 *
 * A file that a walk or a watch has found, as an inline element. Names are bytes, and need not be
 * UTF-8.
 *
 * Since: 1.0
 */
struct _GcogenEntry
{
  const char *path;
  const char *relative_path;
  const char *name;
  GFileType file_type;
  guint depth;
  GFileInfo *info;
  GError *error;
  GcogenChange change;

  /*< private >*/
  GFile *file;
};

GCOGEN_API
GType gcogen_entry_get_type (void) G_GNUC_CONST;

GCOGEN_API
const char *gcogen_entry_get_path (const GcogenEntry *self);

GCOGEN_API
const char *gcogen_entry_get_relative_path (const GcogenEntry *self);

GCOGEN_API
const char *gcogen_entry_get_name (const GcogenEntry *self);

GCOGEN_API
GFileType gcogen_entry_get_file_type (const GcogenEntry *self);

GCOGEN_API
guint gcogen_entry_get_depth (const GcogenEntry *self);

GCOGEN_API
GFileInfo *gcogen_entry_get_info (const GcogenEntry *self);

GCOGEN_API
const GError *gcogen_entry_get_error (const GcogenEntry *self);

GCOGEN_API
GFile *gcogen_entry_dup_file (const GcogenEntry *self);

GCOGEN_AVAILABLE_IN_1_1
GcogenChange gcogen_entry_get_change (const GcogenEntry *self);

GCOGEN_AVAILABLE_IN_1_1
gboolean gcogen_entry_equal (const GcogenEntry *self, const GcogenEntry *other);

G_END_DECLS
