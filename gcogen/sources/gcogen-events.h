/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-generator.h>

G_BEGIN_DECLS

GCOGEN_API
GcogenGenerator *gcogen_interval (GTimeSpan interval);

GCOGEN_API
GcogenGenerator *gcogen_accept_connections (GSocket *listener);

G_END_DECLS
