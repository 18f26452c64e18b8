/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

/* Is called once the last file is in the list. */
typedef void (*DoneFunc) (const GError *error);

/* Starts to fill a list with a GFile for each file below @folder, from a thread. Dropping the list
 * stops the thread, and @on_done is then not called. */
GListModel *load_files (const char *folder, DoneFunc on_done);

/* Takes @file, and returns whether to go on. */
typedef gboolean (*FoundFunc) (GFile *file, gpointer user_data);

/* The blocking job. Returns FALSE if it has failed or has been stopped. */
gboolean find_files (const char *folder, FoundFunc found, gpointer user_data, GError **error);
