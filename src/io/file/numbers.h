#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <span>
#include <string_view>

#include "core/portable.h"

namespace texelnet::io {

static_assert(std::endian::native == std::endian::little, "the file formats assume it");

/// IEEE half precision, as files store it.
struct Half {
  std::uint16_t bits;

  explicit operator float() const {
    const int exponent = (bits >> 10) & 31;
    const int fraction = bits & 1023;
    float size = std::ldexp(float(exponent == 0 ? 2 * fraction : 1024 + fraction), exponent - 25);
    if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
    return (bits & 0x8000) != 0 ? -size : size;
  }
};

/// The upper half of a float.
struct BrainFloat {
  std::uint16_t bits;
  explicit operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16U); }
};

/// One way to store a number in a binary file.
struct NumberType {
  std::string_view name;
  Index bytes;
  void (*to_floats)(const char* from, std::span<float> to);
  double (*to_double)(const char* from);
};

template <class T>
double stored_number(const char* from) {
  T stored;
  std::memcpy(&stored, from, sizeof(T));
  if constexpr (std::is_arithmetic_v<T>) return double(stored);
  return float(stored);
}

template <class T>
constexpr NumberType number_type(std::string_view name) {
  const auto to_floats = [](const char* from, std::span<float> to) {
    for (std::size_t i = 0; i < to.size(); ++i)
      to[i] = float(stored_number<T>(from + i * sizeof(T)));
  };
  return {name, sizeof(T), to_floats, stored_number<T>};
}

/// What an array of this shape takes; -1 if a length is negative, or the product overflows.
inline Index array_bytes(std::span<const Index> shape, const NumberType& type) {
  Index size = type.bytes;
  for (const Index length : shape) {
    if (length < 0 || __builtin_mul_overflow(size, length, &size)) return -1;
  }
  return size;
}

/// From big-endian.
inline void swap_bytes(std::span<char> numbers, const NumberType& type) {
  for (auto at = numbers.begin(); at != numbers.end() && type.bytes > 1; at += type.bytes) {
    std::reverse(at, at + type.bytes);
  }
}

inline std::string_view bytes_of(std::span<const float> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

}  // namespace texelnet::io
