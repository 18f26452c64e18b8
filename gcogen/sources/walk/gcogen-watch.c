/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/producer/gcogen-coroutine-generator.h>
#include <gcogen/producer/gcogen-yield.h>
#include <gcogen/sources/gcogen-watch.h>
#include <gcogen/sources/walk/gcogen-folder-monitor-private.h>
#include <string.h>

/**
 * SECTION:gcogen-watch
 * @title: Watching a folder
 * @short_description: The files in a folder, and then what happens to them
 *
 * A watch gives a #GcogenEntry for each file in a folder, and then one for each change. Whoever applies
 * them in order has the folder as it is; a #GcogenListModel does that by itself.
 */

/* The monitor starts before the listing, so there is no gap. An event only says where to look: what is
 * found there is compared with what the consumer has been told, so there is no double. */

#define VERSION_ATTRIBUTES                                                                         \
  "standard::size,unix::inode,unix::mode,"                                                         \
  "time::modified,time::modified-usec,time::changed,time::changed-usec"

/* What tells one state of a file from another. */
typedef struct
{
  guint64 size;
  guint64 inode;
  gint64 modified;
  gint64 changed;
  guint32 mode;
  GFileType type;
} Version;

/* A file that the consumer has been told of. */
typedef struct
{
  Version version;
  gboolean is_recent; /* so a write just after our look may have left the same times */
  guint listing;      /* the last one that it was in */
  char name[];
} KnownFile;

typedef struct
{
  GcogenEntry folder;
  GFileAttributeMatcher *wanted; /* NULL if the caller wants no attributes */
  char *attributes;              /* those, and the watch's own */
  GHashTable *known;
  guint listing;
} Watch;

static gint64
get_time (GFileInfo *info, const char *seconds, const char *microseconds)
{
  return (gint64) (g_file_info_get_attribute_uint64 (info, seconds) * G_USEC_PER_SEC
                   + g_file_info_get_attribute_uint32 (info, microseconds));
}

static Version
get_version (GFileInfo *info)
{
  return (Version) {
    g_file_info_get_attribute_uint64 (info, G_FILE_ATTRIBUTE_STANDARD_SIZE),
    g_file_info_get_attribute_uint64 (info, G_FILE_ATTRIBUTE_UNIX_INODE),
    get_time (info, G_FILE_ATTRIBUTE_TIME_MODIFIED, G_FILE_ATTRIBUTE_TIME_MODIFIED_USEC),
    get_time (info, G_FILE_ATTRIBUTE_TIME_CHANGED, G_FILE_ATTRIBUTE_TIME_CHANGED_USEC),
    g_file_info_get_attribute_uint32 (info, G_FILE_ATTRIBUTE_UNIX_MODE),
    g_file_info_get_attribute_uint32 (info, G_FILE_ATTRIBUTE_STANDARD_TYPE),
  };
}

/* A time with no fraction may come from a file system that counts in steps of two seconds. */
static gboolean
is_recent (const Version *version)
{
  GTimeSpan step = version->modified % G_USEC_PER_SEC == 0
                     ? 2 * G_TIME_SPAN_SECOND
                     : GCOGEN_SETTLE_TIME_MS * G_TIME_SPAN_MILLISECOND / 2;

  return version->modified > g_get_real_time () - step;
}

/* Notes how the file is now, and returns whether that is news. */
static gboolean
update (Watch *self, GcogenEntry *entry, const Version *version, gboolean is_written)
{
  KnownFile *known = g_hash_table_lookup (self->known, entry->name);
  gboolean is_news = known == NULL || (is_written && known->is_recent)
                     || memcmp (&known->version, version, sizeof *version) != 0;

  entry->change = known == NULL ? GCOGEN_CHANGE_CREATED : GCOGEN_CHANGE_CHANGED;
  if (known == NULL)
    {
      gsize size = strlen (entry->name) + 1;

      known = g_malloc (sizeof *known + size);
      memcpy (known->name, entry->name, size);
      g_hash_table_insert (self->known, known->name, known);
    }
  known->version = *version;
  known->is_recent = is_recent (version);
  known->listing = self->listing;
  return is_news;
}

static void
set_info (Watch *self, GcogenEntry *entry, GFileInfo *info)
{
  if (self->wanted != NULL)
    {
      g_file_info_set_attribute_mask (info, self->wanted);
      g_file_info_unset_attribute_mask (info);
    }
  gcogen_entry_set_info (entry, info, self->wanted != NULL);
}

/* The functions that yield return FALSE once the generator is closed. */

static gboolean
yield_deleted (GcogenCoroutine *co, Watch *self, const KnownFile *known)
{
  GcogenEntry entry;

  gcogen_entry_init (&entry, &self->folder, known->name);
  entry.file_type = known->version.type;
  entry.change = GCOGEN_CHANGE_DELETED;
  return gcogen_yield_take (co, GCOGEN_TYPE_ENTRY, &entry);
}

static gboolean
yield_listed (GcogenCoroutine *co, Watch *self, GFileInfo *info)
{
  Version version = get_version (info);
  GcogenEntry entry;

  gcogen_entry_init (&entry, &self->folder, g_file_info_get_name (info));
  if (!update (self, &entry, &version, self->listing > 1))
    {
      gcogen_entry_clear (&entry);
      return TRUE;
    }

  if (self->listing == 1 && entry.change == GCOGEN_CHANGE_CREATED)
    entry.change = GCOGEN_CHANGE_NONE;
  set_info (self, &entry, info);
  return gcogen_yield_take (co, GCOGEN_TYPE_ENTRY, &entry);
}

