/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gtk/gtk.h>

/* Shows the "string" of each item of @list, which it takes, in a GtkListView with a selection. It
 * returns once the window has been drawn. */
GtkWindow *list_window_new (GListModel *list, GType item_type);
