/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the typed parts of the VAPI compile to. It is not for use from C. */

#pragma once

#include <gcogen/bindings/vala/gcogen-vala-combine.h>
#include <gcogen/bindings/vala/gcogen-vala-model.h>
#include <gcogen/bindings/vala/gcogen-vala-operators.h>
#include <gcogen/bindings/vala/gcogen-vala-produce.h>
