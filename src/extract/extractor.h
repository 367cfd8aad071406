#pragma once

#include "core/progress.h"
#include "extract/page_model.h"

namespace texelnet::extract {

/// What a network makes of a page.
struct Extraction {
  GreyImage mask;             ///< black text on white
  Matrix<float> probability;  ///< the network's output; empty unless it was asked for
  Matrix<float> pictures;     ///< how likely each cell is in one; empty if the model does not say
  int picture_cell = 1;       ///< its side, in pixels
  /// Whether the guard and the audit apply. They do to graphs. Windowed models keep the results
  /// that they always had, and may mark regions rather than strokes.
  bool is_guarded = false;
};

/// Runs a model on a page. Any thread may call it.
using RunNetwork = std::function<Extraction(const io::Page& page, bool keep_probability)>;

/// A page model, loaded once for any number of pages.
class Extractor {
 public:
  Extractor(mlp::Backend& backend, PageModel model);

  Extraction extract(const io::Page& page, bool keep_probability = false,
                     const Progress& progress = {});
  Extraction extract(GreyView page, bool keep_probability = false, const Progress& progress = {});

  std::string method() const;

 private:
  PageModel model_;
  std::unique_ptr<mlp::PageEngine> page_engine_;
  std::unique_ptr<graph::Engine> graph_engine_;
};

/// Probabilities in the tones of a mask: 1 is black.
GreyImage shade(const Matrix<float>& probability);

}  // namespace texelnet::extract
