/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-job-pool-private.h>
#include <gcogen/sources/walk/gcogen-listing-private.h>
#include <gcogen/sources/walk/gcogen-lookahead-private.h>

/* These are sums of the sizes of pages. What was near the consumer can end up far ahead, when a folder
 * before it turns out to be large, so the total has a limit too. */
#define MAX_AHEAD ((gsize) 1024 * 1024)
#define MAX_TOTAL (16 * MAX_AHEAD)
#define WORTH_A_WAKE (MAX_AHEAD / 8)
#define WORTH_A_THREAD (MAX_AHEAD / 8)

#define MAX_OPEN_FOLDERS 10
#define MAX_THREADS_A_WALK 6
#define MAX_DISK_THREADS 16

typedef enum
{
  STATE_OPEN,
  STATE_CLOSING, /* the last thread to finish its page frees all */
  STATE_FREEING,
  STATE_CLOSED,
} State;

/* Shared by the generator and its threads. */
struct _GcogenLookahead
{
  GcogenTree tree;
  GcogenFolder top;
  gboolean prunes;

  /* The tree's lock is never held together with this one. */
  GMutex lock;
  State state;
  GcogenFolder *innermost;
  GQueue pages;     /* those that are not ready, in the order of the walk */
  GQueue questions; /* those of them that are unasked */
  gsize size_ready; /* of the pages before the first of those, which the consumer has not reached */
  gsize size_total; /* of all that it has not passed */
  gsize size_passed;   /* counted up to WORTH_A_THREAD */
  guint n_open;        /* folders, with the unused ones */
  GSList *unused_dirs; /* closing may block, so the next thread to work does it */
  guint max_threads;   /* 0 until one is needed */
  guint n_threads;     /* with those that have yet to start */
  guint n_busy;        /* pages that are being worked on */
  gboolean consumer_helps;
  GcogenWaiter *waiter;
  gsize size_wanted;
};

static void run_thread (gpointer data, gpointer unused);

/* A remote folder may never answer, and must not keep other walks from their threads. */
static GcogenJobPool disk_pool = GCOGEN_JOB_POOL_INIT (run_thread, NULL, MAX_DISK_THREADS);
static GcogenJobPool remote_pool = GCOGEN_JOB_POOL_INIT (run_thread, NULL, -1);

static void
clear_lookahead (gpointer data)
{
  GcogenLookahead *self = data;

  g_assert (self->state == STATE_CLOSED);
  g_clear_pointer (&self->waiter, gcogen_waiter_unref);
  g_mutex_clear (&self->lock);
}

static void
close_dirs (GSList *dirs)
{
  for (GSList *link = dirs; link != NULL; link = link->next)
    closedir (link->data);
  g_slist_free (dirs);
}

/* Everything from here to run_thread() is called under the lock. */

static void
release_dir (GcogenLookahead *self, GcogenFolder *folder)
{
  if (folder->dir != NULL && --folder->n_dir_users == 0 && folder != self->tree.root)
    self->unused_dirs = g_slist_prepend (self->unused_dirs, g_steal_pointer (&folder->dir));
}

static void
insert_after (GcogenLookahead *self, GcogenPage *earlier, GcogenPage *page)
{
  g_queue_insert_after_link (&self->pages, &earlier->link, &page->link);
  page->size_after = earlier->size_after;
  earlier->size_after = 0;
}

static void
make_ready (GcogenLookahead *self, GcogenPage *page)
{
  GcogenPage *last = page;
  gsize *size_before;

  for (guint i = 0; i < page->n_subfolders; i++)
    {
      GcogenFolder *subfolder = &page->subfolders[i];

      if (subfolder->is_pruned || (subfolder->entry->error != NULL && subfolder != self->tree.root))
        release_dir (self, page->folder);
      else
        {
          subfolder->page = gcogen_page_new (subfolder);
          insert_after (self, last, subfolder->page);
          last = subfolder->page;
        }
    }

  size_before = page->link.prev != NULL ? &((GcogenPage *) page->link.prev->data)->size_after
                                        : &self->size_ready;
  *size_before += page->size + page->size_after;
  g_queue_unlink (&self->pages, &page->link);
  page->state = GCOGEN_PAGE_READY;
}

static void
advance (GcogenLookahead *self, GcogenPage *page)
{
  if (page->state == GCOGEN_PAGE_LISTING && self->tree.attributes != NULL && page->paths != NULL)
    page->state = GCOGEN_PAGE_UNEXAMINED;
  else if (self->prunes && page->n_subfolders > 0 && page->folder != &self->top)
    {
      page->state = GCOGEN_PAGE_UNASKED;
      g_queue_push_tail (&self->questions, page);
    }
  else
    make_ready (self, page);
}

