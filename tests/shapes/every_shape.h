/* One root with every shape of field, for fuzzers and for comparing platforms. The sample and its files are
 * the same on each. Its callbacks are safe whatever a file holds, and a load changes nothing but the root.
 * A program that uses it also needs an implementation of stb_ds. */
#ifndef TESTS_SHAPES_EVERY_SHAPE_H
#define TESTS_SHAPES_EVERY_SHAPE_H

#include <cairn/cairn.h>

CAIRN_BEGIN_C

typedef struct EveryShape EveryShape;
CAIRN_DECLARE(EveryShape);

/* The sample, made with malloc. Free it with cairn_free(context, CAIRN_ROOT(EveryShape, pointer), NULL). */
EveryShape *every_shape_build(void);

/* Makes the sample's grid of squares large enough to be saved in planes, and drops its other grids. */
void every_shape_deepen(EveryShape *all);

/* The two shapes that are global by nature, as an optional second root: a static variable, and the mutable
 * members of a data table. Each call puts the sample's values back. They own no memory. */
cairn_root every_shape_globals(void);

CAIRN_END_C

#endif
