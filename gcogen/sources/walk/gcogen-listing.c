/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <gcogen/sources/walk/gcogen-listing-private.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

/* A folder of up to this many names is listed in one go, so that what the consumer does to its files
 * cannot make one of them come twice. */
#define MAX_NAMES_AT_ONCE 10000

#define MAX_PAGE_LENGTH 512
#define MAX_PAGE_LENGTH_WITH_INFO 64
#define MAX_PAGE_PATHS ((gsize) 64 * 1024)

/* About the memory that a GFileInfo takes, or a GFile with its URI. */
#define OBJECT_SIZE ((gsize) 512)

/* The names of a page, before it is known how much room it needs. */
typedef struct
{
  guint length;
  gsize text_size;
  guint8 types[MAX_PAGE_LENGTH];
  guint16 sizes[MAX_PAGE_LENGTH];
  char text[MAX_PAGE_LENGTH * 32 + PATH_MAX];
} Names;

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
find_type (const GcogenTree *tree, GcogenEntry *entry, int folder, unsigned char type)
{
  struct stat status;

  if (type != DT_UNKNOWN)
    entry->file_type = get_file_type (DTTOIF (type));
  else if (fstatat (folder, entry->name, &status, AT_SYMLINK_NOFOLLOW) == 0)
    entry->file_type = get_file_type (status.st_mode);
  else
    gcogen_entry_set_errno (entry, errno, &entry->error);

  /* A link that leads nowhere is just a link. */
  if (entry->file_type == G_FILE_TYPE_SYMBOLIC_LINK && gcogen_tree_follows_links (tree))
    {
      if (fstatat (folder, entry->name, &status, 0) == 0)
        entry->file_type = get_file_type (status.st_mode);
      else if (errno != ENOENT && errno != ENOTDIR)
        gcogen_entry_set_errno (entry, errno, &entry->error);
    }
}

static gboolean
is_dot_or_dot_dot (const char *name)
{
  return name[0] == '.' && (name[1] == '\0' || (name[1] == '.' && name[2] == '\0'));
}

/* Returns whether there may be more. */
static gboolean
read_names (const GcogenFolder *folder, guint max_length, Names *names, GError **error)
{
  names->length = 0;
  names->text_size = 0;

  while (names->length < max_length && names->text_size + PATH_MAX <= sizeof names->text)
    {
      const struct dirent *found;
      gsize size;

      errno = 0;
      found = readdir (folder->dir);
      if (found == NULL && errno != 0)
        gcogen_entry_set_errno (folder->entry, errno, error);
      if (found == NULL)
        return FALSE;
      if (is_dot_or_dot_dot (found->d_name))
        continue;

      size = strlen (found->d_name) + 1;
      memcpy (names->text + names->text_size, found->d_name, size);
      names->text_size += size;
      names->sizes[names->length] = size;
      names->types[names->length++] = found->d_type;
    }
  return TRUE;
}

/* The entries and their paths lie in one block. Returns whether there may be more. */
static gboolean
fill_native_page (const GcogenTree *tree, GcogenPage *page, GError **error)
{
  const GcogenEntry *parent = page->folder->entry;
  gsize length = strlen (parent->path);
  gsize name_offset = length + (parent->path[length - 1] != '/');
  gsize relative_offset =
    parent->depth == 0 ? name_offset : (gsize) (parent->relative_path - parent->path);
  gsize max_length = tree->attributes != NULL ? MAX_PAGE_LENGTH_WITH_INFO : MAX_PAGE_LENGTH;
  Names names;
  gboolean has_more =
    read_names (page->folder, MIN (max_length, MAX_PAGE_PATHS / name_offset + 1), &names, error);
  gsize size = names.length * (sizeof (GcogenEntry) + name_offset) + names.text_size;
  const char *name = names.text;
  char *path;

  if (names.length == 0)
    return FALSE;

  page->size += size + (tree->attributes != NULL ? names.length * OBJECT_SIZE : 0);
  page->n_entries = names.length;
  page->entries = g_malloc (size);
  path = page->paths = (char *) (page->entries + names.length);
  for (guint i = 0; i < names.length; i++)
    {
      memcpy (path, parent->path, length);
      path[name_offset - 1] = '/';
      memcpy (path + name_offset, name, names.sizes[i]);
      page->entries[i] = (GcogenEntry) { path, path + relative_offset, path + name_offset,
                                         .depth = parent->depth + 1 };
      find_type (tree, &page->entries[i], page->folder->fd, names.types[i]);
      path += name_offset + names.sizes[i];
      name += names.sizes[i];
    }
  gcogen_page_find_subfolders (page, tree->max_depth);
  return has_more;
}

