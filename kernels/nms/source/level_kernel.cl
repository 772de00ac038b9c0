#include "common/prelude.cl"
#include "nms/params.h"
#include "nms/source/params.h"

// Replaces a level for a run that lays its head out otherwise than the last. Unlike a transfer, a
// launch takes its data along at once.
KERNEL void store_level(__global Level* levels, uint number, Level level) {
  levels[number] = level;
}
