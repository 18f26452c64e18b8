/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* Closes @fd on a thread, because on FUSE or NFS that waits for the server. Any thread may call it. */
void gcogen_close_in_background (int fd);

/* How many of those descriptors are still open. */
int gcogen_count_background_closes (void);
