/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/sources/read/gcogen-splitter-private.h>

/* Each takes what @splitter holds. */

GcogenGenerator *gcogen_read_file (GFile *file, const GcogenSplitter *splitter);
GcogenGenerator *gcogen_read_generator (GcogenGenerator *input, const GcogenSplitter *splitter);

/* @stream is NULL for a subprocess with no pipe, and @subprocess for a stream that has none. */
GcogenGenerator *gcogen_read_stream (GInputStream *stream, GSubprocess *subprocess,
                                     const GcogenSplitter *splitter);
