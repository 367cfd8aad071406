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
  bool takes_any_size = true;  ///< whether the model could also run on a reduced copy of the page
};

/// Runs a model on a page, or on a reduced copy of it. Any thread may call it.
using RunNetwork = std::function<Extraction(const io::Page& page, bool keep_probability)>;

/// One page on its way through a model. Making and finishing it need no device, so a book's many
/// threads do that, and the few threads that own engines only run it. It must not outlive the page.
class PageRun {
 public:
  PageRun(const PageModel& model, const io::Page& page, bool keep_probability);

  /// After `Extractor::run`.
  Extraction finish() &&;

 private:
  friend class Extractor;

  const PageModel& model_;
  const io::Page& page_;
  Extraction result_;
  /// A graph's outputs, one plane under the other. At most one of these is in use.
  Matrix<std::uint8_t> byte_scores_;
  Matrix<float> float_scores_;
};

/// A page model, loaded once for any number of pages.
class Extractor {
 public:
  Extractor(mlp::Backend& backend, PageModel model);

  void run(PageRun& page, const Progress& progress = {});
  Extraction extract(const io::Page& page, bool keep_probability = false);

  std::string method() const;

 private:
  PageModel model_;
  std::unique_ptr<mlp::PageEngine> page_engine_;
  std::unique_ptr<graph::Engine> graph_engine_;
};

/// Probabilities in the tones of a mask: 1 is black.
GreyImage shade(const Matrix<float>& probability);

}  // namespace texelnet::extract
