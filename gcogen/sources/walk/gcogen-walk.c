/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/sources/gcogen-walk.h>
#include <gcogen/sources/read/gcogen-pump-private.h>
#include <gcogen/sources/walk/gcogen-folder-private.h>

/**
 * SECTION:gcogen-walk
 * @title: Walking a tree
 * @short_description: The files below a folder
 *
 * A walk gives a #GcogenEntry for each file below its root, but not for the root. A folder comes just
 * before what it holds, which is in the file system's order.
 *
 * If the root cannot be read, the generator fails. Any other folder that cannot has an error on its
 * entry, and the walk goes on.
 *
 * Unless the pull blocks anyway, a thread does the reading, a little ahead of the consumer. It holds
 * about ten descriptors however deep the tree is.
 */

/* A batch ends at this many entries, or after this long. */
#define BATCH_SIZE 512
#define BATCH_TIME (2 * G_TIME_SPAN_MILLISECOND)

typedef struct
{
  GcogenReader reader;
  GcogenEntry root; /* cleared once it is open */
  GcogenListOptions options;
  guint max_depth;
  gboolean prunes;
  GcogenFolder *folder;
  guint n_consulted; /* entries of that folder */

  /* These are for the consumer's thread. */
  GcogenPruneFunc prune;
  gpointer user_data;
  GDestroyNotify destroy;
} Walk;

static gboolean
may_enter (const Walk *self, const GcogenEntry *entry)
{
  return entry->file_type == G_FILE_TYPE_DIRECTORY && entry->depth < self->max_depth
         && entry->error == NULL;
}

/* The consumer is asked about all the folders in this one at once, which saves round trips. */
static gboolean
walk_consult (GcogenReader *reader, GcogenWaiter *waiter)
{
  Walk *self = (Walk *) reader;
  GcogenFolder *folder = self->folder;

  while (self->n_consulted < folder->entries->len)
    {
      guint i = self->n_consulted++;
      const GcogenEntry *entry = &g_array_index (folder->entries, GcogenEntry, i);

      if (may_enter (self, entry))
        folder->is_pruned[i] = self->prune (entry, self->user_data) != FALSE;
      if (gcogen_waiter_need_preempt (waiter))
        return FALSE;
    }
  return TRUE;
}

static void
open_root (Walk *self, GcogenBatch *batch, GCancellable *cancellable)
{
  self->folder = gcogen_folder_open (NULL, &self->root, &self->options, cancellable);
  batch->error = g_steal_pointer (&self->root.error);
  gcogen_entry_clear (&self->root);
  if (batch->error != NULL || self->max_depth == 0)
    self->folder = gcogen_folder_leave (self->folder);
}

/* Moves the next entry to @batch, and enters it. Returns FALSE if the batch should end. */
static gboolean
take_entry (Walk *self, GcogenBatch *batch, gint64 deadline, GCancellable *cancellable)
{
  GcogenFolder *folder = self->folder;
  guint i = folder->next;
  GcogenEntry *entry = gcogen_batch_reserve (batch, 1);
  gboolean enters;

  *entry = g_array_index (folder->entries, GcogenEntry, i);
  enters = may_enter (self, entry);
  if (enters && self->prunes && folder->is_pruned == NULL)
    {
      folder->is_pruned = g_malloc0 (folder->entries->len);
      self->n_consulted = i;
      batch->pauses = TRUE;
      return FALSE;
    }
  enters = enters && !(self->prunes && folder->is_pruned[i]);

  /* What is at hand must not wait for a slow folder. */
  if (enters && self->reader.is_slow && batch->run.n_elements > 0)
    return FALSE;

  folder->next++;
  batch->run.n_elements++;
  if (enters)
    self->folder = gcogen_folder_open (folder, entry, &self->options, cancellable);
  return batch->run.n_elements < BATCH_SIZE && (!enters || g_get_monotonic_time () < deadline);
}

static void
walk_read (GcogenReader *reader, GcogenBatch *batch, GCancellable *cancellable)
{
  Walk *self = (Walk *) reader;
  gint64 deadline = g_get_monotonic_time () + BATCH_TIME;

  batch->run.flags = GCOGEN_RUN_OWNED;
  if (self->root.path != NULL)
    open_root (self, batch, cancellable);

  while (self->folder != NULL)
    if (self->folder->next == self->folder->entries->len)
      self->folder = gcogen_folder_leave (self->folder);
    else if (!take_entry (self, batch, deadline, cancellable))
      return;
  batch->is_last = TRUE;
}

static void
walk_dismiss (GcogenReader *reader)
{
  Walk *self = (Walk *) reader;

  if (self->destroy != NULL)
    self->destroy (self->user_data);
}

static void
walk_free (GcogenReader *reader)
{
  Walk *self = (Walk *) reader;

  while (self->folder != NULL)
    self->folder = gcogen_folder_leave (self->folder);
  gcogen_entry_clear (&self->root);
  gcogen_list_options_clear (&self->options);
  g_free (self);
}

/**
 * gcogen_walk_tree_full:
 * @root: a folder, or a link to one
 * @flags: how to walk
 * @max_depth: the depth of the deepest entries: 1 for the children of @root alone, or -1 for no limit
 * @attributes: (nullable): attributes as for g_file_query_info(), if each entry is to have a #GFileInfo
 * @prune: (nullable) (scope notified) (closure user_data) (destroy destroy): keeps the walk out of
 *   some folders
 * @user_data: its argument
 * @destroy: (nullable): frees @user_data, as the generator closes
 *
 * Like gcogen_walk_tree(), with options.
 *
 * Returns: (transfer full): a generator of #GcogenEntry
 */
GcogenGenerator *
gcogen_walk_tree_full (GFile *root, GcogenWalkFlags flags, int max_depth, const char *attributes,
                       GcogenPruneFunc prune, gpointer user_data, GDestroyNotify destroy)
{
  static const GcogenReaderFuncs funcs = { walk_read, walk_consult, walk_dismiss, walk_free };
  Walk *self;

  g_return_val_if_fail (G_IS_FILE (root), NULL);

  self = g_new (Walk, 1);
  *self = (Walk){
    .reader = { &funcs, !g_file_is_native (root) },
    .max_depth = max_depth < 0 ? G_MAXUINT : (guint) max_depth,
    .prunes = prune != NULL,
    .prune = prune,
    .user_data = user_data,
    .destroy = destroy,
  };
  gcogen_entry_init_root (&self->root, root);
  gcogen_list_options_init (&self->options, (flags & GCOGEN_WALK_FOLLOW_SYMLINKS) != 0, attributes);
  return gcogen_pump_new (GCOGEN_TYPE_ENTRY, &self->reader);
}

/**
 * gcogen_walk_tree:
 * @root: a folder, or a link to one
 *
 * Walks all that lies below @root, and follows no links there.
 *
 * Returns: (transfer full): a generator of #GcogenEntry
 */
GcogenGenerator *
gcogen_walk_tree (GFile *root)
{
  return gcogen_walk_tree_full (root, GCOGEN_WALK_NONE, -1, NULL, NULL, NULL, NULL);
}
