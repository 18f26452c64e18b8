/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "bench-echo.h"

void io_echo_set_up_one (gsize n);
void io_echo_set_up_many (gsize n);
void io_echo_tear_down (void);
guint64 io_echo_run (gsize n);
