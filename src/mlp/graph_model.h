#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "graph/graph.h"
#include "graph/image.h"

namespace texelnet::mlp {

/// What a network's inputs and outputs stand for. Any list may be empty.
struct Names {
  std::vector<std::string> inputs;   ///< the columns that it was trained on
  std::vector<std::string> outputs;  ///< the columns that it predicts
  std::vector<std::string> classes;  ///< for a classifier, one for each output
  bool operator==(const Names&) const = default;
};

/// The size of a batch of images. A row of a table is an image of one cell.
struct BatchSize {
  Index count = 1, channels = 1, width = 1, height = 1;
  bool operator==(const BatchSize&) const = default;
};

/// The order of an array's axes: n counts images or rows, c channels, h lines and w columns. An
/// axis that is left out has the size 1.
class Layout {
 public:
  /// Throws unless `axes` holds each of the four letters at most once, and no other.
  explicit Layout(std::string axes);
  static Layout nchw() { return Layout("nchw"); }
  static Layout nhwc() { return Layout("nhwc"); }
  static Layout rows() { return Layout("nc"); }

  const std::string& axes() const { return axes_; }

  /// These convert between an array's shape and its size, and throw if the axes do not fit.
  BatchSize size(std::span<const Index> shape) const;
  std::vector<Index> shape(const BatchSize& size) const;

  /// Image number `item` of an array.
  template <class T>
  graph::ImageView<T> view(T* array, const BatchSize& size, Index item = 0) const {
    return {array + item * stride('n', size),
            size.channels,
            size.width,
            size.height,
            stride('c', size),
            stride('w', size),
            stride('h', size)};
  }

  bool operator==(const Layout&) const = default;

 private:
  Index stride(char axis, const BatchSize& size) const;

  std::string axes_;
};

/// Marks a graph as a text model. It takes RGB or grey from 0 to 1, and gives a plane of the same
/// size. Channel 0 scores ink, and channel 1, if there is one, scores pictures.
struct PageSection {
  float threshold = 0.5F;  ///< a pixel is text where channel 0 exceeds this
  bool operator==(const PageSection&) const = default;
};

/// A graph of passes, with what a caller must know to feed it.
struct GraphModel {
  graph::Graph graph;
  Layout input = Layout::nchw(), output = Layout::nchw();
  Index width = 0, height = 0;  ///< that the source file declares for its input; 0 stands for any
  std::optional<PageSection> page;
  Names names;

  Index inputs() const { return graph.channels(0); }
  Index outputs() const { return graph.channels(graph.output()); }

  /// Whether it takes the rows of a table. Every pass then works on each cell alone, so a batch of
  /// rows can be run as the cells of one image, of any width and height.
  bool takes_rows() const { return input == Layout::rows(); }

  /// Throws if the parts do not fit together.
  void validate() const;

  bool operator==(const GraphModel&) const = default;
};

}  // namespace texelnet::mlp
