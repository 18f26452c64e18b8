/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <gcogen/sources/walk/gcogen-folder-private.h>
#include <glib/gi18n-lib.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The root keeps a descriptor, and so do this many of the innermost folders. */
#define MAX_OPEN_LEVELS 8

#define FOLDER_FLAGS (O_RDONLY | O_DIRECTORY | O_CLOEXEC)

void
gcogen_list_options_init (GcogenListOptions *self, gboolean follows_links, const char *attributes)
{
  self->follows_links = follows_links;
  self->attributes = g_strdup (attributes);
  self->all_attributes = g_strjoin (",", G_FILE_ATTRIBUTE_STANDARD_NAME,
                                    G_FILE_ATTRIBUTE_STANDARD_TYPE, attributes, NULL);
}

void
gcogen_list_options_clear (GcogenListOptions *self)
{
  g_free (self->attributes);
  g_free (self->all_attributes);
}

static GFileQueryInfoFlags
get_query_flags (const GcogenListOptions *options)
{
  return options->follows_links ? G_FILE_QUERY_INFO_NONE : G_FILE_QUERY_INFO_NOFOLLOW_SYMLINKS;
}

static void
fail_with_errno (GcogenEntry *entry, int code)
{
  gcogen_entry_fail (entry, g_io_error_from_errno (code), g_strerror (code));
}

static GcogenEntry *
add_entry (GcogenFolder *self, const GcogenEntry *parent, const char *name, GFile *file)
{
  GcogenEntry entry;

  gcogen_entry_init (&entry, parent, name, file);
  g_array_append_val (self->entries, entry);
  return &g_array_index (self->entries, GcogenEntry, self->entries->len - 1);
}

static gboolean
check_for_loop (const GcogenFolder *self, GcogenEntry *entry)
{
  for (const GcogenFolder *above = self->parent; above != NULL; above = above->parent)
    if (self->id != NULL && g_strcmp0 (self->id, above->id) == 0)
      {
        gcogen_entry_fail (entry, G_IO_ERROR_WOULD_RECURSE, _("The folder lies inside itself"));
        return FALSE;
      }
  return TRUE;
}

/* Opens one part of @path at a time, so that it may be longer than PATH_MAX, and so that a link
 * which has taken a folder's place anywhere on the way is not followed by mistake. */
static int
open_below (int start, const char *path, int flags)
{
  g_auto (GStrv) names = g_strsplit (path + (*path == '/'), "/", -1);
  int fd = start;

  for (gsize i = 0; names[i] != NULL && fd >= 0; i++)
    {
      int above = fd;
      int code;

      fd = openat (above, names[i], flags);
      code = errno;
      if (above != start)
        close (above);
      errno = code;
    }
  return fd;
}

static int
open_native (const GcogenFolder *self, const GcogenEntry *entry, const GcogenListOptions *options)
{
  const GcogenFolder *above = self->parent;

  if (above == NULL)
    return open (entry->path, FOLDER_FLAGS);

  while (above->dir == NULL)
    above = above->parent;
  return open_below (dirfd (above->dir), entry->path + above->path_length,
                     FOLDER_FLAGS | (options->follows_links ? 0 : O_NOFOLLOW));
}

static GFileType
get_file_type (mode_t mode)
{
  if (S_ISREG (mode))
    return G_FILE_TYPE_REGULAR;
  if (S_ISDIR (mode))
    return G_FILE_TYPE_DIRECTORY;
  return S_ISLNK (mode) ? G_FILE_TYPE_SYMBOLIC_LINK : G_FILE_TYPE_SPECIAL;
}

static void
examine_native (GcogenEntry *entry, int folder, unsigned char type,
                const GcogenListOptions *options, GCancellable *cancellable)
{
  struct stat status = { .st_mode = DTTOIF (type) };

  if (type == DT_UNKNOWN && fstatat (folder, entry->name, &status, AT_SYMLINK_NOFOLLOW) != 0)
    {
      fail_with_errno (entry, errno);
      return;
    }
  entry->file_type = get_file_type (status.st_mode);

  /* A link that leads nowhere is just a link. */
  if (entry->file_type == G_FILE_TYPE_SYMBOLIC_LINK && options->follows_links)
    {
      if (fstatat (folder, entry->name, &status, 0) == 0)
        entry->file_type = get_file_type (status.st_mode);
      else if (errno != ENOENT && errno != ENOTDIR)
        fail_with_errno (entry, errno);
    }

  if (options->attributes != NULL)
    {
      g_autoptr (GFile) file = gcogen_entry_dup_file (entry);

      entry->info = g_file_query_info (file, options->all_attributes, get_query_flags (options),
                                       cancellable, entry->error == NULL ? &entry->error : NULL);
    }

  /* GIO does not fail on a file that it may not examine: it gives a name, and no type or size. */
  if (entry->info != NULL
      && !g_file_info_has_attribute (entry->info, G_FILE_ATTRIBUTE_STANDARD_TYPE))
    {
      g_clear_object (&entry->info);
      if (entry->error == NULL)
        fail_with_errno (entry, EACCES);
    }
}

