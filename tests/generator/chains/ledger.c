/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "ledger.h"

Ledger ledger;

static GMutex lock;
static GCond changed;

void
ledger_lock (void)
{
  g_mutex_lock (&lock);
}

void
ledger_unlock (void)
{
  g_mutex_unlock (&lock);
}

void
ledger_unlock_and_wake (void)
{
  g_mutex_unlock (&lock);
  g_cond_signal (&changed);
}

void
ledger_raise (gboolean *flag)
{
  ledger_lock ();
  *flag = TRUE;
  ledger_unlock_and_wake ();
}

gboolean
ledger_read (const gboolean *flag)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  return *flag;
}

void
ledger_wait (const char *what)
{
  if (g_cond_wait_until (&changed, &lock, g_get_monotonic_time () + seeded_get_patience ()))
    return;

  for (guint i = 0; i < ledger.entries->len; i++)
    {
      const Entry *entry = ledger.entries->pdata[i];

      if (!entry->is_cleaned_up)
        seeded_trace ("#%d is not cleaned up", entry->node->id);
    }
  seeded_trace ("%d cleanups and destroy functions have not run", ledger.n_owed);
  g_error ("A hang while waiting for %s", what);
}

void
ledger_begin (void)
{
  ledger_lock ();
  ledger = (Ledger) { g_ptr_array_new_with_free_func (g_free) };
  ledger_unlock ();
}

void
ledger_end (void)
{
  ledger_lock ();
  g_assert_cmpint (ledger.n_owed, ==, 0);
  g_clear_pointer (&ledger.entries, g_ptr_array_unref);
  ledger_unlock ();
}

Entry *
ledger_add (const Node *node)
{
  Entry *entry = g_new0 (Entry, 1);

  entry->node = node;
  ledger_lock ();
  g_ptr_array_add (ledger.entries, entry);
  ledger.n_owed++;
  ledger_unlock ();
  return entry;
}

void
ledger_note_start (Entry *entry)
{
  ledger_lock ();
  if (entry->is_cleaned_up)
    g_error ("#%d runs after its cleanup", entry->node->id);
  entry->is_started = TRUE;
  ledger_unlock ();

  for (const Node *node = entry->node; node->consumer != NULL; node = node->consumer)
    if (node->consumer->kind == NODE_CONCAT && node->consumer->other == node)
      ledger_check_cleanups (node->consumer->input, FALSE, "the second input of a concat");
}

/* The caller has the lock. */
static void
pay_and_unlock (void)
{
  g_assert_cmpint (ledger.n_owed, >, 0);
  if (--ledger.n_owed == 0)
    ledger_unlock_and_wake ();
  else
    ledger_unlock ();
}

void
ledger_note_cleanup (Entry *entry)
{
  seeded_trace ("    #%d is cleaned up", entry->node->id);
  ledger_lock ();
  if (entry->is_cleaned_up)
    g_error ("#%d is cleaned up twice", entry->node->id);
  entry->is_cleaned_up = TRUE;
  pay_and_unlock ();
}

gpointer
ledger_lend (gpointer data)
{
  ledger_lock ();
  ledger.n_owed++;
  ledger_unlock ();
  return data;
}

void
ledger_note_destroy (gpointer data)
{
  ledger_lock ();
  pay_and_unlock ();
}

/* What the test's own code holds and merely drops is not part of the close of @last. That is the
 * input of a relay, what a nested map makes, and what a yield_from or a flat_map never came to. */
static gboolean
is_due (const Entry *entry, const Node *last, gboolean with_threads)
{
  gboolean is_on_thread = FALSE;

  for (const Node *node = entry->node;; node = node->consumer)
    {
      const Node *consumer = node->consumer;

      is_on_thread |= node->producer == PRODUCER_THREAD;
      if (node == last)
        return with_threads || !is_on_thread;
      if (consumer == NULL || consumer->kind == NODE_RELAY
          || (consumer->kind == NODE_NESTED_MAP && consumer->other == node))
        return FALSE;
      if (!entry->is_started
          && (consumer->kind == NODE_YIELD_FROM
              || (consumer->kind == NODE_FLAT_MAP && consumer->other == node)))
        return FALSE;
    }
}

void
ledger_check_cleanups (const Node *node, gboolean with_threads, const char *event)
{
  ledger_lock ();
  for (guint i = 0; i < ledger.entries->len; i++)
    {
      const Entry *entry = ledger.entries->pdata[i];

      if (!entry->is_cleaned_up && is_due (entry, node, with_threads))
        g_error ("#%d is not cleaned up before %s", entry->node->id, event);
    }
  ledger_unlock ();
}
