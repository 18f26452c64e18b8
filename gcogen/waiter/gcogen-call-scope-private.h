/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/waiter/gcogen-waiter-private.h>

/* By GIO's rule, an asynchronous call needs no main context but the thread default, which a blocking
 * pull runs. Code that uses g_idle_add() or g_timeout_add() breaks the rule, and so does libdex. These
 * notice that, so that the pull fails and does not hang. */

/* The IDs of the sources that some code has added to the global default context. It starts as zeros. */
typedef struct
{
  guint first;
  guint end; /* 0 while the code is running */
} GcogenNewSources;

void gcogen_new_sources_begin (GcogenNewSources *self);

/* The same, only if the code runs for a blocking call that keeps that context from running. */
void gcogen_new_sources_begin_for (GcogenNewSources *self, GcogenWaiter *waiter);

void gcogen_new_sources_end (GcogenNewSources *self);

/* Declares that @waiter may need that context, if one of the sources is still there. */
void gcogen_new_sources_follow (const GcogenNewSources *self, GcogenWaiter *waiter);

/* Surrounds the start of an asynchronous call, and makes the waiter's context the thread default. */
typedef struct
{
  GMainContext *entered;
  GcogenNewSources sources;
} GcogenCallScope;

void gcogen_call_scope_enter (GcogenCallScope *self, GcogenWaiter *waiter);

/* It does nothing the second time. */
void gcogen_call_scope_leave (GcogenCallScope *self);

/* Before each wait for the call. */
void gcogen_call_scope_follow (const GcogenCallScope *self, GcogenWaiter *waiter);
