/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-sanitizers-private.h>
#include <gcogen/base/gcogen-switch-private.h>

/* LeakSanitizer reads only the stack that each thread is on. These show it the others. */

#if GCOGEN_ASAN

/* Around a resume, on the resumer's stack. */
void gcogen_leaks_begin_run (GcogenFiber *fiber);
void gcogen_leaks_end_run (GcogenFiber *fiber);

/* For a fiber that is being cleared. */
void gcogen_leaks_forget (GcogenFiber *fiber);

#endif
