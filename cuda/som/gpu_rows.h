#pragma once

#include "cuda/runtime/device.h"
#include "data/row_set.h"

namespace texelnet::cuda {

/// Borrows rows that lie on the device. Unless they are whole, aligned quads with no gaps, as the
/// kernels need, they are copied there once.
std::unique_ptr<data::GpuRows> make_gpu_rows(const Device& device, MatrixView<const float> rows);

/// Copies the host's rows to the device.
std::unique_ptr<data::GpuRows> upload_gpu_rows(const Device& device, MatrixView<const float> rows);

/// `data::describe_columns` for rows on the device.
std::vector<data::Column> describe_columns(const Device& device, MatrixView<const float> rows);

}  // namespace texelnet::cuda
