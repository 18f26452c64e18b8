/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/generator/gcogen-base-generator.h>
#include <gcogen/sources/gcogen-walk.h>
#include <gcogen/sources/walk/gcogen-lookahead-private.h>
#include <gcogen/waiter/gcogen-alarm-private.h>
#include <string.h>

/**
 * SECTION:gcogen-walk
 * @title: Walking a tree
 * @short_description: The files below a folder
 *
 * A walk gives a #GcogenEntry for each file below its root. A folder comes just before what it holds,
 * which is in the file system's order.
 *
 * If the root cannot be read, the generator fails. Any other folder that cannot has an error on its
 * entry, and the walk goes on.
 *
 * Several threads list the folders, about a megabyte of entries ahead of the consumer. A blocking pull
 * takes part, and does a small walk by itself. A walk holds about a dozen descriptors however deep the
 * tree is.
 */

#define MAX_RUN_LENGTH 512

/* Entries with attributes are slow to free, and the next pull does that. */
#define MAX_RUN_SIZE ((gsize) 128 * 1024)

/* A wake for each folder would cost as much as listing it, so a few entries wait this long for more. */
#define PATIENCE G_TIME_SPAN_MILLISECOND

typedef struct
{
  GcogenBaseGenerator parent_instance;

  GcogenLookahead *lookahead;
  GcogenWalkFlags flags;
  GcogenFolder *folder; /* where the next entry comes from */
  GcogenAlarm *alarm;

  GcogenEntry *run; /* shallow copies, of entries in any pages */
  guint run_length;
  GcogenPage *passed; /* pages that only the run still points into */
  gsize size_passed;

  GcogenPruneFunc prune;
  gpointer user_data;
  GDestroyNotify destroy;
  guint n_asked; /* subfolders of the page in question */
} GcogenWalk;

static void
give (GcogenWalk *self, const GcogenEntry *entries, guint n_entries)
{
  memcpy (self->run + self->run_length, entries, n_entries * sizeof *entries);
  self->run_length += n_entries;
}

static gboolean
reach (GcogenWalk *self, GcogenFolder *folder)
{
  if (!gcogen_lookahead_reach (self->lookahead, folder->page))
    return FALSE;
  if (folder->page->error != NULL)
    folder->error = g_steal_pointer (&folder->page->error);
  return TRUE;
}

static void
give_folder (GcogenWalk *self, GcogenFolder *folder)
{
  GcogenEntry *entry = folder->entry;

  if (entry->depth == 0 && (folder->error != NULL || (self->flags & GCOGEN_WALK_INCLUDE_ROOT) == 0))
    return;
  if (folder->error != NULL)
    entry->error = g_steal_pointer (&folder->error);
  give (self, entry, 1);
}

/* A folder's entry tells whether it could be read, so it waits for the first page. */
static gboolean
enter (GcogenWalk *self, GcogenFolder *subfolder)
{
  if (subfolder->page != NULL && !reach (self, subfolder))
    return FALSE;

  self->folder->next_entry++;
  self->folder->next_subfolder++;
  self->folder = subfolder;
  if ((self->flags & GCOGEN_WALK_CONTENTS_FIRST) == 0)
    give_folder (self, subfolder);
  return TRUE;
}

static void
leave (GcogenWalk *self)
{
  GcogenFolder *folder = self->folder;

  if ((self->flags & GCOGEN_WALK_CONTENTS_FIRST) != 0 || folder->error != NULL)
    give_folder (self, folder);
  g_clear_pointer (&folder->remote_id, g_free);
  self->folder = folder->parent;
}

static void
pass_page (GcogenWalk *self)
{
  GcogenFolder *folder = self->folder;
  GcogenPage *page = folder->page;

  gcogen_lookahead_pass (self->lookahead, page);
  folder->page = page->next;
  folder->next_entry = folder->next_subfolder = 0;
  page->next = self->passed;
  self->passed = page;
  self->size_passed += page->size;
}

/* Returns FALSE if what comes next is not ready. */
static gboolean
step_through_page (GcogenWalk *self)
{
  GcogenFolder *folder = self->folder;
  GcogenPage *page = folder->page;
  GcogenFolder *subfolder;
  guint end;

  if (!reach (self, folder))
    return FALSE;

  subfolder =
    folder->next_subfolder < page->n_subfolders ? &page->subfolders[folder->next_subfolder] : NULL;
  end = subfolder != NULL ? (guint) (subfolder->entry - page->entries) : page->n_entries;
  if (folder->next_entry < end)
    {
      guint count = MIN (end - folder->next_entry, MAX_RUN_LENGTH - self->run_length);

      give (self, page->entries + folder->next_entry, count);
      folder->next_entry += count;
    }
  else if (subfolder != NULL)
    return enter (self, subfolder);
  else
    pass_page (self);
  return TRUE;
}

/* The root stays in the top folder's page, which is never passed, until the walk is closed. */
static gboolean
is_over (const GcogenWalk *self)
{
  return self->folder->parent == NULL && self->folder->next_entry > 0;
}

/* Returns FALSE if it has had to stop at something that is not ready. */
static gboolean
fill_run (GcogenWalk *self)
{
  while (self->run_length < MAX_RUN_LENGTH && self->size_passed < MAX_RUN_SIZE && !is_over (self))
    if (self->folder->page == NULL)
      leave (self);
    else if (!step_through_page (self))
      return FALSE;
  return TRUE;
}

static void
free_passed_pages (GcogenWalk *self)
{
  while (self->passed != NULL)
    {
      GcogenPage *page = self->passed;

      self->passed = page->next;
      gcogen_page_free (page);
    }
  self->size_passed = 0;
  self->run_length = 0;
}

