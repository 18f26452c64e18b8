/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/coroutine/gcogen-frame.h>

G_BEGIN_DECLS

/**
 * GcogenIoMode:
 * @GCOGEN_IO_MODE_READ: read a file that exists
 * @GCOGEN_IO_MODE_TRUNCATE: write a file, which is created or emptied
 * @GCOGEN_IO_MODE_APPEND: write at the end of a file, which is created if it is missing
 * @GCOGEN_IO_MODE_UPDATE: read and write a file, which is created if it is missing
 *
 * What gcogen_io_open() opens a file for.
 */
typedef enum
{
  GCOGEN_IO_MODE_READ,
  GCOGEN_IO_MODE_TRUNCATE,
  GCOGEN_IO_MODE_APPEND,
  GCOGEN_IO_MODE_UPDATE,
} GcogenIoMode;

#define GCOGEN_TYPE_IO (gcogen_io_get_type ())

/**
 * GcogenIo:
 *
 * A socket, a pipe or a file that coroutines can await. Any thread may use it.
 */
GCOGEN_API
G_DECLARE_FINAL_TYPE (GcogenIo, gcogen_io, GCOGEN, IO, GObject)

GCOGEN_API
GcogenIo *gcogen_io_new_for_fd (int fd, GError **error);

GCOGEN_API
GcogenIo *gcogen_io_new_for_socket (GSocket *socket);

GCOGEN_API
GcogenIo *gcogen_io_new_socket (GSocketFamily family, GSocketType type, GError **error);

GCOGEN_API
GcogenIo *gcogen_io_new_listener (GSocketAddress *address, GError **error);

GCOGEN_API
GcogenIo *gcogen_io_open (GcogenCoroutine *co, const char *path, GcogenIoMode mode, GError **error);

GCOGEN_API
GSocket *gcogen_io_get_socket (GcogenIo *self);

GCOGEN_API
void gcogen_io_close (GcogenIo *self);

GCOGEN_AVAILABLE_IN_1_1
gboolean gcogen_io_await_close (GcogenCoroutine *co, GcogenIo *io, GError **error);

GCOGEN_API
GcogenIo *gcogen_io_accept (GcogenCoroutine *co, GcogenIo *listener, GError **error);

GCOGEN_API
gboolean gcogen_io_connect (GcogenCoroutine *co, GcogenIo *io, GSocketAddress *address,
                            GError **error);

GCOGEN_API
gssize gcogen_io_read (GcogenCoroutine *co, GcogenIo *io, gpointer buffer, gsize size,
                       GError **error);

GCOGEN_API
gboolean gcogen_io_read_all (GcogenCoroutine *co, GcogenIo *io, gpointer buffer, gsize size,
                             gsize *bytes_read, GError **error);

GCOGEN_API
gssize gcogen_io_readv (GcogenCoroutine *co, GcogenIo *io, const GInputVector *vectors,
                        gsize n_vectors, GError **error);

GCOGEN_API
gssize gcogen_io_write (GcogenCoroutine *co, GcogenIo *io, gconstpointer buffer, gsize size,
                        GError **error);

GCOGEN_API
gboolean gcogen_io_write_all (GcogenCoroutine *co, GcogenIo *io, gconstpointer buffer, gsize size,
                              gsize *bytes_written, GError **error);

GCOGEN_API
gssize gcogen_io_writev (GcogenCoroutine *co, GcogenIo *io, const GOutputVector *vectors,
                         gsize n_vectors, GError **error);

GCOGEN_API
gboolean gcogen_io_writev_all (GcogenCoroutine *co, GcogenIo *io, const GOutputVector *vectors,
                               gsize n_vectors, gsize *bytes_written, GError **error);

GCOGEN_API
gssize gcogen_io_read_at (GcogenCoroutine *co, GcogenIo *io, goffset offset, gpointer buffer,
                          gsize size, GError **error);

GCOGEN_API
gboolean gcogen_io_write_all_at (GcogenCoroutine *co, GcogenIo *io, goffset offset,
                                 gconstpointer buffer, gsize size, gsize *bytes_written,
                                 GError **error);

GCOGEN_API
goffset gcogen_io_query_size (GcogenCoroutine *co, GcogenIo *io, GError **error);

GCOGEN_API
gboolean gcogen_io_sync (GcogenCoroutine *co, GcogenIo *io, GError **error);

GCOGEN_API
gssize gcogen_io_receive (GcogenCoroutine *co, GcogenIo *io, GSocketAddress **address,
                          gpointer buffer, gsize size, GError **error);

GCOGEN_API
gboolean gcogen_io_send (GcogenCoroutine *co, GcogenIo *io, GSocketAddress *address,
                         gconstpointer buffer, gsize size, GError **error);

GCOGEN_API
gboolean gcogen_io_wait (GcogenCoroutine *co, GcogenIo *io, GIOCondition condition, GError **error);

GCOGEN_API
const char *gcogen_io_get_backend_name (GcogenCoroutine *co);

G_END_DECLS
