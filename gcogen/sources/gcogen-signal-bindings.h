/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* For language bindings: the arguments of an emission. */

#pragma once

#include <gcogen/consumer/gcogen-reader-bindings.h>
#include <gcogen/sources/gcogen-signal.h>

G_BEGIN_DECLS

GCOGEN_API
GcogenReader *gcogen_emission_create_reader (const GcogenEmission *self);

G_END_DECLS
