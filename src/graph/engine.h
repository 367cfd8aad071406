#pragma once

#include <string>

#include "graph/image.h"
#include "graph/plan.h"

namespace texelnet::graph {

/// What one plan may hold. Tests shrink these to force tiles.
struct Limits {
  Index side = 0;   ///< of any region
  Index bytes = 0;  ///< by `Plan::bytes`
};

/// A graph whose weights are on a device. Upload, run and download are separate so that they can be
/// timed apart; graph/tiling.h joins them for an input of any size. An engine must not outlive its
/// back end. On `cuda`, views may lie in the GPU's memory.
class Engine {
 public:
  virtual ~Engine() = default;

  /// A few words on how the work is done.
  virtual std::string method() const = 0;

  virtual Limits limits() const = 0;

  /// Makes this the plan of the calls below. Memory is kept from one plan to the next.
  virtual void prepare(const Plan& plan) = 0;

  /// Fills the region of one of the plan's given planes. The values must stay alive until the
  /// download. A byte stands for its value divided by 255.
  virtual void upload(int plane, ImageView<const float> values) = 0;
  virtual void upload(int plane, ImageView<const std::uint8_t> values) = 0;

  /// Queues the work; it may return before the device has finished.
  virtual void run() = 0;

  /// Fetches the region of the plan's output. A byte is 255 times the value, clamped and rounded.
  virtual void download(ImageView<float> values) = 0;
  virtual void download(ImageView<std::uint8_t> values) = 0;
};

}  // namespace texelnet::graph
