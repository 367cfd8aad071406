#include "extract/extractor.h"

#include "extract/page_pixels.h"
#include "graph/tiling.h"
#include "mlp/tiling.h"

namespace texelnet::extract {
namespace {

constexpr int graph_picture_cell = 8;

/// The mean over each cell. `unit` is the value that stands for certainty.
template <class T>
void average_cells(MatrixView<const T> scores, float unit, Matrix<float>& cells) {
  constexpr Index side = graph_picture_cell;
  for (Index top = 0; top < scores.rows(); top += side) {
    for (Index left = 0; left < scores.columns(); left += side) {
      // The scores are smooth, so every other row and column is enough.
      const Index rows = divide_up(std::min(side, scores.rows() - top), 2);
      const Index columns = divide_up(std::min(side, scores.columns() - left), 2);
      std::conditional_t<std::is_integral_v<T>, int, float> sum = 0;
      for (Index y = 0; y < rows; ++y) {
        for (Index x = 0; x < columns; ++x) sum += scores(top + 2 * y, left + 2 * x);
      }
      cells(top / side, left / side) = float(sum) / (unit * float(rows * columns));
    }
  }
}

/// Fills whichever of the result's images are not empty.
template <class T>
void read_scores(const Matrix<T>& scores, float threshold, Extraction& result) {
  constexpr float unit = std::is_integral_v<T> ? 255 : 1;
  const std::span<const T> ink = scores.values().first(result.mask.size());
  std::ranges::transform(ink, result.mask.values().begin(), [level = T(threshold * unit)](T score) {
    return score > level ? mlp::text_tone : mlp::ground_tone;
  });
  if (!result.probability.empty()) std::ranges::copy(ink, result.probability.values().begin());
  if (result.pictures.empty()) return;
  const Index rows = result.mask.rows();
  average_cells(scores.view().row_range(rows, rows), unit, result.pictures);
}

}  // namespace

PageRun::PageRun(const PageModel& model, const io::Page& page, bool keep_probability)
    : model_(model),
      page_(page),
      result_{.is_guarded = model.graph() != nullptr, .takes_any_size = model.takes_any_size()} {
  const Index rows = page.grey.rows();
  const Index columns = page.grey.columns();
  result_.mask = {rows, columns};
  if (keep_probability) result_.probability = {rows, columns};
  if (model.finds_pictures()) {
    const int side = result_.picture_cell =
        model.graph() != nullptr ? graph_picture_cell
                                 : 1 << model.windowed()->preprocessing().picture_level();
    result_.pictures = {divide_up(rows, side), divide_up(columns, side)};
  }
  if (model.graph() == nullptr) return;
  // One half lies just between two bytes, so they decide as floats do, at a quarter of the size.
  if (keep_probability || model.threshold() != 0.5F) {
    float_scores_ = {model.graph()->outputs() * rows, columns};
  } else {
    byte_scores_ = {model.graph()->outputs() * rows, columns};
  }
}

Extraction PageRun::finish() && {
  if (!byte_scores_.empty()) read_scores(byte_scores_, model_.threshold(), result_);
  if (!float_scores_.empty()) read_scores(float_scores_, model_.threshold(), result_);
  return std::move(result_);
}

Extractor::Extractor(mlp::Backend& backend, PageModel model) : model_(std::move(model)) {
  if (model_.graph() != nullptr) {
    graph_engine_ = backend.load_graph(model_.graph()->graph);
  } else {
    page_engine_ = backend.load(*model_.windowed());
  }
}

void Extractor::run(PageRun& page, const Progress& progress) {
  if (page_engine_) {
    Extraction& result = page.result_;
    return mlp::run_page(*page_engine_, *model_.windowed(), page.page_.grey,
                         {result.mask, result.probability, result.pictures}, progress);
  }
  const PixelView input = pixels_of(page.page_, model_.colours());
  const auto run_into = [&]<class T>(Matrix<T>& scores) {
    const auto planes = graph::ImageView<T>::planar(
        scores.values().data(), model_.graph()->outputs(), input.width, input.height);
    graph::run(*graph_engine_, model_.graph()->graph, input, planes, graph_engine_->limits(),
               progress);
  };
  page.byte_scores_.empty() ? run_into(page.float_scores_) : run_into(page.byte_scores_);
}

Extraction Extractor::extract(const io::Page& page, bool keep_probability) {
  PageRun page_run(model_, page, keep_probability);
  run(page_run);
  return std::move(page_run).finish();
}

std::string Extractor::method() const {
  return graph_engine_ ? graph_engine_->method() : page_engine_->method();
}

GreyImage shade(const Matrix<float>& probability) {
  GreyImage image(probability.rows(), probability.columns());
  std::ranges::transform(probability.values(), image.values().begin(), [](float value) {
    return std::uint8_t(255.5F - 255 * std::clamp(value, 0.0F, 1.0F));
  });
  return image;
}

}  // namespace texelnet::extract
