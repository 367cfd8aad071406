#pragma once

#include "cuda/runtime/launch.cuh"
#include "cuda/runtime/mma.cuh"

/// Instructions that C++ cannot spell, each with what older GPUs do in its place.
namespace texelnet::cuda::passes {

/// From sm_90 on, the kernel's blocks may start while the kernel before it still runs. It must call
/// `await_previous_kernel` before it touches a plane.
template <class Job>
void launch_early(const Device& device, void (*kernel)(Job), const Launch& shape, const Job& job) {
  cudaFuncAttributes compiled{};
  static const bool has_wait =
      cudaFuncGetAttributes(&compiled, kernel) == cudaSuccess && compiled.ptxVersion >= 90;
  const bool can_wait = has_wait && device.allows_hopper() && device.properties().major >= 9;
  cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{shape.blocks,    shape.threads, std::size_t(shape.shared_bytes),
                                  device.stream(), &early,        can_wait ? 1u : 0u};
  check(cudaLaunchKernelEx(&config, kernel, job));
}

/// Also lets the next kernel start early.
__device__ inline void await_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

/// Tells the compiler that all lanes of the warp hold this value, and keeps it from working the
/// value out again at every use.
__device__ inline unsigned uniform(unsigned value) { return __shfl_sync(all_lanes, value, 0); }

/// Keeps the compiler from working out, ahead of a loop, all that follows from a value. The results
/// would take more registers than there are.
__device__ inline int pinned(int value) {
  asm volatile("" : "+r"(value));
  return value;
}

/// first + count · bytes in the device's memory, as one instruction that the compiler leaves whole.
__device__ inline char* advanced(char* first, unsigned count, unsigned bytes) {
  asm("mad.wide.u32 %0, %1, %2, %0;" : "+l"(first) : "r"(count), "r"(bytes));
  __builtin_assume(__isGlobal(first));
  return first;
}

/// Stores into the device's memory with no branch, which would keep stores from overlapping.
__device__ inline void store_if(bool condition, float* to, float value) {
  asm volatile(
      "{ .reg .pred p; setp.ne.b32 p, %0, 0; @p st.global.f32 [%1], %2; }" ::"r"(int(condition)),
      "l"(to), "f"(value));
}

__device__ inline void store_if(bool condition, uint2* to, uint2 value) {
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %0, 0; @p st.global.v2.b32 [%1], {%2,%3}; }" ::"r"(
                   int(condition)),
               "l"(to), "r"(value.x), "r"(value.y));
}

__device__ inline void store_if(bool condition, float4* to, float4 value) {
  asm volatile(
      "{ .reg .pred p; setp.ne.b32 p, %0, 0; @p st.global.v4.f32 [%1], {%2,%3,%4,%5}; }" ::"r"(
          int(condition)),
      "l"(to), "f"(value.x), "f"(value.y), "f"(value.z), "f"(value.w));
}

/// Shared memory goes by 32-bit addresses here, and this is the block's first.
__device__ inline unsigned shared_start() {
  extern __shared__ uint4 chunks[];
  return uniform(unsigned(__cvta_generic_to_shared(chunks)));
}

template <class T>
__device__ T& shared_at(unsigned address) {
  return *static_cast<T*>(__cvta_shared_to_generic(address));
}

/// Starts to copy a uint2 or a uint4 into shared memory, or to clear it there.
template <class T>
__device__ void copy_async(unsigned to, const void* from, bool clear = false) {
#if __CUDA_ARCH__ >= 800
  if constexpr (sizeof(T) == 16) {
    asm volatile(
        "{ .reg .pred p; setp.ne.b32 p, %2, 0; cp.async.cg.shared.global [%0], [%1], 16, p; }" ::
            "r"(to),
        "l"(from), "r"(int(clear)));
  } else {
    asm volatile(
        "{ .reg .pred p; setp.ne.b32 p, %2, 0; cp.async.ca.shared.global [%0], [%1], 8, p; }" ::"r"(
            to),
        "l"(from), "r"(int(clear)));
  }
#else
  shared_at<T>(to) = clear ? T{} : __ldg(static_cast<const T*>(from));
#endif
}

/// Waits for the calling thread's copies.
__device__ inline void await_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/// `pack_half2` after a ReLU.
__device__ inline unsigned pack_rectified(float low, float high) {
#if __CUDA_ARCH__ >= 800
  unsigned pair;
  asm("cvt.rn.relu.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
#else
  return pack_half2(fmaxf(low, 0), fmaxf(high, 0));
#endif
}

/// Of two pairs of halves.
__device__ inline unsigned sum_of_pairs(unsigned a, unsigned b) {
  asm("add.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
  return a;
}

/// The same, and then a ReLU.
__device__ inline unsigned rectified_sum_of_pairs(unsigned a, unsigned b) {
#if __CUDA_ARCH__ >= 800
  asm("fma.rn.relu.f16x2 %0, %0, %2, %1;" : "+r"(a) : "r"(b), "r"(pack_half2(1, 1)));
  return a;
#else
  a = sum_of_pairs(a, b);
  const float2 sum = __half22float2(reinterpret_cast<const __half2&>(a));
  return pack_rectified(sum.x, sum.y);
#endif
}

__device__ inline float fast_reciprocal(float x) {
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

__device__ inline float fast_sigmoid(float x) {
  x *= -1.44269504f;
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return fast_reciprocal(1 + x);
}

}  // namespace texelnet::cuda::passes
