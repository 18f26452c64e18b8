/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

/* For a GAsyncReadyCallback: gives a reference to a result that is still good for the `_finish`
 * function after the callback has returned. */
GAsyncResult *gcogen_async_result_keep (GObject *source, GAsyncResult *result);
