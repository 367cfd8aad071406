#pragma once

#include "cuda/runtime/device.h"
#include "mlp/backend.h"

namespace texelnet::cuda {

/// A bare matrix product, with no bias and no activation, for `bench matmul`.
std::unique_ptr<mlp::RowEngine> make_product_engine(const Device& device,
                                                    const Matrix<float>& weights,
                                                    mlp::ProductMethod method);

}  // namespace texelnet::cuda
