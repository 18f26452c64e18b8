/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/sources/gcogen-entry.h>

/* An entry's three strings share one block, which begins at the path and ends with the name. */

/* What gcogen_entry_set_info() and its callers need of GIO. */
#define GCOGEN_ENTRY_ATTRIBUTES G_FILE_ATTRIBUTE_STANDARD_NAME "," G_FILE_ATTRIBUTE_STANDARD_TYPE

void gcogen_entry_init_root (GcogenEntry *self, GFile *root);
void gcogen_entry_init (GcogenEntry *self, const GcogenEntry *parent, const char *name);
void gcogen_entry_clear (gpointer entry);

/* Takes the type from @info, unless that is known. */
void gcogen_entry_set_info (GcogenEntry *self, GFileInfo *info, gboolean keeps_info);

/* These make an error that begins with the entry's path. */
void gcogen_entry_set_error (const GcogenEntry *self, GIOErrorEnum code, const char *reason,
                             GError **error);
void gcogen_entry_set_errno (const GcogenEntry *self, int code, GError **error);
void gcogen_entry_set_loop_error (const GcogenEntry *self, GError **error);
