/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Workloads whose elements own memory. */
#pragma once

#include "bench.h"

#include <gio/gio.h>

G_BEGIN_DECLS

/* The producer makes string i with bench_string_new(). The consumer adds up
 * bench_string_checksum(), and each string is freed with g_free(). */
extern const BenchWorkload bench_strings;
char *bench_string_new (gsize i);
guint64 bench_string_checksum (const char *string);

/* The text of string i, for a producer that lends it. It needs bench_strings_set_up(). */
const char *bench_string_lend (gsize i);
void bench_strings_set_up (gsize n);

/* The same with strings of BENCH_SHORT_STRING_LENGTH bytes. Both functions need the set-up. */
extern const BenchWorkload bench_short_strings;
#define BENCH_SHORT_STRING_LENGTH 32
const char *bench_short_string_lend (gsize i);
char *bench_short_string_new (gsize i);

/* The n objects of bench_objects_array(), made by bench_objects_set_up(), go into a model.
 * The checksum is the count kept by bench_objects_listen(). */
extern const BenchWorkload bench_objects;
void bench_objects_set_up (gsize n);
GObject **bench_objects_array (void);

/* Connects the model's one listener, which adds the number of new items to @count. */
void bench_objects_listen (GListModel *model, guint64 *count);

/* n strings go into a sorted list on screen. The checksum is its length. */
extern const BenchWorkload bench_sorted_rows;

G_END_DECLS
