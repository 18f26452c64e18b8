/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/io/gcogen-io-reactor-private.h>
#include <gcogen/io/gcogen-io.h>
#include <gcogen/waiter/gcogen-alarm-private.h>
#include <sys/uio.h>

typedef enum
{
  GCOGEN_IO_KIND_STREAM,   /* a stream socket */
  GCOGEN_IO_KIND_DATAGRAM, /* any other socket */
  GCOGEN_IO_KIND_PIPE,     /* or a terminal, or another device that can be polled */
  GCOGEN_IO_KIND_FILE,
} GcogenIoKind;

typedef enum
{
  GCOGEN_IO_PHASE_TRYING,
  GCOGEN_IO_PHASE_WAITING,
  GCOGEN_IO_PHASE_PAUSING,
  GCOGEN_IO_PHASE_IN_THREAD,
} GcogenIoPhase;

typedef struct _GcogenIoOperation GcogenIoOperation;
typedef struct _GcogenIoCall GcogenIoCall;

/* The state of the one operation that an I/O object has in each direction. It belongs to the
 * coroutine that has claimed it. */
struct _GcogenIoOperation
{
  GcogenWait wait;
  GcogenIo *io;
  GcogenWaiter *owner; /* under the object's lock */
  GcogenAlarm *pause;
  GcogenIoPhase phase;
  guint misses;        /* how many operations in a row have had to wait */
  gboolean must_wait;  /* before the next try */
  gboolean must_pause; /* likewise, for what no descriptor announces */

  /* What is left to transfer, and what has been. */
  const struct iovec *vectors;
  gsize n_vectors;
  struct iovec first; /* the rest of vectors[0] */
  goffset offset;     /* or -1 for the descriptor's own position */
  gsize total;

  gssize (*block) (GcogenIoOperation *operation);
  gssize thread_result;
};

struct _GcogenIo
{
  GObject parent_instance;

  int fd;
  GcogenIoKind kind;
  char *name;      /* for messages, if it was opened by one */
  GSocket *socket; /* if there is one, it owns the descriptor */

  GMutex lock;
  gboolean is_closed;
  gboolean is_socket_shared; /* so that it may have been closed from outside */
  GcogenIoOperation operations[2];
};

/* An operation's arguments. A frame makes this anew each time it is resumed. Results are a count, or
 * a negated errno. */
struct _GcogenIoCall
{
  GIOCondition direction;
  const char *failure; /* what went wrong, untranslated */
  /* Runs once, when the operation has been claimed. Optional. */
  void (*begin) (GcogenIoOperation *operation, GcogenIoCall *call);
  /* Tries without blocking. */
  gssize (*attempt) (GcogenIoOperation *operation, GcogenIoCall *call);
  /* For a file, which cannot be waited for: does the work on a thread. */
  gssize (*block) (GcogenIoOperation *operation);
  /* Takes note of a success, and tells whether there is more to do. Optional. */
  gboolean (*advance) (GcogenIoOperation *operation, GcogenIoCall *call, gsize count);
  /* Whether a back end may move the operation's first vector by itself. */
  gboolean lends_buffer;
  /* Whether it has its answer at once, even on a pipe that must be waited for. */
  gboolean is_immediate;
  /* Set when the operation has ended, however it did. */
  gboolean has_ended;
  gsize total;
};

/* The await behind all operations. Returns the last result, or -1 after a failure, and in a frame
 * that has to return. */
gssize gcogen_io_run (GcogenCoroutine *co, GcogenIo *io, GcogenIoCall *call, GError **error);

/* Gives the operation to @owner, with a reference to the object. */
gboolean gcogen_io_operation_claim (GcogenIoOperation *operation, GcogenWaiter *owner,
                                    GError **error);
void gcogen_io_operation_release (GcogenIoOperation *operation);

gboolean gcogen_io_check_open (GcogenIo *self, GError **error);

/* @what is untranslated. */
void gcogen_io_set_errno (GError **error, const char *what, int code);
