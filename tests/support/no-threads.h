/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* While @refuse holds, no thread of this process can start another. */
void test_refuse_threads (gboolean refuse);
