#pragma once

#include <variant>

#include "backends/backends.h"
#include "io/image/image.h"
#include "mlp/graph_model.h"

namespace texelnet::extract {

/// A model that finds text: a graph of passes with a page section, as `ink` is, or a network that
/// looks at a window around each pixel, as `paper` is.
class PageModel {
 public:
  PageModel(mlp::ImageModel model) : model_(std::move(model)) {}
  /// Throws if the graph has no page section.
  PageModel(mlp::GraphModel model);

  /// Exactly one of these two is null.
  const mlp::GraphModel* graph() const { return std::get_if<mlp::GraphModel>(&model_); }
  const mlp::ImageModel* windowed() const { return std::get_if<mlp::ImageModel>(&model_); }

  /// Whether it is a single network on the grey page, for which back ends have a `PageEngine`.
  bool is_plain() const { return windowed() != nullptr && windowed()->is_plain(); }

  float threshold() const;
  bool finds_pictures() const;
  bool takes_any_size() const { return takes_any_size_; }

  /// How to read a page for it.
  io::Colours colours() const;

  /// What "auto" needs to know to choose a back end for so many pixels.
  backends::Job job(Index pixels) const;

 private:
  std::variant<mlp::ImageModel, mlp::GraphModel> model_;
  bool takes_any_size_ = true;
};

/// Takes the name of a bundled model, or a path.
PageModel read_page_model(const io::Path& name);

}  // namespace texelnet::extract