/* Returns FALSE for an error too. */
static gboolean
yield_listing (GcogenCoroutine *co, Watch *self, GError **error)
{
  GCancellable *cancellable = gcogen_coroutine_get_cancellable (co);
  g_autoptr (GFile) folder = gcogen_entry_dup_file (&self->folder);
  g_autoptr (GFileEnumerator) children = g_file_enumerate_children (
    folder, self->attributes, G_FILE_QUERY_INFO_NOFOLLOW_SYMLINKS, cancellable, error);
  GFileInfo *info;

  while (children != NULL && g_file_enumerator_iterate (children, &info, NULL, cancellable, error))
    if (info == NULL)
      return TRUE;
    else if (!yield_listed (co, self, info))
      break;
  return FALSE;
}

/* For the files that the last listing did not find. */
static gboolean
yield_missing (GcogenCoroutine *co, Watch *self)
{
  GHashTableIter iter;
  KnownFile *known;

  g_hash_table_iter_init (&iter, self->known);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &known))
    if (known->listing != self->listing)
      {
        if (!yield_deleted (co, self, known))
          return FALSE;
        g_hash_table_iter_remove (&iter);
      }
  return TRUE;
}

static gboolean
means_gone (const GError *error)
{
  return g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND)
         || g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NOT_DIRECTORY);
}

static gboolean
yield_change (GcogenCoroutine *co, Watch *self, const GcogenNotice *notice)
{
  g_autoptr (GFileInfo) info = NULL;
  g_autoptr (GFile) file = NULL;
  g_autofree KnownFile *gone = NULL;
  Version version = { 0 };
  GcogenEntry entry;

  gcogen_entry_init (&entry, &self->folder, notice->name);
  file = gcogen_entry_dup_file (&entry);
  info = g_file_query_info (file, self->attributes, G_FILE_QUERY_INFO_NOFOLLOW_SYMLINKS,
                            gcogen_coroutine_get_cancellable (co), &entry.error);
  if (info != NULL)
    {
      version = get_version (info);
      set_info (self, &entry, info);
    }

  if (means_gone (entry.error))
    g_hash_table_steal_extended (self->known, notice->name, NULL, (gpointer *) &gone);
  else if (update (self, &entry, &version, notice->is_written))
    return gcogen_yield_take (co, GCOGEN_TYPE_ENTRY, &entry);
  gcogen_entry_clear (&entry);
  return gone == NULL || yield_deleted (co, self, gone);
}

/* Goes on until the monitor loses track. */
static gboolean
yield_changes (GcogenCoroutine *co, Watch *self, GcogenFolderMonitor *monitor)
{
  while (gcogen_flush (co))
    {
      g_autoptr (GPtrArray) notices = gcogen_folder_monitor_wait (monitor);

      if (notices == NULL)
        return !g_cancellable_is_cancelled (gcogen_coroutine_get_cancellable (co));
      for (guint i = 0; i < notices->len; i++)
        if (!yield_change (co, self, notices->pdata[i]))
          return FALSE;
    }
  return FALSE;
}

static gboolean
watch_folder (GcogenCoroutine *co, gpointer data, GError **error)
{
  Watch *self = data;

  for (;;)
    {
      g_autoptr (GcogenFolderMonitor) monitor =
        gcogen_folder_monitor_new (&self->folder, gcogen_coroutine_get_cancellable (co), error);

      self->listing++;
      if (monitor == NULL || !yield_listing (co, self, error) || !yield_missing (co, self)
          || !yield_changes (co, self, monitor))
        break;
    }

  if (means_gone (*error))
    yield_missing (co, self);
  g_hash_table_remove_all (self->known);
  return *error == NULL;
}

static void
free_watch (gpointer data)
{
  Watch *self = data;

  gcogen_entry_clear (&self->folder);
  g_clear_pointer (&self->wanted, g_file_attribute_matcher_unref);
  g_free (self->attributes);
  g_hash_table_unref (self->known);
  g_free (self);
}

/**
 * gcogen_watch:
 * @folder: a folder, or a link to one
 * @attributes: (nullable): attributes as for g_file_query_info(), if each entry is to have a #GFileInfo
 *
 * Gives an entry for each file in @folder at the first pull, and from then on one for each file that is
 * created, changed or deleted there; #GcogenEntry.change tells which. No change falls between the two,
 * and none is given twice. It does not look into subfolders, and follows no links inside @folder.
 *
 * A rename is a deletion and a creation. Changes to one file that come within some 20 ms, or while the
 * consumer is behind, are given as one.
 *
 * The watch has a thread of its own, so it needs no main loop. It goes on until it is closed. It fails
 * with a #GIOErrorEnum if @folder cannot be read or monitored; if @folder is deleted or moved, each of
 * its files is given as deleted, and then the watch fails with %G_IO_ERROR_NOT_FOUND.
 *
 * Returns: (transfer full): a generator of #GcogenEntry
 *
 * Since: 1.1
 */
GcogenGenerator *
gcogen_watch (GFile *folder, const char *attributes)
{
  Watch *self;

  g_return_val_if_fail (G_IS_FILE (folder), NULL);

  self = g_new0 (Watch, 1);
  gcogen_entry_init_root (&self->folder, folder);
  self->known = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  self->attributes = g_strjoin (",", GCOGEN_ENTRY_ATTRIBUTES, VERSION_ATTRIBUTES, attributes, NULL);
  if (attributes != NULL)
    {
      g_autofree char *wanted = g_strconcat (GCOGEN_ENTRY_ATTRIBUTES ",", attributes, NULL);

      self->wanted = g_file_attribute_matcher_new (wanted);
    }
  return gcogen_generator_new (GCOGEN_TYPE_ENTRY, NULL,
                               GCOGEN_THREAD (watch_folder, self, free_watch));
}
