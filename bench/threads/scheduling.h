/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

guint64 run_post (gsize n);

void set_up_strand (gsize n);
guint64 run_strand (gsize n);

void set_up_timers (gsize n);
guint64 run_timers (gsize n);

void tear_down_scheduling (void);
