/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <errno.h>
#include <gcogen/base/gcogen-element-type.h>
#include <gcogen/sources/walk/gcogen-entry-private.h>
#include <glib/gi18n-lib.h>
#include <string.h>

/**
 * SECTION:gcogen-entry
 * @title: GcogenEntry
 * @short_description: A file that a walk or a watch has found
 *
 * The element type of gcogen_walk_tree() and gcogen_watch(). C reads its fields; other languages use
 * these functions, on any thread. As text, such as in a #GcogenItem, an entry is its relative path.
 */

void
gcogen_entry_init_root (GcogenEntry *self, GFile *root)
{
  gboolean is_native = g_file_is_native (root);
  g_autofree char *path = is_native ? g_file_get_path (root) : g_file_get_uri (root);
  g_autofree char *name = g_file_get_basename (root);
  gsize length = strlen (path);
  GString *block = g_string_append (g_string_new_len (path, (gssize) length + 1), name ? name : "");
  char *start = g_string_free (block, FALSE);

  *self = (GcogenEntry) { start, start + length, start + length + 1, G_FILE_TYPE_DIRECTORY };
  self->file = is_native ? NULL : g_object_ref (root);
}

void
gcogen_entry_init (GcogenEntry *self, const GcogenEntry *parent, const char *name)
{
  GFile *file = parent->file != NULL ? g_file_get_child (parent->file, name) : NULL;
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

  *self = (GcogenEntry) { .path = path, .name = end, .depth = parent->depth + 1, .file = file };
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
    g_value_take_string (
      text, g_filename_display_name (self->depth > 0 ? self->relative_path : self->name));
}

GCOGEN_DEFINE_STRUCT_TYPE_WITH_CODE (GcogenEntry, gcogen_entry, copy_entry, gcogen_entry_clear,
                                     g_value_register_transform_func (g_define_type_id,
                                                                      G_TYPE_STRING, show_entry))

void
gcogen_entry_set_error (const GcogenEntry *self, GIOErrorEnum code, const char *reason,
                        GError **error)
{
  g_autofree char *name = g_filename_display_name (self->path);

  g_set_error (error, G_IO_ERROR, code, "%s: %s", name, reason);
}

void
gcogen_entry_set_errno (const GcogenEntry *self, int code, GError **error)
{
  gcogen_entry_set_error (self, g_io_error_from_errno (code), g_strerror (code), error);
}

void
gcogen_entry_set_loop_error (const GcogenEntry *self, GError **error)
{
  gcogen_entry_set_error (self, G_IO_ERROR_WOULD_RECURSE,
                          _("The folder lies inside itself"), error);
}

void
gcogen_entry_set_info (GcogenEntry *self, GFileInfo *info, gboolean keeps_info)
{
  if (self->file_type == G_FILE_TYPE_UNKNOWN)
    self->file_type = g_file_info_get_attribute_uint32 (info, G_FILE_ATTRIBUTE_STANDARD_TYPE);

  /* GIO does not fail on a native file that it may not examine: it gives a name, and no type. */
  if (self->file == NULL && !g_file_info_has_attribute (info, G_FILE_ATTRIBUTE_STANDARD_TYPE))
    gcogen_entry_set_errno (self, EACCES, self->error == NULL ? &self->error : NULL);
  else if (keeps_info)
    self->info = g_object_ref (info);
}

/**
 * gcogen_entry_get_path:
 * @self: an entry
 *
 * Gets where the file is.
 *
 * Returns: (type filename): the absolute path; or the URI, if the file is not native
 *
 * Since: 1.0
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
 * Returns: (type filename): the path from the root of the walk, which is empty for the root
 *
 * Since: 1.0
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
 *
 * Since: 1.0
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
 *
 * Since: 1.0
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
 * Returns: 0 for the root, 1 for its children, and so on
 *
 * Since: 1.0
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
 *
 * Since: 1.0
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
 *
 * Since: 1.0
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
 *
 * Since: 1.0
 */
GFile *
gcogen_entry_dup_file (const GcogenEntry *self)
{
  return self->file != NULL ? g_object_ref (self->file) : g_file_new_for_path (self->path);
}

/**
 * gcogen_entry_get_change:
 * @self: an entry
 *
 * Gets what a watch has seen happen to the file.
 *
 * Returns: the change; %GCOGEN_CHANGE_NONE in a walk, and in the listing that a watch begins with
 *
 * Since: 1.1
 */
GcogenChange
gcogen_entry_get_change (const GcogenEntry *self)
{
  return self->change;
}

static gboolean
have_equal_attribute (GFileInfo *a, GFileInfo *b, const char *attribute)
{
  GFileAttributeType type = g_file_info_get_attribute_type (a, attribute);
  g_autofree char *text_a = NULL;
  g_autofree char *text_b = NULL;

  if (type != g_file_info_get_attribute_type (b, attribute))
    return FALSE;
  if (type == G_FILE_ATTRIBUTE_TYPE_OBJECT)
    {
      GObject *one = g_file_info_get_attribute_object (a, attribute);
      GObject *other = g_file_info_get_attribute_object (b, attribute);

      return G_IS_ICON (one) && G_IS_ICON (other) ? g_icon_equal (G_ICON (one), G_ICON (other))
                                                  : one == other;
    }

  text_a = g_file_info_get_attribute_as_string (a, attribute);
  text_b = g_file_info_get_attribute_as_string (b, attribute);
  return g_strcmp0 (text_a, text_b) == 0;
}

static gboolean
are_equal_infos (GFileInfo *a, GFileInfo *b)
{
  g_auto (GStrv) attributes_a = NULL;
  g_auto (GStrv) attributes_b = NULL;

  if (a == b || a == NULL || b == NULL)
    return a == b;

  attributes_a = g_file_info_list_attributes (a, NULL);
  attributes_b = g_file_info_list_attributes (b, NULL);
  for (gsize i = 0; attributes_a[i] != NULL; i++)
    if (!have_equal_attribute (a, b, attributes_a[i]))
      return FALSE;
  return g_strv_length (attributes_a) == g_strv_length (attributes_b);
}

static gboolean
are_equal_errors (const GError *a, const GError *b)
{
  return a == NULL || b == NULL ? a == b : g_error_matches (a, b->domain, b->code);
}

/**
 * gcogen_entry_equal:
 * @self: an entry
 * @other: another
 *
 * Compares two entries by their paths, types and errors, and by the values of their attributes. How
 * they came about, which gcogen_entry_get_change() tells, does not count.
 *
 * Returns: whether they say the same of the same file
 *
 * Since: 1.1
 */
gboolean
gcogen_entry_equal (const GcogenEntry *self, const GcogenEntry *other)
{
  g_return_val_if_fail (self != NULL && other != NULL, FALSE);

  return self->file_type == other->file_type && g_strcmp0 (self->path, other->path) == 0
         && g_strcmp0 (self->relative_path, other->relative_path) == 0
         && are_equal_errors (self->error, other->error)
         && are_equal_infos (self->info, other->info);
}
