/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#ifdef __has_feature
#define GCOGEN_HAS_FEATURE(feature) __has_feature (feature)
#else
#define GCOGEN_HAS_FEATURE(feature) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || GCOGEN_HAS_FEATURE(address_sanitizer)
#define GCOGEN_ASAN 1
#include <sanitizer/asan_interface.h>
#else
#define GCOGEN_ASAN 0
#define ASAN_POISON_MEMORY_REGION(address, size) ((void) (address), (void) (size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void) (address), (void) (size))
#endif

#if defined(__SANITIZE_THREAD__) || GCOGEN_HAS_FEATURE(thread_sanitizer)
#define GCOGEN_TSAN 1
#include <sanitizer/tsan_interface.h>
#else
#define GCOGEN_TSAN 0
#endif

#ifdef HAVE_VALGRIND
#include <valgrind/memcheck.h>
#else
#define VALGRIND_STACK_REGISTER(start, end) 0
#define VALGRIND_STACK_DEREGISTER(id) ((void) (id))
#define VALGRIND_MAKE_MEM_DEFINED(address, size) 0
#define VALGRIND_MAKE_MEM_UNDEFINED(address, size) 0
#endif
