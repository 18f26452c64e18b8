/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/sources/walk/gcogen-tree-private.h>
#include <gcogen/waiter/gcogen-waiter.h>

/* Lists the folders of a walk ahead of its consumer, on several threads.
 *
 * The pages that are not ready wait in the order in which the consumer will need them, and a thread
 * takes the first one that it can work on. It takes none that lies too far ahead. A page that becomes
 * ready leaves an unlisted one in its place for each of its subfolders. */
typedef struct _GcogenLookahead GcogenLookahead;

/* If @prunes, no subfolder is opened before gcogen_lookahead_answer(). */
GcogenLookahead *gcogen_lookahead_new (GFile *root, GcogenWalkFlags flags, int max_depth,
                                       const char *attributes, gboolean prunes);

/* The folder above the root. It has no entry, and the root is all that it holds. */
GcogenFolder *gcogen_lookahead_get_top (GcogenLookahead *self);

/* Frees all, from @innermost, where the consumer stands, up to the top. Returns FALSE if a thread is
 * doing that, and will wake @waiter for another call. */
gboolean gcogen_lookahead_close (GcogenLookahead *self, GcogenFolder *innermost,
                                 GcogenWaiter *waiter);

/* The rest are called between these two. */
void gcogen_lookahead_lock (GcogenLookahead *self);
void gcogen_lookahead_unlock (GcogenLookahead *self);

/* For the page that comes next in the walk: whether it is ready, and so now the consumer's. */
gboolean gcogen_lookahead_reach (GcogenLookahead *self, GcogenPage *page);

/* Says that the consumer is about to free a page that it has reached. */
void gcogen_lookahead_pass (GcogenLookahead *self, GcogenPage *page);

/* Gives a page whose subfolders the consumer is to decide on, or NULL; the same until it is answered. */
GcogenPage *gcogen_lookahead_get_question (GcogenLookahead *self);
void gcogen_lookahead_answer (GcogenLookahead *self);

/* Starts threads if there is work for them. If @may_block, the caller is one of them, through
 * gcogen_lookahead_help(). Fails only if the walk cannot go on. */
gboolean gcogen_lookahead_run (GcogenLookahead *self, gboolean may_block, GError **error);

/* Works on one page, without the lock, if the caller may block and there is one. */
gboolean gcogen_lookahead_help (GcogenLookahead *self);

/* Wakes @waiter when there is a question, or a good deal to give; or anything, if @is_eager. */
void gcogen_lookahead_wait (GcogenLookahead *self, GcogenWaiter *waiter, gboolean is_eager);
