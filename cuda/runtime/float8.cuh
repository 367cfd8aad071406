#pragma once

namespace texelnet::cuda {

/// Eight floats in registers, from two 16-byte loads.
struct alignas(16) Float8 {
  __device__ Float8(float4 a, float4 b) : at{a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w} {}

  __device__ void operator+=(const Float8& other) {
#pragma unroll
    for (int i = 0; i < 8; ++i) at[i] += other.at[i];
  }

  float at[8];
};

}  // namespace texelnet::cuda