static void
list_native (GcogenTree *tree, GcogenPage *first, gboolean may_stay_open)
{
  GcogenFolder *folder = first->folder;
  gboolean is_new = folder->dir == NULL;
  guint n_subfolders = 0;
  guint n_names = 0;

  if ((is_new && !gcogen_tree_open_folder (tree, folder, &first->error)) || tree->max_depth == 0)
    return;

  for (GcogenPage *page = first; page != NULL; page = page->next)
    {
      if (n_names >= MAX_NAMES_AT_ONCE
          || (page != first && g_cancellable_is_cancelled (tree->cancellable)))
        return;

      if (page != first)
        page->state = GCOGEN_PAGE_LISTING;
      if (fill_native_page (tree, page, &first->error))
        page->next = gcogen_page_new (folder);
      n_names += page->n_entries;
      n_subfolders += page->n_subfolders;
    }

  /* After the first time, other threads may be using the descriptor. */
  if (!is_new || folder == tree->root)
    return;
  if (n_subfolders == 0)
    g_clear_pointer (&folder->dir, closedir);
  else if (!may_stay_open)
    gcogen_tree_close_early (folder);
}

static char *
query_string (const GcogenTree *tree, GFile *file, const char *attribute)
{
  g_autoptr (GFileInfo) info =
    g_file_query_info (file, attribute, G_FILE_QUERY_INFO_NONE, tree->cancellable, NULL);

  return info != NULL ? g_strdup (g_file_info_get_attribute_string (info, attribute)) : NULL;
}

static gboolean
open_remote (GcogenTree *tree, GcogenFolder *folder, GError **error)
{
  GFile *file = folder->entry->file;

  if (gcogen_tree_keeps_to_file_system (tree))
    {
      g_autofree char *file_system = query_string (tree, file, G_FILE_ATTRIBUTE_ID_FILESYSTEM);

      if (folder == tree->root)
        tree->remote_file_system = g_steal_pointer (&file_system);
      else if (file_system != NULL && g_strcmp0 (file_system, tree->remote_file_system) != 0)
        return FALSE;
    }

  /* Where the file system cannot identify a folder, a loop could not be told. */
  if (gcogen_tree_follows_links (tree))
    folder->remote_id = query_string (tree, file, G_FILE_ATTRIBUTE_ID_FILE);
  for (const GcogenFolder *above = folder->parent; above != NULL; above = above->parent)
    if (folder->remote_id != NULL && g_strcmp0 (folder->remote_id, above->remote_id) == 0)
      {
        gcogen_entry_set_loop_error (folder->entry, error);
        return FALSE;
      }

  folder->children = g_file_enumerate_children (
    file, tree->attributes != NULL ? tree->attributes : GCOGEN_ENTRY_ATTRIBUTES,
    folder->remote_id != NULL ? G_FILE_QUERY_INFO_NONE : G_FILE_QUERY_INFO_NOFOLLOW_SYMLINKS,
    tree->cancellable, error);
  return folder->children != NULL;
}

/* A page has one entry, since the next may be long in coming. */
static void
list_remote (GcogenTree *tree, GcogenPage *page)
{
  GcogenFolder *folder = page->folder;
  g_autoptr (GFileInfo) info = NULL;

  if (folder->children == NULL && !open_remote (tree, folder, &page->error))
    return;

  if (tree->max_depth > 0)
    info = g_file_enumerator_next_file (folder->children, tree->cancellable, &page->error);
  if (info == NULL)
    {
      g_file_enumerator_close (folder->children, NULL, NULL);
      g_clear_object (&folder->children);
      return;
    }

  page->size += sizeof (GcogenEntry) + 2 * OBJECT_SIZE;
  page->n_entries = 1;
  page->entries = g_new (GcogenEntry, 1);
  gcogen_entry_init (page->entries, folder->entry, g_file_info_get_name (info));
  gcogen_entry_set_info (page->entries, info, tree->attributes != NULL);
  gcogen_page_find_subfolders (page, tree->max_depth);
  page->next = gcogen_page_new (folder);
}

void
gcogen_list_page (GcogenTree *tree, GcogenPage *page, gboolean may_stay_open)
{
  if (tree->is_native)
    list_native (tree, page, may_stay_open);
  else
    list_remote (tree, page);
}

void
gcogen_examine_page (GcogenTree *tree, GcogenPage *page)
{
  for (guint i = 0; i < page->n_entries && !g_cancellable_is_cancelled (tree->cancellable); i++)
    {
      GcogenEntry *entry = &page->entries[i];
      gboolean follows = gcogen_tree_follows_links (tree) || entry->depth == 0;
      g_autoptr (GFile) file = gcogen_entry_dup_file (entry);
      g_autoptr (GFileInfo) info =
        g_file_query_info (file, tree->attributes,
                           follows ? G_FILE_QUERY_INFO_NONE : G_FILE_QUERY_INFO_NOFOLLOW_SYMLINKS,
                           tree->cancellable, entry->error == NULL ? &entry->error : NULL);

      if (info != NULL)
        gcogen_entry_set_info (entry, info, TRUE);
    }
}
