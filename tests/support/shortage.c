/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "shortage.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <unistd.h>

static gboolean refuses;

void
test_refuse_threads (gboolean refuse)
{
  g_atomic_int_set (&refuses, refuse);
}

/* No real limit would do: root is exempt from the one on threads, and valgrind answers a stack that is
 * too large with an error that GLib takes for fatal. */
int
pthread_create (pthread_t *newthread, const pthread_attr_t *attr, void *(*start_routine) (void *),
                void *arg)
{
  __typeof__ (&pthread_create) real = dlsym (RTLD_NEXT, "pthread_create");

  return g_atomic_int_get (&refuses) ? EAGAIN : real (newthread, attr, start_routine, arg);
}

int
test_accept4 (int fd, __SOCKADDR_ARG address, socklen_t *length, int flags)
{
  __typeof__ (&accept4) real = dlsym (RTLD_NEXT, "accept4");
  int spare = dup (fd);

  if (spare < 0)
    return -1;
  close (spare);
  return real (fd, address, length, flags);
}
