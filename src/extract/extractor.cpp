#include "extract/extractor.h"

#include "extract/page_pixels.h"
#include "graph/tiling.h"
#include "mlp/tiling.h"

namespace texelnet::extract {
namespace {

constexpr int graph_picture_cell = 8;

/// The mean of channel 1 over each cell. `unit` is the value that stands for certainty.
template <class T>
Matrix<float> picture_cells(graph::ImageView<const T> scores, float unit) {
  constexpr Index side = graph_picture_cell;
  Matrix<float> cells(divide_up(scores.height, side), divide_up(scores.width, side));
  for (Index i = 0; i < cells.size(); ++i) {
    // The scores are smooth, so every other row and column is enough.
    const Index left = i % cells.columns() * side;
    const Index top = i / cells.columns() * side;
    float sum = 0;
    float count = 0;
    for (Index y = top; y < std::min(top + side, scores.height); y += 2) {
      for (Index x = left; x < std::min(left + side, scores.width); x += 2) {
        sum += float(scores(1, x, y));
        count += unit;
      }
    }
    cells.values()[i] = sum / count;
  }
  return cells;
}

/// `T` is the type in which the scores come back from the device.
template <class T>
Extraction run_page_graph(graph::Engine& engine, const PageModel& model, PixelView input,
                          bool keep_probability, const Progress& progress) {
  constexpr float unit = std::is_integral_v<T> ? 255 : 1;
  graph::Image<T> scores(model.graph()->outputs(), input.width, input.height);
  graph::run(engine, model.graph()->graph, input, scores.view(), engine.limits(), progress);

  Extraction result{.mask = {input.height, input.width}, .is_guarded = true};
  const T threshold = T(model.threshold() * unit);
  const T* ink = scores.values.data();
  const Index step = scores.channels;
  std::ranges::generate(result.mask.values(), [&, i = Index{0}]() mutable {
    return ink[step * i++] > threshold ? mlp::text_tone : mlp::ground_tone;
  });
  if (keep_probability) {
    result.probability = {input.height, input.width};
    for (Index i = 0; i < result.mask.size(); ++i) result.probability.values()[i] = ink[step * i];
  }
  if (model.finds_pictures()) {
    result.pictures = picture_cells<T>(scores.view(), unit);
    result.picture_cell = graph_picture_cell;
  }
  return result;
}

Extraction run_page_graph(graph::Engine& engine, const PageModel& model, PixelView input,
                          bool keep_probability, const Progress& progress) {
  // One half lies just between two bytes, so they decide as floats do, at a quarter of the size.
  if (keep_probability || model.threshold() != 0.5F)
    return run_page_graph<float>(engine, model, input, keep_probability, progress);
  return run_page_graph<std::uint8_t>(engine, model, input, false, progress);
}

}  // namespace

Extractor::Extractor(mlp::Backend& backend, PageModel model) : model_(std::move(model)) {
  if (model_.graph() != nullptr) {
    graph_engine_ = backend.load_graph(model_.graph()->graph);
  } else {
    page_engine_ = backend.load(*model_.windowed());
  }
}

Extraction Extractor::extract(const io::Page& page, bool keep_probability,
                              const Progress& progress) {
  if (page.colour.empty() || model_.colours() == io::Colours::dropped)
    return extract(page.grey.view(), keep_probability, progress);
  return run_page_graph(*graph_engine_, model_, pixels_of(page.colour), keep_probability, progress);
}

Extraction Extractor::extract(GreyView page, bool keep_probability, const Progress& progress) {
  if (model_.colours() == io::Colours::kept) {
    const ColourImage colour = io::coloured(page);
    return run_page_graph(*graph_engine_, model_, pixels_of(colour), keep_probability, progress);
  }
  if (graph_engine_)
    return run_page_graph(*graph_engine_, model_, pixels_of(page), keep_probability, progress);

  const mlp::ImageModel& model = *model_.windowed();
  Extraction result{{page.rows(), page.columns()}};
  if (keep_probability) result.probability = {page.rows(), page.columns()};
  if (model_.finds_pictures()) {
    const int side = result.picture_cell = 1 << model.preprocessing().picture_level();
    result.pictures = {divide_up(page.rows(), side), divide_up(page.columns(), side)};
  }
  mlp::run_page(*page_engine_, model, page, {result.mask, result.probability, result.pictures},
                progress);
  return result;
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
