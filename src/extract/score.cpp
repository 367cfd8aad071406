#include "extract/score.h"

#include <cmath>

namespace texelnet::extract {
namespace {

/// For a wrong pixel: the share of the truth around it that differs from it, weighted by nearness.
double distortion(GreyView truth, Index x, Index y) {
  double differing = 0;
  double all = 0;
  for (Index v = y - 2; v <= y + 2; ++v) {
    for (Index u = x - 2; u <= x + 2; ++u) {
      if (u == x && v == y) continue;
      const double weight = 1 / std::sqrt(double((u - x) * (u - x) + (v - y) * (v - y)));
      const bool is_inside = u >= 0 && v >= 0 && u < truth.columns() && v < truth.rows();
      all += weight;
      if (is_inside && is_text(truth(v, u)) == is_text(truth(y, x))) differing += weight;
    }
  }
  return differing / all;
}

Index count_mixed_blocks(GreyView truth) {
  Index mixed = 0;
  for (Index top = 0; top + 8 <= truth.rows(); top += 8) {
    for (Index left = 0; left + 8 <= truth.columns(); left += 8) {
      Index black = 0;
      for (Index i = 0; i < 64; ++i) black += Index(is_text(truth(top + i / 8, left + i % 8)));
      mixed += Index(black % 64 != 0);
    }
  }
  return mixed;
}

}  // namespace

Score score(GreyView mask, GreyView truth) {
  Index marked = 0;
  Index wanted = 0;
  Index both = 0;
  double distortions = 0;
  for (Index y = 0; y < mask.rows(); ++y) {
    for (Index x = 0; x < mask.columns(); ++x) {
      marked += Index(is_text(mask(y, x)));
      wanted += Index(is_text(truth(y, x)));
      both += Index(is_text(mask(y, x)) && is_text(truth(y, x)));
      if (is_text(mask(y, x)) != is_text(truth(y, x))) distortions += distortion(truth, x, y);
    }
  }
  const auto percent = [](Index part, Index whole) {
    return whole == 0 ? 100 : 100 * double(part) / double(whole);
  };
  return {
      percent(2 * both, marked + wanted), percent(both, marked), percent(both, wanted),
      10 * std::log10(double(mask.rows() * mask.columns()) / double(marked + wanted - 2 * both)),
      distortions / double(std::max<Index>(count_mixed_blocks(truth), 1))};
}

}  // namespace texelnet::extract