static void
add_listed_pages (GcogenLookahead *self, GcogenPage *first, gboolean is_new)
{
  GcogenFolder *folder = first->folder;

  if (is_new)
    {
      release_dir (self, folder->parent);
      self->n_open += folder->dir != NULL;
      folder->n_dir_users = 1;
    }

  for (GcogenPage *page = first; page != NULL; page = page->next)
    {
      if (page->next != NULL)
        insert_after (self, page, page->next);
      if (page->state == GCOGEN_PAGE_UNLISTED)
        return;

      folder->n_dir_users += page->n_subfolders;
      self->size_total += page->size;
      advance (self, page);
    }
  release_dir (self, folder);
}

static GcogenPage *
find_work (const GcogenLookahead *self)
{
  gsize distance = self->size_ready;

  if (self->state != STATE_OPEN)
    return NULL;

  for (GList *link = self->pages.head; link != NULL && distance < MAX_AHEAD; link = link->next)
    {
      GcogenPage *page = link->data;

      if (page->state == GCOGEN_PAGE_UNEXAMINED)
        return page;
      if (page->state == GCOGEN_PAGE_UNLISTED)
        return self->size_total < MAX_TOTAL || distance == 0 ? page : NULL;

      /* The size of a page changes while it is listed. */
      distance += page->size_after + (page->state == GCOGEN_PAGE_LISTING ? 1 : page->size);
    }
  return NULL;
}

static gboolean
start_thread (GcogenLookahead *self, GError **error)
{
  if (!gcogen_job_pool_push (self->tree.is_native ? &disk_pool : &remote_pool,
                             g_atomic_rc_box_acquire (self), error))
    {
      g_atomic_rc_box_release (self);
      return FALSE;
    }
  self->n_threads++;
  return TRUE;
}

/* A blocking consumer does a small walk by itself. Threads that have got far ahead rest until there is
 * enough for them to do. */
static gboolean
wants_thread (GcogenLookahead *self)
{
  if (self->consumer_helps && self->size_passed + self->size_total < WORTH_A_THREAD)
    return FALSE;
  if (self->max_threads == 0)
    self->max_threads = CLAMP (g_get_num_processors (), 2, MAX_THREADS_A_WALK);
  return self->n_threads + self->consumer_helps < self->max_threads
         && self->size_ready < MAX_AHEAD / 2 && find_work (self) != NULL;
}

static void
work_on (GcogenLookahead *self, GcogenPage *page)
{
  gboolean lists = page->state == GCOGEN_PAGE_UNLISTED;
  gboolean is_new = lists && page->folder->dir == NULL;
  GSList *unused_dirs = g_steal_pointer (&self->unused_dirs);
  gboolean may_stay_open;

  self->n_open -= g_slist_length (unused_dirs);
  may_stay_open = self->n_open < MAX_OPEN_FOLDERS;
  page->state = lists ? GCOGEN_PAGE_LISTING : GCOGEN_PAGE_EXAMINING;
  self->n_busy++;
  if (wants_thread (self))
    start_thread (self, NULL);
  g_mutex_unlock (&self->lock);

  close_dirs (unused_dirs);
  if (lists)
    gcogen_list_page (&self->tree, page, may_stay_open);
  else
    gcogen_examine_page (&self->tree, page);

  g_mutex_lock (&self->lock);
  self->n_busy--;
  if (lists)
    add_listed_pages (self, page, is_new);
  else
    advance (self, page);
}

static void
free_all (GcogenLookahead *self)
{
  g_assert (self->state == STATE_CLOSING && self->n_busy == 0);
  self->state = STATE_FREEING;
  g_mutex_unlock (&self->lock);

  for (GcogenFolder *folder = self->innermost; folder != NULL; folder = folder->parent)
    gcogen_folder_clear (folder);
  close_dirs (self->unused_dirs);
  g_queue_clear (&self->questions);
  gcogen_tree_clear (&self->tree);

  g_mutex_lock (&self->lock);
  self->state = STATE_CLOSED;
}

/* The woken thread would run into the lock, so this lets go of it. */
static void
wake (GcogenLookahead *self)
{
  GcogenWaiter *waiter = g_steal_pointer (&self->waiter);

  if (waiter == NULL)
    return;
  g_mutex_unlock (&self->lock);
  gcogen_waiter_wake (waiter);
  gcogen_waiter_unref (waiter);
  g_mutex_lock (&self->lock);
}

