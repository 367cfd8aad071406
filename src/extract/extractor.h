#pragma once

#include "core/progress.h"
#include "mlp/backend.h"

namespace texelnet::extract {

struct Extraction {
  GreyImage mask;             ///< black text on white
  Matrix<float> probability;  ///< the network's output; empty unless it was asked for
  Matrix<float> pictures;     ///< how likely each cell is in one; empty if the model does not say
  int picture_cell = 1;       ///< its side, in pixels
};

/// An image model, loaded once for any number of pages.
class Extractor {
 public:
  Extractor(mlp::Backend& backend, const mlp::ImageModel& model);

  Extraction extract(GreyView page, bool keep_probability = false, const Progress& progress = {});

  std::string method() const { return engine_->method(); }

 private:
  std::unique_ptr<mlp::PageEngine> engine_;
  mlp::ImageModel model_;
};

/// Probabilities in the tones of a mask: 1 is black.
GreyImage shade(const Matrix<float>& probability);

}  // namespace texelnet::extract
