#pragma once

#include <cstring>

#include "core/random.h"

namespace texelnet::gng {

/// The parameters of Fritzke's Growing Neural Gas.
struct Rule {
  int max_nodes = 5000;
  int lambda = 500;                 ///< signals from one insertion to the next
  int max_age = 200;                ///< of an edge
  float winner_rate = 0.05F;        ///< ε1
  float neighbour_rate = 0.0006F;   ///< ε2
  float alpha = 0.5F;               ///< on the errors of the two nodes around a new one
  double beta = 1 - 1.0 / 100'000;  ///< on all errors, after each signal
  /// GNG-U's k, or 0 for plain GNG. A full graph loses its least useful node before an insertion if
  /// the greatest error exceeds k times that node's utility.
  float utility_ratio = 0;
  std::uint64_t seed = 0;

  /// Errors then last for about 20 signals a node.
  static constexpr double default_beta(int nodes) { return 1 - 1 / (20.0 * nodes); }

  /// The point, of `count`, that is this signal.
  TEXELNET_PORTABLE int point(Index signal, int count) const {
    return int((random_bits(seed, signal) >> 32U) * std::uint64_t(count) >> 32U);
  }

  bool operator==(const Rule&) const = default;
};

/// Lazy decay. Errors do not shrink after each signal; what is added to them grows instead. Once a
/// period, before that can overflow, all errors shrink by the whole period's share.
struct Decay {
  explicit Decay(double beta)
      : doublings(float(-std::log2(beta))),
        period(Index(std::fmax(std::fmin(16 / std::fabs(double(doublings)), 0x1p24), 1))),
        shrink(1 / power_of_two(doublings * float(period))) {}

  /// What the squared distance of this signal is multiplied by.
  TEXELNET_PORTABLE float gain(Index signal) const {
    return power_of_two(doublings * float(signal % period));
  }

  /// For x from 0 to 30. Unlike exp2f, it gives the same bits on every device.
  TEXELNET_PORTABLE static float power_of_two(float x) {
    const int whole = int(x);
    const float f = (x - float(whole)) * 0.69314718F;
    float power = 1;
    for (int n = 8; n > 0; --n) power = 1 + power * f * (1 / float(n));
    return power * float(1 << whole);
  }

  float doublings;
  Index period;
  float shrink;
};

/// A squared distance above a node's number, so that the least key is the first nearest node.
using Key = unsigned long long;
constexpr Key no_key = 0x7f7fffff'ffffffff;

TEXELNET_PORTABLE inline Key make_key(float value, int node) {
  std::uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return Key{bits} << 32U | std::uint32_t(node);
}
TEXELNET_PORTABLE inline int node_of(Key key) { return int(std::uint32_t(key)); }
TEXELNET_PORTABLE inline float value_of(Key key) {
  const auto bits = std::uint32_t(key >> 32U);
  float value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

/// The two nearest nodes so far.
struct Winners {
  Key first = no_key, second = no_key;

  /// No node may be offered twice.
  TEXELNET_PORTABLE void offer(Key key) {
    const Key loser = key < first ? first : key;
    first = key < first ? key : first;
    second = loser < second ? loser : second;
  }
};

/// Points and nodes are stored with this many floats: padded with zeros to a multiple of four.
TEXELNET_PORTABLE constexpr int stride_of(int dimensions) { return round_up(dimensions, 4); }

TEXELNET_PORTABLE inline float squared_distance(const float* a, const float* b, int dimensions) {
  float sum = 0;
  for (int i = 0; i < dimensions; ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

TEXELNET_PORTABLE constexpr float moved(float from, float to, float rate) {
  return from + rate * (to - from);
}

}  // namespace texelnet::gng
