/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/sources/walk/gcogen-tree-private.h>

/* The calls of a walk that block. Several threads make them at once, each for a page of its own. */

/* Lists more of the page's folder, into @page and into new pages that follow it. The last of those is
 * unlisted if there is more yet. A folder that is listed whole stays open only if it has subfolders,
 * and @may_stay_open. */
void gcogen_list_page (GcogenTree *tree, GcogenPage *page, gboolean may_stay_open);

/* Gets the attributes of the entries. */
void gcogen_examine_page (GcogenTree *tree, GcogenPage *page);
