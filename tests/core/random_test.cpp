#include "core/random.h"

#include <doctest/doctest.h>

#include <set>

namespace texelnet {

TEST_CASE("a shuffle visits every position once") {
  for (const Index count : {1, 2, 3, 16, 17, 1000}) {
    std::set<Index> seen;
    for (Index i = 0; i < count; ++i) seen.insert(shuffled(i, count, 7));
    CHECK_EQ(std::ssize(seen), count);
    CHECK_EQ(*seen.begin(), 0);
    CHECK_EQ(*seen.rbegin(), count - 1);
  }
}

TEST_CASE("shuffles with different keys have little in common") {
  int same = 0;
  for (Index i = 0; i < 1000; ++i) same += int(shuffled(i, 1000, 1) == shuffled(i, 1000, 2));
  CHECK_LT(same, 10);
}

TEST_CASE("normal numbers have mean 0 and variance 1") {
  Random random(5);
  double sum = 0;
  double squares = 0;
  for (int i = 0; i < 100'000; ++i) {
    const double value = random.normal();
    sum += value;
    squares += value * value;
  }
  CHECK_LT(std::abs(sum / 100'000), 0.01);
  CHECK_LT(std::abs(squares / 100'000 - 1), 0.02);
}

}  // namespace texelnet
