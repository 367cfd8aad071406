#pragma once

#include <optional>

#include "gng/backend.h"

namespace texelnet::gng {

/// GNG-U, which lets a graph follow input that jumps, and its signals for each node and frame.
constexpr Rule tracking_rule{
    .max_nodes = 1000, .lambda = 50, .beta = Rule::default_beta(1000), .utility_ratio = 3};
constexpr Index tracking_signals = 20;

/// The share of the nodes whose nearest pixel is among `pixels`, which come row by row.
double share_on_pixels(const Model& model, const Cloud& pixels);

/// Shows a frame to one stream of a gas, and returns its signals: `budget`, or none for an empty
/// frame. The first frame with two different points starts the graph, and gets enough to grow it.
Index present(Gas& gas, Index stream, const Points& points, const Rule& rule, Index budget,
              bool& started);

/// Adapts a model, which has at least its first two nodes, to one more frame on the CPU, as `track`
/// would. Nodes that live on keep their ids.
void follow(Model& model, const Points& frame, Search search);

/// A sequence of frames, and whoever wants its graphs. Both calls come from any thread, in order;
/// `next` may run up to two frames ahead of `learnt`.
class Stream {
 public:
  virtual ~Stream() = default;

  /// Nothing after the last frame.
  virtual std::optional<Cloud> next() = 0;

  /// The model has no nodes until a frame has had two different points. A frame with no points
  /// leaves it as it was.
  virtual void learnt(const Cloud& frame, const Points& points, const Model& model) = 0;

  /// Whether a frame gets further signals while many nodes lie in empty space, as they do when a
  /// scanner turns. It is asked once a frame has been read.
  virtual bool catches_up() const { return false; }

  /// If so, learning stops soon, and the stream ends with the frame that is being learnt.
  virtual bool is_interrupted() const { return false; }

  /// What `next` or `learnt` threw. The stream then ends, and the others go on.
  std::string failure;
};

/// The threads that feed a device. Their streams wait for the slowest of them in each frame, so few
/// should share one. But with more than this, the host threads wait for each other in a GPU's
/// queues.
constexpr int host_threads_per_device = 8;

/// Opens a device on a thread that will feed it.
using OpenBackend = std::function<std::unique_ptr<Backend>()>;

/// Adapts a graph for each stream to each of its frames, with `signals` signals; its first frame
/// gets enough more to grow it. Streams are dealt out to the devices in turn, which changes no
/// graph. Frames are read, and graphs handed over, while the devices learn.
void track(std::span<Stream* const> streams, std::span<const OpenBackend> devices, const Rule& rule,
           Search search, Index signals);

}  // namespace texelnet::gng
