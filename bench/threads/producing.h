/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

guint64 run_spawn (gsize n);
guint64 run_thread_ints (gsize n);
guint64 run_thread_strings (gsize n);
guint64 run_thread_strings_lent (gsize n);
