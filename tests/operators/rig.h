/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the operators' tests share. */

#pragma once

#include "support/waits.h"

#include <gcogen/gcogen.h>

/* An element that owns memory, and is counted. */
typedef struct
{
  int *number;
} Token;

#define TYPE_TOKEN (token_get_type ())
GType token_get_type (void);
Token token_make (int number);
void token_clear (gpointer token);
int token_from_value (const GValue *value);
void token_reply (GcogenReply *reply, int number);

#define RIG_ERROR g_quark_from_static_string ("rig-error")

/* Counts something that rig_release() must be called for. Returns @data. */
gpointer rig_hold (gpointer data);
void rig_release (gpointer data);

/* Tokens, producers and holds that are alive. */
int rig_count_alive (void);

/* Runs what is ready on the default context, and checks that nothing is alive. */
void assert_all_freed (void);

/* An unbuffered producer of tokens that follows @script, in which words are parted by spaces:
 * `7` yields, `+10` sleeps for that many microseconds, `!` fails, `...` waits for ever, and `*` counts
 * up for ever. `~10` makes its cleanup sleep. */
GcogenGenerator *rig_script (const char *script);

/* Has another thread call @func, and does not wait for it. */
void rig_run_elsewhere (GcogenSchedulerFunc func, gpointer data);

/* A manual scheduler. */
GcogenScheduler *rig_manual (double preempt_probability, guint seed);

/* Consumes a generator of tokens, or of chunks of them, on a manual scheduler. */
typedef struct
{
  GcogenScheduler *manual;
  GcogenWaiter *waiter;
  GcogenIter iter;
  GType element_type;
  GString *log; /* such as "1@0 [2,3]@10 end@10", with the times */
  GError *error;
  gboolean is_over;
} Watcher;

void watcher_start (Watcher *self, GcogenGenerator *generator, double preempt_probability);
void watcher_start_on (Watcher *self, GcogenGenerator *generator, GcogenScheduler *manual);
void watcher_advance (Watcher *self, GTimeSpan span);

/* Closes the generator, and checks that nothing is left alive. */
void watcher_clear (Watcher *self);

/* Takes @generator, and checks the whole log. */
void assert_timeline (GcogenGenerator *generator, const char *expected);

/* Replaces @generator with an operator over it. */
#define CHAIN(generator, name, ...)                                                                \
  rig_replace (&(generator), gcogen_generator_##name ((generator), __VA_ARGS__))
void rig_replace (GcogenGenerator **slot, GcogenGenerator *generator);
