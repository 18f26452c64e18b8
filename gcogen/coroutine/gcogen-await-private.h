/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/coroutine/gcogen-await.h>

/* Lets go of the call that the coroutine has awaited, and of its GCOGEN_CANCELLABLE(). */
void gcogen_await_end_call (GcogenCoroutine *co);
