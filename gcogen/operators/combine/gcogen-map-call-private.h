/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/operators/gcogen-concurrent-map.h>
#include <gcogen/operators/gcogen-reply-private.h>

/* One call of a concurrent map's function, as a generator of one result. So it starts at the first
 * pull, and a close cancels it and waits for it. It keeps the first element of @run. @callback must
 * last until it has closed. */
typedef GcogenGenerator *(*GcogenMapCallNew) (const GcogenCallback *callback, const GcogenRun *run);

/* For a GcogenFiberMapFunc, and for a GcogenAsyncElementFunc. */
GcogenGenerator *gcogen_map_call_new_fiber (const GcogenCallback *callback, const GcogenRun *run);
GcogenGenerator *gcogen_map_call_new_async (const GcogenCallback *callback, const GcogenRun *run);
