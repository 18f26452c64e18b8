/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/sources/gcogen-entry.h>

/* An entry's three strings share one allocation, which begins at the path and ends with the name. */

/* The root has a depth of 0, and an empty name. */
void gcogen_entry_init_root (GcogenEntry *self, GFile *root);

/* Takes @file, which is NULL if the entry is native. */
void gcogen_entry_init (GcogenEntry *self, const GcogenEntry *parent, const char *name,
                        GFile *file);

void gcogen_entry_clear (gpointer entry);

/* Notes the first thing that goes wrong, after the entry's name. */
void gcogen_entry_fail (GcogenEntry *self, GIOErrorEnum code, const char *reason);
