#include "extract/score.h"

#include <doctest/doctest.h>

namespace texelnet::extract {

TEST_CASE("the F-measure is the harmonic mean of precision and recall") {
  GreyImage mask(1, 10, 255);
  GreyImage truth = mask;
  CHECK_EQ(score(mask, truth).f_measure, 100);
  for (const Index x : {0, 1, 2, 3}) truth(0, x) = 0;
  CHECK_EQ(score(mask, truth).f_measure, 0);
  for (const Index x : {3, 4}) mask(0, x) = 0;
  CHECK_EQ(score(mask, truth).precision, 50);
  CHECK_EQ(score(mask, truth).recall, 25);
  CHECK_EQ(score(mask, truth).f_measure, doctest::Approx(100.0 / 3));
}

}  // namespace texelnet::extract
