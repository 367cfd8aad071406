#include "text/score.h"

namespace texelnet::text {

Score score(GreyView mask, GreyView truth) {
  Index marked = 0;
  Index wanted = 0;
  Index both = 0;
  for (Index y = 0; y < mask.rows(); ++y) {
    for (Index x = 0; x < mask.columns(); ++x) {
      marked += Index(is_text(mask(y, x)));
      wanted += Index(is_text(truth(y, x)));
      both += Index(is_text(mask(y, x)) && is_text(truth(y, x)));
    }
  }
  const auto percent = [](Index part, Index whole) {
    return whole == 0 ? 100 : 100 * double(part) / double(whole);
  };
  return {percent(2 * both, marked + wanted), percent(both, marked), percent(both, wanted)};
}

}  // namespace texelnet::text
