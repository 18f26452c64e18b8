/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* Counts the calls that any thread makes to malloc() and its kin between these two. Under valgrind,
 * which replaces the allocator unseen, the count is 0. */
void test_allocations_begin (void);
gsize test_allocations_end (void);
