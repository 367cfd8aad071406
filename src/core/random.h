#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "core/portable.h"

namespace texelnet {

/// Number `counter` of the stream `key`, by SplitMix64's mixing function. It has no state, so any
/// thread on any device can draw any number, and a resumed run needs only its position.
TEXELNET_PORTABLE constexpr std::uint64_t random_bits(std::uint64_t key, std::uint64_t counter) {
  std::uint64_t bits = key;
  for (int round = 0; round < 2; ++round) {
    bits += (round == 0 ? 1 : counter) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    bits ^= bits >> 31U;
  }
  return bits;
}

/// Element `position` of a random permutation of 0 .. count - 1, with no table. A Feistel network
/// permutes the next power of four, and is applied again until the result is in range.
TEXELNET_PORTABLE constexpr Index shuffled(Index position, Index count, std::uint64_t key) {
  unsigned half = 1;
  while ((Index{1} << (2 * half)) < count) ++half;
  const std::uint64_t mask = (std::uint64_t{1} << half) - 1;
  do {
    std::uint64_t left = std::uint64_t(position) >> half;
    std::uint64_t right = std::uint64_t(position) & mask;
    for (std::uint64_t round = 0; round < 4; ++round) {
      const std::uint64_t mixed = left ^ (random_bits(key, 4 * right + round) & mask);
      left = right;
      right = mixed;
    }
    position = Index(left << half | right);
  } while (position >= count);
  return position;
}

/// Walks along one stream of `random_bits`.
class Random {
 public:
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0) : key_(random_bits(seed, stream)) {}

  std::uint64_t bits() { return random_bits(key_, counter_++); }

  /// From 0 to count - 1.
  Index below(Index count) { return Index(bits() % std::uint64_t(count)); }

  float uniform(float low = 0, float high = 1) {
    return low + (high - low) * float(bits() >> 40U) * 0x1p-24F;
  }

  float log_uniform(float low, float high) { return low * std::pow(high / low, uniform()); }

  bool chance(float probability) { return uniform() < probability; }

  float normal() {
    const float radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi_v<float> * uniform());
  }

 private:
  std::uint64_t key_;
  std::uint64_t counter_ = 0;
};

}  // namespace texelnet
