#pragma once

#include "cuda/som/fp16_vectors.h"
#include "som/map_task.h"

namespace texelnet::cuda {

/// Turns the sums of `UnitSums` into new units, by a convolution over the grid. `scratch`
/// is as large as `sums`.
void move_units(const Device& device, const som::MapOptions& options, float radius, Vectors sums,
                float4* scratch, const Fp16Scaling& scaling, Vectors units);

}  // namespace texelnet::cuda
