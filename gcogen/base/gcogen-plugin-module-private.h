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

/* The shared and the static library each define these two. The table ends with a zero entry. */
extern const GcogenPluginEntry gcogen_plugin_builtins[];

/* Resolves one of two paths against the shared library's folder, by whether that is in a build
 * tree. The static library has no folder, and gives NULL. */
char *gcogen_library_dup_folder (const char *installed, const char *uninstalled);

/* The folders to search, in order. */
GStrv gcogen_plugin_module_list_folders (void);

/* The module files in the folders, in order, each once. */
GStrv gcogen_plugin_module_list_files (GStrv folders);

/* The error gives the cause, and leaves it to the caller to name the file. */
gboolean gcogen_plugin_module_open (const char *filename, GcogenPluginEntry *entry, GError **error);

G_END_DECLS