/* These two return FALSE once the time slice is over. */

static gboolean
ask_about (GcogenWalk *self, GcogenPage *page, GcogenWaiter *waiter)
{
  while (self->n_asked < page->n_subfolders)
    {
      GcogenFolder *subfolder = &page->subfolders[self->n_asked++];

      if (subfolder->entry->error == NULL)
        subfolder->is_pruned = self->prune (subfolder->entry, self->user_data);
      if (gcogen_waiter_need_preempt (waiter))
        return FALSE;
    }
  self->n_asked = 0;
  return TRUE;
}

static gboolean
answer_questions (GcogenWalk *self, GcogenWaiter *waiter)
{
  GcogenPage *page;

  while ((page = gcogen_lookahead_get_question (self->lookahead)) != NULL)
    {
      gboolean is_answered;

      gcogen_lookahead_unlock (self->lookahead);
      is_answered = ask_about (self, page, waiter);
      gcogen_lookahead_lock (self->lookahead);
      if (!is_answered)
        return FALSE;
      gcogen_lookahead_answer (self->lookahead);
    }
  return TRUE;
}

static void
wait_for_entries (GcogenWalk *self, GcogenWaiter *waiter, gboolean is_eager)
{
  gcogen_lookahead_wait (self->lookahead, waiter, is_eager);
  if (!is_eager)
    self->alarm = gcogen_alarm_new (waiter, PATIENCE);
}

static GcogenStatus
pull_locked (GcogenWalk *self, GcogenWaiter *waiter, gboolean is_eager, GError **error)
{
  gboolean may_block = waiter->is_blocking && !waiter->is_polled;
  gboolean has_answered = answer_questions (self, waiter);
  gboolean is_idle = !fill_run (self) && self->run_length == 0;

  /* Without a thread, what is at hand still comes before the error. */
  if (!gcogen_lookahead_run (self->lookahead, may_block, is_idle ? error : NULL) && is_idle)
    return GCOGEN_STATUS_ERROR;
  if (!is_idle || !has_answered || gcogen_lookahead_help (self->lookahead))
    return GCOGEN_STATUS_READY;

  wait_for_entries (self, waiter, is_eager || waiter->is_blocking);
  return GCOGEN_STATUS_PENDING;
}

static GcogenStatus
walk_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenWalk *self = (GcogenWalk *) generator;
  /* Only a consumer that has just used up a run can expect more to follow soon. */
  gboolean is_eager = self->run_length == 0;
  GcogenStatus status;

  g_clear_pointer (&self->alarm, gcogen_alarm_free);
  free_passed_pages (self);
  if (is_over (self))
    {
      *error = g_steal_pointer (&self->folder->page->subfolders->error);
      return *error != NULL ? GCOGEN_STATUS_ERROR : GCOGEN_STATUS_END;
    }

  if (self->run == NULL)
    self->run = g_new (GcogenEntry, MAX_RUN_LENGTH);
  gcogen_lookahead_lock (self->lookahead);
  status = pull_locked (self, waiter, is_eager, error);
  gcogen_lookahead_unlock (self->lookahead);

  *run = (GcogenRun) { self->run, self->run_length };
  return status;
}

static gboolean
walk_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenWalk *self = (GcogenWalk *) generator;
  GDestroyNotify destroy = g_steal_pointer (&self->destroy);

  if (destroy != NULL)
    destroy (self->user_data);
  g_clear_pointer (&self->alarm, gcogen_alarm_free);
  g_clear_pointer (&self->run, g_free);
  free_passed_pages (self);
  return gcogen_lookahead_close (self->lookahead, self->folder, waiter);
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenWalk, gcogen_walk, walk_pull, walk_close)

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
 * Gives an entry for each file below @root, down to @max_depth. Nothing is read before the first pull.
 * @prune and @destroy run on the consumer's thread, and the reading on others.
 *
 * If @root cannot be read, the generator fails with the #GIOErrorEnum that says why. Any other folder
 * that cannot has that error on its entry, and the walk goes on. A folder that fails only after its
 * entry has been given comes once more, with the error.
 *
 * Returns: (transfer full): a generator of #GcogenEntry
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_walk_tree_full (GFile *root, GcogenWalkFlags flags, int max_depth, const char *attributes,
                       GcogenPruneFunc prune, gpointer user_data, GDestroyNotify destroy)
{
  GcogenWalk *self;

  g_return_val_if_fail (G_IS_FILE (root), NULL);

  self = gcogen_base_generator_new (gcogen_walk_get_type (), GCOGEN_TYPE_ENTRY);
  self->lookahead = gcogen_lookahead_new (root, flags, max_depth, attributes, prune != NULL);
  self->folder = gcogen_lookahead_get_top (self->lookahead);
  self->flags = flags;
  self->prune = prune;
  self->user_data = user_data;
  self->destroy = destroy;
  return (GcogenGenerator *) self;
}

/**
 * gcogen_walk_tree:
 * @root: a folder, or a link to one
 *
 * Gives an entry for each file below @root, each folder just before what it holds, and follows no
 * links there. Nothing is read before the first pull, and the main loop never waits for the disk.
 *
 * If @root cannot be read, the generator fails with the #GIOErrorEnum that says why. Any other folder
 * that cannot has that error on its entry, and the walk goes on.
 *
 * Returns: (transfer full): a generator of #GcogenEntry
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_walk_tree (GFile *root)
{
  return gcogen_walk_tree_full (root, GCOGEN_WALK_NONE, -1, NULL, NULL, NULL, NULL);
}
