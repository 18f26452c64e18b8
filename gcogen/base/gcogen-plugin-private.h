/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-plugin.h>

G_BEGIN_DECLS

/* Any thread may call these. The first call loads the modules; a name that has been found once is
 * found again without a lock. */

/* Returns G_TYPE_INVALID, with a GCOGEN_PLUGIN_ERROR, on failure. */
GType gcogen_plugin_find_type (GcogenPluginKind kind, GType required_interface, const char *name,
                               GError **error);

/* The names that gcogen_plugin_find_type() accepts, sorted. */
GStrv gcogen_plugin_list_names (GcogenPluginKind kind, GType required_interface);

G_END_DECLS
