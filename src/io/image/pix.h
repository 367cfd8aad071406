#pragma once

#include <leptonica/allheaders.h>

#include <memory>

#include "io/image/image.h"

/// Leptonica's images, for the readers and writers of this folder.
namespace texelnet::io {

struct DestroyPix {
  void operator()(PIX* pix) const { pixDestroy(&pix); }
};
using Pix = std::unique_ptr<PIX, DestroyPix>;

inline Pix own(PIX* pix) {
  if (pix == nullptr) throw std::bad_alloc();
  return Pix(pix);
}

inline l_uint32* line(const Pix& pix, Index y) {
  return pixGetData(pix.get()) + y * pixGetWpl(pix.get());
}

Pix pix_of(GreyView grey);

/// One bit a pixel, set for tones below 128.
Pix pix_of_mask(GreyView mask);

}  // namespace texelnet::io
