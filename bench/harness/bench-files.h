/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Workloads that read the file or folder at bench_fixture(). */
#pragma once

#include "bench.h"

G_BEGIN_DECLS

/* A file of n lines of 60 bytes, the newline included. The checksum adds up
 * bench_line_checksum() of each line, taken without its newline. */
extern const BenchWorkload bench_lines;

/* The same with a NUL for each newline, and the same in Cyrillic and CJK. */
extern const BenchWorkload bench_records;
extern const BenchWorkload bench_foreign_lines;

/* A file of n words, ten to a line. The checksum adds up their lengths. */
extern const BenchWorkload bench_words;

/* A folder of n files, named from 0 up, each of 1 to 20 KiB of such lines. */
extern const BenchWorkload bench_small_files;
char *bench_small_file_path (const char *folder, gsize i);

static inline guint64
bench_line_checksum (const char *line, gsize length)
{
  return length + (guchar) line[0];
}

/* A folder with n entries below it, in subfolders of a few hundred empty files. The checksum adds
 * up bench_entry_checksum() of each entry's base name and type; the top folder is not an entry. */
extern const BenchWorkload bench_walk;
guint64 bench_entry_checksum (const char *name, gboolean is_directory);

/* Makes a folder of n empty files, unless it is there, and returns its path. */
char *bench_flat_folder (gsize n);

G_END_DECLS
