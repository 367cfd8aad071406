#pragma once

#include "io/file/bundled.h"
#include "io/image/image.h"
#include "io/model/model_file.h"
#include "mlp/reference.h"

namespace texelnet::test {

/// A piece of the bundled page, with text and a photograph, and what `paper` must make of it.
struct SamplePage {
  static constexpr int width = 300, height = 200;

  SamplePage() {
    const GreyImage whole = io::decode_page(io::bundled_page()).grey;
    copy(whole.view().block({100, 250, width, height}), grey.view());
    expected = mlp::reference::run(model, grey, {0, 0, width, height});
  }

  Index wrong_pixels(GreyView mask, mlp::Precision precision = mlp::Precision::fp32) const {
    if (mask.columns() != width || mask.rows() != height) return grey.size();
    return mlp::reference::wrong_pixels(mask, expected, model.threshold(),
                                        mlp::reference::tolerance(precision));
  }

  mlp::ImageModel model = io::read_image_model("paper");
  GreyImage grey{height, width};
  mlp::reference::Outputs expected;
};

}  // namespace texelnet::test
