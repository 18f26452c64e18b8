/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Which producers a sequence has made, and how far each has come. Any thread may write to it. */

#pragma once

#include "plan.h"

typedef struct
{
  const Node *node;
  gboolean is_started;
  gboolean is_cleaned_up;
} Entry;

/* The lock guards these, the entries, and whatever a LEDGER_WAIT_UNTIL() reads. */
typedef struct
{
  GPtrArray *entries;
  int n_owed; /* cleanups and destroy functions */
  gboolean has_silent_source;
  gboolean has_lost_loop; /* a thread has ended after an asynchronous call on its own context */
} Ledger;

extern Ledger ledger;

void ledger_lock (void);
void ledger_unlock (void);
void ledger_unlock_and_wake (void);

/* Set and read a flag under the lock. */
void ledger_raise (gboolean *flag);
gboolean ledger_read (const gboolean *flag);

/* Fails the test if the wait takes so long that it is a hang. */
#define LEDGER_WAIT_UNTIL(condition, what)                                                         \
  G_STMT_START                                                                                     \
  {                                                                                                \
    ledger_lock ();                                                                                \
    while (!(condition))                                                                           \
      ledger_wait (what);                                                                          \
    ledger_unlock ();                                                                              \
  }                                                                                                \
  G_STMT_END

void ledger_wait (const char *what);

void ledger_begin (void);
void ledger_end (void);

Entry *ledger_add (const Node *node);
void ledger_note_start (Entry *entry);
void ledger_note_cleanup (Entry *entry);

/* Returns @data, for which ledger_note_destroy() must then be called once. */
gpointer ledger_lend (gpointer data);
void ledger_note_destroy (gpointer data);

/* Checks that the cleanups at and above @node are done, as they must be before @event. */
void ledger_check_cleanups (const Node *node, gboolean with_threads, const char *event);

/* A function, with data whose destroy function the ledger waits for. */
#define LEDGER_CALLING(func, data) func, ledger_lend (data), ledger_note_destroy