static void
read_native (GcogenFolder *self, DIR *dir, GcogenEntry *entry, const GcogenListOptions *options,
             GCancellable *cancellable)
{
  while (!g_cancellable_is_cancelled (cancellable))
    {
      const struct dirent *found;

      errno = 0;
      found = readdir (dir);
      if (found == NULL)
        {
          if (errno != 0)
            fail_with_errno (entry, errno);
          return;
        }
      if (strcmp (found->d_name, ".") != 0 && strcmp (found->d_name, "..") != 0)
        examine_native (add_entry (self, entry, found->d_name, NULL), dirfd (dir), found->d_type,
                        options, cancellable);
    }
}

static char *
identify (int fd)
{
  struct stat status;

  if (fstat (fd, &status) != 0)
    return NULL;
  return g_strdup_printf ("%jx:%jx", (uintmax_t) status.st_dev, (uintmax_t) status.st_ino);
}

static void
close_distant_folder (GcogenFolder *folder)
{
  for (int i = 0; i < MAX_OPEN_LEVELS && folder->parent != NULL; i++)
    folder = folder->parent;
  if (folder->parent == NULL || folder->dir == NULL)
    return;

  if (folder->id == NULL)
    folder->id = identify (dirfd (folder->dir));
  g_clear_pointer (&folder->dir, closedir);
}

/* One step up is cheaper than the whole way from the root, but after a link or a move it leads
 * elsewhere. */
static void
reopen_parent (const GcogenFolder *self)
{
  int fd = openat (dirfd (self->dir), "..", FOLDER_FLAGS);
  g_autofree char *id = fd >= 0 ? identify (fd) : NULL;

  if (id != NULL && g_strcmp0 (id, self->parent->id) == 0)
    self->parent->dir = fdopendir (fd);
  if (self->parent->dir == NULL && fd >= 0)
    close (fd);
}

static void
list_native (GcogenFolder *self, GcogenEntry *entry, const GcogenListOptions *options,
             GCancellable *cancellable)
{
  int fd = open_native (self, entry, options);

  self->dir = fd >= 0 ? fdopendir (fd) : NULL;
  if (self->dir == NULL)
    {
      fail_with_errno (entry, errno);
      if (fd >= 0)
        close (fd);
      return;
    }

  close_distant_folder (self);
  if (options->follows_links)
    self->id = identify (fd);
  if (check_for_loop (self, entry))
    read_native (self, self->dir, entry, options, cancellable);
}

static char *
query_id (GFile *file, GCancellable *cancellable)
{
  g_autoptr (GFileInfo) info =
    g_file_query_info (file, G_FILE_ATTRIBUTE_ID_FILE, G_FILE_QUERY_INFO_NONE, cancellable, NULL);

  return info != NULL ? g_strdup (g_file_info_get_attribute_string (info, G_FILE_ATTRIBUTE_ID_FILE))
                      : NULL;
}

static void
list_with_gio (GcogenFolder *self, GcogenEntry *entry, const GcogenListOptions *options,
               GCancellable *cancellable)
{
  g_autoptr (GFileEnumerator) children = NULL;
  GcogenListOptions safe = *options;
  GFileInfo *info;

  /* Where the file system cannot identify a folder, a loop could not be told. */
  if (options->follows_links)
    self->id = query_id (entry->file, cancellable);
  safe.follows_links = self->id != NULL;
  if (!check_for_loop (self, entry))
    return;

  children = g_file_enumerate_children (entry->file, options->all_attributes,
                                        get_query_flags (&safe), cancellable, &entry->error);
  if (children == NULL)
    return;

  while ((info = g_file_enumerator_next_file (children, cancellable, &entry->error)) != NULL)
    {
      GcogenEntry *child = add_entry (self, entry, g_file_info_get_name (info),
                                      g_file_enumerator_get_child (children, info));

      child->file_type = g_file_info_get_attribute_uint32 (info, G_FILE_ATTRIBUTE_STANDARD_TYPE);
      if (options->attributes != NULL)
        child->info = info;
      else
        g_object_unref (info);
    }
  g_file_enumerator_close (children, NULL, NULL);
}

GcogenFolder *
gcogen_folder_open (GcogenFolder *parent, GcogenEntry *entry, const GcogenListOptions *options,
                    GCancellable *cancellable)
{
  GcogenFolder *self = g_new0 (GcogenFolder, 1);

  self->parent = parent;
  self->entries = g_array_new (FALSE, FALSE, sizeof (GcogenEntry));
  self->path_length = strlen (entry->path);
  (entry->file == NULL ? list_native : list_with_gio) (self, entry, options, cancellable);
  return self;
}

GcogenFolder *
gcogen_folder_leave (GcogenFolder *self)
{
  GcogenFolder *parent = self->parent;

  for (guint i = self->next; i < self->entries->len; i++)
    gcogen_entry_clear (&g_array_index (self->entries, GcogenEntry, i));
  g_array_unref (self->entries);
  if (self->dir != NULL && parent != NULL && parent->dir == NULL)
    reopen_parent (self);
  g_clear_pointer (&self->dir, closedir);
  g_free (self->is_pruned);
  g_free (self->id);
  g_free (self);
  return parent;
}
