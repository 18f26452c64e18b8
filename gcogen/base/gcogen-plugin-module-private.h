/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-plugin.h>

G_BEGIN_DECLS

/* Describing comes apart from registering, so that a second copy of a module is refused by its
 * name before it tries to register the same GType again. */
typedef struct
{
  GcogenPluginKind (*describe) (const char **name, const char **description);
  GType (*register_type) (void);
} GcogenPluginEntry;

/* The shared and the static library each define these two. The table ends with a zero entry, and
 * the folder may be NULL. */
extern const GcogenPluginEntry gcogen_plugin_builtins[];
char *gcogen_plugin_dup_own_folder (void);

/* The folders to search, in order. */
GStrv gcogen_plugin_module_list_folders (void);

/* The module files in the folders, in order, each once. */
GStrv gcogen_plugin_module_list_files (GStrv folders);

/* The error gives the cause, and leaves it to the caller to name the file. */
gboolean gcogen_plugin_module_open (const char *filename, GcogenPluginEntry *entry, GError **error);

G_END_DECLS
