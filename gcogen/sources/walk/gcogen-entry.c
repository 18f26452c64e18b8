/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-type.h>
#include <gcogen/sources/walk/gcogen-entry-private.h>
#include <string.h>

/**
 * SECTION:gcogen-entry
 * @title: GcogenEntry
 * @short_description: A file that a walk has found
 *
 * The element type of gcogen_walk_tree(). C reads its fields; other languages use these functions.
 * As text, such as in a #GcogenItem, an entry is its relative path.
 */

void
gcogen_entry_init_root (GcogenEntry *self, GFile *root)
{
  gboolean is_native = g_file_is_native (root);
  char *path = is_native ? g_file_get_path (root) : g_file_get_uri (root);
  const char *end = path + strlen (path);

  *self = (GcogenEntry){ path, end, end, G_FILE_TYPE_DIRECTORY };
  self->file = is_native ? NULL : g_object_ref (root);
}

void
gcogen_entry_init (GcogenEntry *self, const GcogenEntry *parent, const char *name, GFile *file)
{
  g_autofree char *uri = file != NULL ? g_file_get_uri (file) : NULL;
  const char *folder = file != NULL ? parent->relative_path : parent->path;
  gsize uri_size = uri != NULL ? strlen (uri) + 1 : 0;
  gsize folder_length = strlen (folder);
  gsize name_size = strlen (name) + 1;
  char *path = g_malloc (uri_size + folder_length + 1 + name_size);
  char *end = path + uri_size + folder_length;

  if (uri != NULL)
    memcpy (path, uri, uri_size);
  memcpy (path + uri_size, folder, folder_length + 1);
  if (folder_length > 0 && end[-1] != '/')
    *end++ = '/';
  memcpy (end, name, name_size);

  *self = (GcogenEntry){ .path = path, .name = end, .depth = parent->depth + 1, .file = file };
  self->relative_path =
    parent->depth == 0 ? end : path + uri_size + (parent->relative_path - folder);
}

static void
copy_entry (gpointer copy, gconstpointer entry)
{
  const GcogenEntry *from = entry;
  GcogenEntry *self = copy;

  *self = *from;
  if (from->path == NULL)
    return;

  self->path = g_memdup2 (from->path, from->name - from->path + strlen (from->name) + 1);
  self->relative_path = self->path + (from->relative_path - from->path);
  self->name = self->path + (from->name - from->path);
  if (from->info != NULL)
    g_object_ref (from->info);
  if (from->file != NULL)
    g_object_ref (from->file);
  if (from->error != NULL)
    self->error = g_error_copy (from->error);
}

void
gcogen_entry_clear (gpointer entry)
{
  GcogenEntry *self = entry;

  g_free ((char *) g_steal_pointer (&self->path));
  g_clear_object (&self->info);
  g_clear_object (&self->file);
  g_clear_error (&self->error);
}

static void
show_entry (const GValue *entry, GValue *text)
{
  const GcogenEntry *self = g_value_get_boxed (entry);

  if (self != NULL && self->path != NULL)
    g_value_take_string (text, g_filename_display_name (self->relative_path));
}

GCOGEN_DEFINE_STRUCT_TYPE_WITH_CODE (GcogenEntry, gcogen_entry, copy_entry, gcogen_entry_clear,
                                     g_value_register_transform_func (g_define_type_id,
                                                                      G_TYPE_STRING, show_entry))

void
gcogen_entry_fail (GcogenEntry *self, GIOErrorEnum code, const char *reason)
{
  g_autofree char *name = g_filename_display_name (self->path);

  if (self->error == NULL)
    self->error = g_error_new (G_IO_ERROR, code, "%s: %s", name, reason);
}

/**
 * gcogen_entry_get_path:
 * @self: an entry
 *
 * Gets where the file is.
 *
 * Returns: (type filename): the absolute path; or the URI, if the file is not native
 */
const char *
gcogen_entry_get_path (const GcogenEntry *self)
{
  return self->path;
}

/**
 * gcogen_entry_get_relative_path:
 * @self: an entry
 *
 * Gets where the file is in the tree.
 *
 * Returns: (type filename): the path from the root of the walk
 */
const char *
gcogen_entry_get_relative_path (const GcogenEntry *self)
{
  return self->relative_path;
}

/**
 * gcogen_entry_get_name:
 * @self: an entry
 *
 * Gets what the file is called.
 *
 * Returns: (type filename): the last part of its path
 */
const char *
gcogen_entry_get_name (const GcogenEntry *self)
{
  return self->name;
}

/**
 * gcogen_entry_get_file_type:
 * @self: an entry
 *
 * Gets what the file is.
 *
 * Returns: its type; that of its target, for a link that the walk has followed
 */
GFileType
gcogen_entry_get_file_type (const GcogenEntry *self)
{
  return self->file_type;
}

/**
 * gcogen_entry_get_depth:
 * @self: an entry
 *
 * Gets how deep the file lies.
 *
 * Returns: 1 for a child of the root, and so on
 */
guint
gcogen_entry_get_depth (const GcogenEntry *self)
{
  return self->depth;
}

/**
 * gcogen_entry_get_info:
 * @self: an entry
 *
 * Gets the attributes that the walk was asked for.
 *
 * Returns: (transfer none) (nullable): %NULL if there are none, or if they could not be read
 */
GFileInfo *
gcogen_entry_get_info (const GcogenEntry *self)
{
  return self->info;
}

/**
 * gcogen_entry_get_error:
 * @self: an entry
 *
 * Gets why this folder could not be read, or this file not examined.
 *
 * Returns: (transfer none) (nullable): %NULL if all is well
 */
const GError *
gcogen_entry_get_error (const GcogenEntry *self)
{
  return self->error;
}

/**
 * gcogen_entry_dup_file:
 * @self: an entry
 *
 * Makes a #GFile, to do something with the file.
 *
 * Returns: (transfer full): the file
 */
GFile *
gcogen_entry_dup_file (const GcogenEntry *self)
{
  return self->file != NULL ? g_object_ref (self->file) : g_file_new_for_path (self->path);
}
