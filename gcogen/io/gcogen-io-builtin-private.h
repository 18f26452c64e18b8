/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/io/gcogen-io-backend.h>

/* The back ends that need no plugin. */

G_DECLARE_FINAL_TYPE (GcogenIoPoll, gcogen_io_poll, GCOGEN, IO_POLL, GObject)

#ifdef __linux__
G_DECLARE_FINAL_TYPE (GcogenIoEpoll, gcogen_io_epoll, GCOGEN, IO_EPOLL, GObject)
#endif
