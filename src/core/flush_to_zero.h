#pragma once

#ifdef __x86_64__
#include <pmmintrin.h>
#endif

namespace texelnet {

/// While one lives, its thread takes numbers below 2⁻¹²⁶ for zero. Weights that nothing holds up
/// decay to those in training, and Intel's cores work on them many times more slowly.
class FlushToZero {
 public:
  FlushToZero(const FlushToZero&) = delete;
  FlushToZero& operator=(const FlushToZero&) = delete;

#ifdef __x86_64__
  FlushToZero() { _mm_setcsr(before_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
  ~FlushToZero() { _mm_setcsr(before_); }

 private:
  unsigned before_ = _mm_getcsr();
#else
  FlushToZero() = default;
#endif
};

}  // namespace texelnet
