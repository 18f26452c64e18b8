/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "allocations.h"

#include <errno.h>
#include <gcogen/base/gcogen-sanitizers-private.h>
#include <stdlib.h>

static gboolean is_counting;
static gsize n_allocations;

/* Relaxed, so that counting adds no order between threads that would hide a race. */
static void
count (void)
{
  if (__atomic_load_n (&is_counting, __ATOMIC_RELAXED))
    __atomic_fetch_add (&n_allocations, 1, __ATOMIC_RELAXED);
}

#if GCOGEN_ASAN || GCOGEN_TSAN

int __sanitizer_install_malloc_and_free_hooks (void (*on_malloc) (const volatile void *, size_t),
                                               void (*on_free) (const volatile void *));

static void
on_malloc (const volatile void *block, size_t size)
{
  count ();
}

static void
on_free (const volatile void *block)
{
}

__attribute__ ((constructor)) static void
install_hooks (void)
{
  __sanitizer_install_malloc_and_free_hooks (on_malloc, on_free);
}

#else

/* These stand in front of the C library's, for the whole program. */

void *__libc_malloc (size_t size);
void *__libc_calloc (size_t nmemb, size_t size);
void *__libc_realloc (void *ptr, size_t size);
void *__libc_memalign (size_t alignment, size_t size);

#pragma GCC visibility push(default)

void *
malloc (size_t size)
{
  count ();
  return __libc_malloc (size);
}

void *
calloc (size_t nmemb, size_t size)
{
  count ();
  return __libc_calloc (nmemb, size);
}

void *
realloc (void *ptr, size_t size)
{
  count ();
  return __libc_realloc (ptr, size);
}

void *
aligned_alloc (size_t alignment, size_t size)
{
  count ();
  return __libc_memalign (alignment, size);
}

int
posix_memalign (void **memptr, size_t alignment, size_t size)
{
  *memptr = aligned_alloc (alignment, size);
  return *memptr != NULL ? 0 : ENOMEM;
}

#pragma GCC visibility pop

#endif

void
test_allocations_begin (void)
{
  __atomic_store_n (&n_allocations, 0, __ATOMIC_RELAXED);
  __atomic_store_n (&is_counting, TRUE, __ATOMIC_RELAXED);
}

gsize
test_allocations_end (void)
{
  __atomic_store_n (&is_counting, FALSE, __ATOMIC_RELAXED);
  return __atomic_load_n (&n_allocations, __ATOMIC_RELAXED);
}
