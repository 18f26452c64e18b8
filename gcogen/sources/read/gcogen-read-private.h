/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/sources/read/gcogen-cutter-private.h>

/* Each takes what @cutter holds. */

GcogenGenerator *gcogen_read_file (GFile *file, const GcogenCutter *cutter);
GcogenGenerator *gcogen_read_generator (GcogenGenerator *input, const GcogenCutter *cutter);

/* @stream is NULL for a subprocess with no pipe, and @subprocess for a stream that has none. */
GcogenGenerator *gcogen_read_stream (GInputStream *stream, GSubprocess *subprocess,
                                     const GcogenCutter *cutter);
