/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Stands in front of the C library. No real limit would do: root is exempt from the one on threads,
 * and valgrind answers a stack that is too large with an error that GLib takes for fatal. */

#include "no-threads.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>

static gboolean refuses;

void
test_refuse_threads (gboolean refuse)
{
  g_atomic_int_set (&refuses, refuse);
}

int
pthread_create (pthread_t *newthread, const pthread_attr_t *attr, void *(*start_routine) (void *),
                void *arg)
{
  __typeof__ (&pthread_create) real = dlsym (RTLD_NEXT, "pthread_create");

  return g_atomic_int_get (&refuses) ? EAGAIN : real (newthread, attr, start_routine, arg);
}
