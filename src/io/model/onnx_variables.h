#pragma once

#include <map>
#include <string>

#include "core/error.h"
#include "graph/extent_algebra.h"
#include "graph/graph.h"

/// The tensors of an ONNX graph that depend on its input, as planes of a graph of passes.
namespace texelnet::io {

/// A form of an operator that is refused. The message says which, as in "with a negative step".
class UnsupportedForm : public Error {
 public:
  using Error::Error;
};

/// A digit of a plane's channel (c), line (h) or column (w), or the batch (n): the index divided by
/// `stride`, modulo `size`. The leading digit of a line or column has the size 0: it has no bound.
struct Digit {
  char source;
  Index stride = 1, size = 0;
  bool operator==(const Digit&) const = default;
};

/// A tensor whose values are those of a plane. Reshape and Transpose only regroup the digits, and
/// no value moves until an operator needs it to. A batch of any length is taken as one item.
struct Variable {
  int plane = 0;
  std::vector<std::vector<Digit>> axes;  ///< the most significant first; none for a length of 1
  /// The letter of each axis, if the variable is plain: each of c, h and w is one axis, or is 1.
  std::string roles;

  int rank() const { return int(axes.size()); }
};

struct PlaneChannel {
  int plane, channel;  ///< a channel of -1 stands for zeros
  bool operator==(const PlaneChannel&) const = default;
};

/// x · factors + offsets, channel by channel, before it is rounded for a pass.
struct Scaling {
  std::vector<double> factors, offsets;
};

/// The parts of a pass that belong to its lines (h) or to its columns (w).
struct PassAxis {
  PassAxis(graph::Pass& pass, char role)
      : length(role == 'w' ? pass.width : pass.height),
        window(role == 'w' ? pass.x : pass.y),
        reading(role == 'w' ? pass.inputs[0].x : pass.inputs[0].y) {}

  graph::Extent& length;
  graph::Window& window;
  graph::Resampling& reading;
};

/// Writes one pass for each simple step; graph/fusion.h joins them afterwards.
class PassWriter {
 public:
  /// A side of 0 stands for any.
  PassWriter(int channels, Index width, Index height);

  const graph::Graph& graph() const { return graph_; }
  const std::map<int, Scaling>& scalings() const { return scalings_; }

  graph::Extent canonical(const graph::Extent& extent) { return pool_.canonical(extent); }

  /// Its value for the declared size of the input. Where that is open, choices 0 and 1 are two
  /// large sizes with many divisors, and each later pair is one cell larger.
  double nominal(const graph::Extent& extent, int choice = 0) const;

  /// Throws unless the extent has one value for all sizes that the file allows.
  int fixed(const graph::Extent& extent) const;

  /// Of the plane's channels (c), lines (h) or columns (w).
  graph::Extent length(int plane, char source) const;
  graph::Extent length(const Variable& variable, int axis);

  /// A plain variable with the axes of `like`, for another plane.
  Variable with_plane(Variable like, int plane) const;

  /// The same tensor as a plain variable, with these roles or with those that it suggests.
  Variable plain(const Variable& variable, const std::string& roles);
  Variable plain(const Variable& variable);

  /// The same, and the axis is the channels if it can be.
  Variable plain_along(const Variable& variable, int axis);

  /// The lengths may hold one -1.
  Variable reshaped(const Variable& variable, const std::vector<graph::Extent>& lengths) const;

  /// A pass that reads all of a plane, and has its size and channels.
  graph::Pass pass_over(int plane, graph::Operation operation = graph::Operation::copy) const;

  /// A convolution over a plane, with these windows and with weights and biases of zero.
  graph::Pass convolution(int plane, Index channels, const graph::Window& x = {},
                          const graph::Window& y = {}) const;

  /// These return the plane that they write.
  int add(graph::Pass pass);
  int apply(int plane, graph::Function function, const std::vector<double>& constants = {});
  int scale(int plane, Scaling scaling);
  int select(std::vector<PlaneChannel> channels);
  int repeat(int plane, Index channels);  ///< of a plane with one channel
  int resample(const graph::Input& input);

  /// Depth to space, for a block that need not be square.
  int spread(int plane, int across, int down);

  bool is_selection(int plane) const { return selections_.contains(plane); }

 private:
  std::vector<float> per_channel(const std::vector<double>& values, int plane) const;
  std::optional<Variable> regrouped(const Variable& variable,
                                    const std::vector<graph::Extent>& lengths, int choice) const;
  int gather(int plane, const std::vector<Digit>& digits, int across, int down);

  graph::Graph graph_;
  graph::ExtentPool pool_;
  Index width_, height_;
  std::map<int, Scaling> scalings_;
  std::map<int, std::vector<PlaneChannel>> selections_;
};

}  // namespace texelnet::io
