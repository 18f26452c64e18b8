/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <gcogen/sources/walk/gcogen-tree-private.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLDER_FLAGS (O_RDONLY | O_DIRECTORY | O_CLOEXEC)

#ifndef AT_NO_AUTOMOUNT
#define AT_NO_AUTOMOUNT 0
#endif

void
gcogen_tree_init (GcogenTree *self, GFile *root, GcogenWalkFlags flags, int max_depth,
                  const char *attributes)
{
  *self = (GcogenTree) {
    .flags = flags,
    .max_depth = max_depth < 0 ? G_MAXUINT : (guint) max_depth,
    .is_native = g_file_is_native (root),
    .cancellable = g_cancellable_new (),
    .nearby_fd = -1,
  };
  g_mutex_init (&self->lock);
  if (attributes != NULL)
    self->attributes = g_strconcat (GCOGEN_ENTRY_ATTRIBUTES ",", attributes, NULL);
}

void
gcogen_tree_clear (GcogenTree *self)
{
  if (self->nearby_fd >= 0)
    close (self->nearby_fd);
  g_free (self->nearby_path);
  g_free (self->remote_file_system);
  g_free (self->attributes);
  g_object_unref (self->cancellable);
  g_mutex_clear (&self->lock);
}

static GcogenFileId
identify (int fd)
{
  struct stat status;

  return fstat (fd, &status) == 0 ? (GcogenFileId) { status.st_dev, status.st_ino }
                                  : (GcogenFileId) { 0 };
}

static gboolean
is_same_file (GcogenFileId a, GcogenFileId b)
{
  return a.device == b.device && a.inode == b.inode;
}

static void
close_keeping_errno (int fd)
{
  int code = errno;

  close (fd);
  errno = code;
}

/* Goes one name at a time, so that @route may be longer than PATH_MAX. If it leads to another folder
 * than @folder, something on the way has been moved or replaced. */
static int
follow_route (int start, const char *route, const GcogenFolder *folder)
{
  g_auto (GStrv) names = g_strsplit (route, "/", -1);
  int fd = fcntl (start, F_DUPFD_CLOEXEC, 0);

  for (gsize i = 0; names[i] != NULL && fd >= 0; i++)
    if (*names[i] != '\0')
      {
        int above = fd;

        fd = openat (above, names[i], FOLDER_FLAGS);
        close_keeping_errno (above);
      }

  if (fd < 0 || is_same_file (identify (fd), folder->id))
    return fd;
  close (fd);
  errno = ENOENT;
  return -1;
}

/* Both paths end in a slash. */
static char *
find_route (const char *from, const char *to)
{
  GString *route = g_string_new (NULL);
  gsize common = 0;

  for (gsize i = 0; from[i] == to[i] && from[i] != '\0'; i++)
    if (from[i] == '/')
      common = i + 1;
  for (gsize i = common; from[i] != '\0'; i++)
    if (from[i] == '/')
      g_string_append (route, "../");
  return g_string_free (g_string_append (route, to + common), FALSE);
}

/* Makes @folder the nearby one. Returns 0 or an errno. The way from the last one is short, but out of
 * a link it leads elsewhere. */
static int
reopen (GcogenTree *self, const GcogenFolder *folder)
{
  g_autofree char *path = g_strconcat (folder->entry->relative_path, "/", NULL);
  g_autofree char *route = self->nearby_fd >= 0 ? find_route (self->nearby_path, path) : NULL;
  int fd;

  if (route != NULL && *route == '\0')
    return 0;

  fd = route != NULL ? follow_route (self->nearby_fd, route, folder) : -1;
  if (fd < 0)
    fd = follow_route (self->root->fd, path, folder);
  if (fd < 0)
    return errno;

  if (self->nearby_fd >= 0)
    close (self->nearby_fd);
  g_free (self->nearby_path);
  self->nearby_fd = fd;
  self->nearby_path = g_steal_pointer (&path);
  return 0;
}

/* Returns 0 or an errno, which is EXDEV for another file system. That is never opened, since it may
 * be mounted on demand, or not answer. */
static int
open_child (const GcogenTree *self, int parent, const char *name, int *fd)
{
  gboolean follows = gcogen_tree_follows_links (self);
  struct stat status;

  if (gcogen_tree_keeps_to_file_system (self)
      && fstatat (parent, name, &status, AT_NO_AUTOMOUNT | (follows ? 0 : AT_SYMLINK_NOFOLLOW)) == 0
      && status.st_dev != self->root->id.device)
    return EXDEV;

  *fd = openat (parent, name, FOLDER_FLAGS | (follows ? 0 : O_NOFOLLOW));
  return *fd >= 0 ? 0 : errno;
}

static int
open_descriptor (GcogenTree *self, const GcogenFolder *folder, int *fd)
{
  int code;

  if (folder == self->root)
    {
      *fd = open (folder->entry->path, FOLDER_FLAGS);
      return *fd >= 0 ? 0 : errno;
    }
  if (folder->parent->dir != NULL)
    return open_child (self, folder->parent->fd, folder->entry->name, fd);

  g_mutex_lock (&self->lock);
  code = reopen (self, folder->parent);
  if (code == 0)
    code = open_child (self, self->nearby_fd, folder->entry->name, fd);
  g_mutex_unlock (&self->lock);
  return code;
}

static gboolean
lies_inside_itself (const GcogenFolder *folder)
{
  for (const GcogenFolder *above = folder->parent; above->entry != NULL; above = above->parent)
    if (is_same_file (above->id, folder->id))
      return TRUE;
  return FALSE;
}

gboolean
gcogen_tree_open_folder (GcogenTree *self, GcogenFolder *folder, GError **error)
{
  int code = open_descriptor (self, folder, &folder->fd);

  if (code == 0 && (folder->dir = fdopendir (folder->fd)) == NULL)
    {
      code = errno;
      close (folder->fd);
    }
  if (code != 0 && code != EXDEV)
    gcogen_entry_set_errno (folder->entry, code, error);
  if (code != 0)
    return FALSE;

  if (gcogen_tree_follows_links (self)
      || (folder == self->root && gcogen_tree_keeps_to_file_system (self)))
    folder->id = identify (folder->fd);
  if (gcogen_tree_follows_links (self) && lies_inside_itself (folder))
    {
      gcogen_entry_set_loop_error (folder->entry, error);
      g_clear_pointer (&folder->dir, closedir);
    }
  return folder->dir != NULL;
}

void
gcogen_tree_close_early (GcogenFolder *folder)
{
  folder->id = identify (folder->fd);
  g_clear_pointer (&folder->dir, closedir);
}
