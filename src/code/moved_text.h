/*
 * A recording does not tell when a library is unloaded. So anonymous code where a library's lay is either
 * that library's, moved onto huge pages, or what a runtime generated there later. This decides which, by the
 * sampled addresses.
 */
#pragma once

#include "symbols/resolver.h"

/* For BINARY_MOVED, after resolve_binary(). Unless the code fits the library, the image becomes that of
 * generated code. */
void verify_moved_text(struct resolution *resolution, const struct finder *finder);