static void
run_thread (gpointer data, gpointer unused)
{
  GcogenLookahead *self = data;
  GcogenPage *page;

  g_mutex_lock (&self->lock);
  while ((page = find_work (self)) != NULL)
    {
      work_on (self, page);
      if (self->size_ready >= self->size_wanted || self->questions.length > 0)
        wake (self);
    }
  self->n_threads--;

  if (self->state == STATE_CLOSING && self->n_busy == 0)
    free_all (self);
  if (self->n_busy == 0)
    wake (self);
  g_mutex_unlock (&self->lock);
  g_atomic_rc_box_release_full (self, clear_lookahead);
}

GcogenLookahead *
gcogen_lookahead_new (GFile *root, GcogenWalkFlags flags, int max_depth, const char *attributes,
                      gboolean prunes)
{
  GcogenLookahead *self = g_atomic_rc_box_new0 (GcogenLookahead);
  GcogenPage *page = self->top.page = gcogen_page_new (&self->top);

  g_mutex_init (&self->lock);
  gcogen_tree_init (&self->tree, root, flags, max_depth, attributes);
  self->prunes = prunes;
  self->consumer_helps = TRUE;

  page->entries = g_new (GcogenEntry, 1);
  page->n_entries = 1;
  gcogen_entry_init_root (page->entries, root);
  gcogen_page_find_subfolders (page, 0);
  self->tree.root = page->subfolders;
  self->size_total = page->size;

  g_queue_push_tail_link (&self->pages, &page->link);
  if (attributes != NULL && (flags & GCOGEN_WALK_INCLUDE_ROOT) != 0)
    page->state = GCOGEN_PAGE_UNEXAMINED;
  else
    make_ready (self, page);
  return self;
}

GcogenFolder *
gcogen_lookahead_get_top (GcogenLookahead *self)
{
  return &self->top;
}

gboolean
gcogen_lookahead_close (GcogenLookahead *self, GcogenFolder *innermost, GcogenWaiter *waiter)
{
  g_autoptr (GCancellable) cancellable = NULL;
  gboolean is_closed;

  g_mutex_lock (&self->lock);
  if (self->state == STATE_OPEN)
    {
      self->state = STATE_CLOSING;
      self->innermost = innermost;
      if (self->n_busy > 0)
        cancellable = g_object_ref (self->tree.cancellable);
      else if (self->consumer_helps || (self->n_threads == 0 && !start_thread (self, NULL)))
        free_all (self);
    }
  is_closed = self->state == STATE_CLOSED;
  gcogen_waiter_set (&self->waiter, is_closed ? NULL : waiter);
  g_mutex_unlock (&self->lock);

  g_cancellable_cancel (cancellable);
  if (is_closed)
    g_atomic_rc_box_release_full (self, clear_lookahead);
  return is_closed;
}

void
gcogen_lookahead_lock (GcogenLookahead *self)
{
  g_mutex_lock (&self->lock);
}

void
gcogen_lookahead_unlock (GcogenLookahead *self)
{
  g_mutex_unlock (&self->lock);
}

gboolean
gcogen_lookahead_reach (GcogenLookahead *self, GcogenPage *page)
{
  if (page->state == GCOGEN_PAGE_READY)
    {
      g_assert (self->size_ready >= page->size);
      self->size_ready -= page->size;
      page->state = GCOGEN_PAGE_REACHED;
    }
  return page->state == GCOGEN_PAGE_REACHED;
}

void
gcogen_lookahead_pass (GcogenLookahead *self, GcogenPage *page)
{
  g_assert (page->state == GCOGEN_PAGE_REACHED);
  self->size_total -= page->size;
  self->size_passed = MIN (self->size_passed + page->size, WORTH_A_THREAD);
}

GcogenPage *
gcogen_lookahead_get_question (GcogenLookahead *self)
{
  return g_queue_peek_head (&self->questions);
}

void
gcogen_lookahead_answer (GcogenLookahead *self)
{
  make_ready (self, g_queue_pop_head (&self->questions));
}

gboolean
gcogen_lookahead_run (GcogenLookahead *self, gboolean may_block, GError **error)
{
  gboolean is_vital;

  self->consumer_helps = may_block && self->tree.is_native;
  is_vital = self->n_threads == 0 && !self->consumer_helps;
  return !wants_thread (self) || start_thread (self, is_vital ? error : NULL) || !is_vital;
}

gboolean
gcogen_lookahead_help (GcogenLookahead *self)
{
  GcogenPage *page = self->consumer_helps ? find_work (self) : NULL;

  if (page != NULL)
    work_on (self, page);
  return page != NULL;
}

void
gcogen_lookahead_wait (GcogenLookahead *self, GcogenWaiter *waiter, gboolean is_eager)
{
  gcogen_waiter_set (&self->waiter, waiter);
  self->size_wanted = is_eager ? 1 : WORTH_A_WAKE;
}
