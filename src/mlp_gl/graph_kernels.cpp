#include "mlp_gl/graph_kernels.h"

#include <algorithm>

namespace texelnet::mlp_gl {
namespace {

using graph::Operation;

/// An invocation holds all channels of a chain, which leaves it registers for few cells. Behind a
/// window, that costs more than the chain saves from half as many channels on.
constexpr int chain_channels = 32, chain_channels_after_window = 16;

/// A chain is written out, so this bounds the time that it takes to compile.
constexpr std::size_t chain_weights = 2048;

/// The last sheets of a kernel may lie past those of its pass, and so may their weights.
constexpr Index spare_texels = 256;

Index tap_count(const graph::Pass& pass) { return Index{pass.x.taps} * pass.y.taps; }

bool averages_both_axes(const graph::Pass& pass) {
  return pass.operation == Operation::reduce_mean && pass.width == 1 && pass.height == 1;
}

}  // namespace

KernelGraph::KernelGraph(graph::Graph graph, int chain_sheets) : graph_(std::move(graph)) {
  std::vector<int> readers(graph_.output() + 1);
  readers.back() = 1;
  for (int plane = graph_.output(); plane > 0; --plane) {
    if (readers[plane] == 0) continue;
    for (const graph::Input* input : pass(plane - 1).reads()) ++readers[input->plane];
  }
  for (int first = 0; first < graph_.output(); ++first) {
    if (readers[first + 1] == 0) continue;
    const int last = chain_end(first, chain_sheets, readers);
    add_kernels(first, last);
    first = last;
  }
  for (const graph::Pass& each : graph_.passes()) pack_weights(each);
  weights_.resize(round_up(std::ssize(weights_) + 4 * spare_texels, Index{4} * texels_per_row));
}

int KernelGraph::chain_end(int first, int chain_sheets, const std::vector<int>& readers) const {
  const int most = tap_count(pass(first)) == 1 ? chain_channels : chain_channels_after_window;
  const auto fits = [&](const graph::Pass& link) {
    return link.operation == Operation::convolution && link.channels <= most;
  };
  int end = first;
  std::size_t weights = 0;
  for (int next = first + 1; next < graph_.output() && fits(pass(first)); ++next) {
    const graph::Pass& link = pass(next);
    weights += link.weights.size();
    const bool follows = link.inputs == std::vector{graph_.whole(next)} &&
                         link.x == graph::Window{} && link.y == graph::Window{} &&
                         link.width == graph_.width(next) && link.height == graph_.height(next);
    if (!follows || !fits(link) || readers[next] != 1 || readers[next + 1] == 0) break;
    if (weights > chain_weights) break;
    if (sheets(next + 1) <= chain_sheets) end = next;
  }
  return end;
}

void KernelGraph::add_kernels(int first, int last) {
  Kernel kernel{first, last, false, last + 1};
  const graph::Pass& head = pass(first);
  if (averages_both_axes(head) || head.operation >= Operation::softmax) {
    kernels_.push_back({first, last, true, halfway_plane(first), {head.inputs[0].plane}});
    kernel.reads.push_back(halfway_plane(first));
  }
  for (int number = first; number <= last && !averages_both_axes(head); ++number) {
    for (const graph::Input* input : pass(number).reads()) {
      if (input->plane <= first && std::ranges::count(kernel.reads, input->plane) == 0)
        kernel.reads.push_back(input->plane);
    }
  }
  kernels_.push_back(std::move(kernel));
}

void KernelGraph::pack_weights(const graph::Pass& pass) {
  first_texels_.push_back(int(weights_.size() / 4));
  const Index padded = round_up(pass.channels, 4);
  const auto grow = [&](Index floats) {
    weights_.resize(weights_.size() + floats);
    return weights_.end() - floats;
  };
  std::ranges::copy(pass.biases, grow(padded));
  for (const graph::Step& step : pass.steps) std::ranges::copy(step.constants, grow(padded));

  const Index taps = tap_count(pass);
  auto weight = pass.weights.begin();
  if (pass.operation == Operation::depthwise) {
    const auto texels = grow(padded * taps);
    for (Index channel = 0; channel < pass.channels; ++channel) {
      for (Index tap = 0; tap < taps; ++tap)
        texels[(channel / 4 * taps + tap) * 4 + channel % 4] = *weight++;
    }
  } else if (pass.operation == Operation::convolution) {
    std::vector<Index> lanes;  // of each input channel
    for (const graph::Input& input : pass.inputs) {
      const Index next = lanes.empty() ? 0 : lanes.back() + 1;
      const Index start = input_sheets(pass) == 1 ? next : round_up(next, 4);
      for (Index i = 0; i < graph_.channels(input.plane); ++i) lanes.push_back(start + i);
    }
    const auto texels = grow(4 * padded * taps * input_sheets(pass));
    for (Index channel = 0; channel < pass.channels; ++channel) {
      for (Index tap = 0; tap < taps; ++tap) {
        for (const Index lane : lanes) {
          const Index matrix = (lane / 4 * taps + tap) * (padded / 4) + channel / 4;
          texels[(matrix * 4 + lane % 4) * 4 + channel % 4] = *weight++;
        }
      }
    }
  }
}

std::vector<const Kernel*> KernelGraph::kernels(const graph::Plan& plan) const {
  std::vector<const Kernel*> used;
  for (const Kernel& kernel : kernels_) {
    if (std::ranges::binary_search(plan.passes, kernel.last_pass, {}, &graph::PlannedPass::number))
      used.push_back(&kernel);
  }
  return used;
}

int KernelGraph::channels(int plane) const {
  if (plane <= graph_.output()) return graph_.channels(plane);
  const graph::Pass& halved = pass(plane - halfway_plane(0));
  return averages_both_axes(halved) ? halved.channels : 2;
}

graph::Extent KernelGraph::width(int plane) const {
  if (plane <= graph_.output()) return graph_.width(plane);
  return pass(plane - halfway_plane(0)).inputs[0].x.length;
}

graph::Extent KernelGraph::height(int plane) const {
  return graph_.height(plane <= graph_.output() ? plane : plane - halfway_plane(0) + 1);
}

Rect KernelGraph::region(const graph::Plan& plan, int plane) const {
  if (plane <= graph_.output()) return plan.planes[plane].region;
  const int number = plane - halfway_plane(0);
  if (!averages_both_axes(pass(number))) return plan.planes[number + 1].region;
  const Rect& reduced = planned_pass(plan, number).reduced;
  return {reduced.x, 0, reduced.width, 1};
}

int KernelGraph::input_sheets(const graph::Pass& pass) const {
  if (graph_.input_channels(pass) <= 4) return 1;
  int sum = 0;
  for (const graph::Input& input : pass.inputs) sum += sheets(input.plane);
  return sum;
}

Index KernelGraph::work_per_cell(const graph::Plan& plan, const Kernel& kernel) const {
  const graph::Pass& head = pass(kernel.first_pass);
  // A value that is loaded for one use takes about as long as this many multiply-adds.
  constexpr Index load = 8;
  if (head.operation == Operation::reduce_mean) {
    const Rect& reduced = planned_pass(plan, kernel.first_pass).reduced;
    return load * head.channels * std::max(reduced.width, reduced.height);
  }
  if (head.operation != Operation::convolution) return load * head.channels * tap_count(head);
  Index sum = 0;
  for (int number = kernel.first_pass; number <= kernel.last_pass; ++number)
    sum += std::ssize(pass(number).weights);
  return sum;
}

const graph::PlannedPass& planned_pass(const graph::Plan& plan, int number) {
  return *std::ranges::lower_bound(plan.passes, number, {}, &graph::PlannedPass::number);
}

}  // namespace texelnet::mlp_gl
