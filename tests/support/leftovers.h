/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds the threads and descriptors that a test has left over, and threads that spin. */

#pragma once

/* Takes what the process has now as the normal state. */
void leftovers_set_up (void);

/* Waits until the process is back there, and fails the test if it never is. The library's service
 * threads and GLib's do not count. */
void leftovers_check (void);

/* Waits until all other threads are asleep, and fails the test if one spins instead, during @what. */
void leftovers_wait_for_rest (const char *what);
