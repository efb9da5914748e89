/* What a picture says about where a frame's code is. */
#pragma once

#include "model/labels.h"

/*
 * Its binary, and how it ran if it is a method: "base.apk (70% interpreted, 30% jit)". Empty for a
 * thread. The caller frees it.
 */
char *label_place(const struct label *label);
