#include "graph/fusion.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "graph/activation_match.h"
#include "graph/pass_algebra.h"

namespace texelnet::graph {
namespace {

/// The most passes that the spelling of one activation is looked for in.
constexpr std::size_t longest_spelling = 12;

std::vector<Input*> mutable_reads(Pass& pass) {
  std::vector<Input*> all;
  for (const Input* read : pass.reads()) all.push_back(const_cast<Input*>(read));
  return all;
}

bool is_pointwise_copy(const Pass& pass) {
  return pass.operation == Operation::copy && is_pointwise(pass);
}

/// The function that gives the same with its value and its operand exchanged.
std::optional<Function> exchanged(Function function) {
  switch (function) {
    case Function::add:
    case Function::multiply:
    case Function::min:
    case Function::max: return function;
    case Function::subtract: return Function::subtract_from;
    case Function::subtract_from: return Function::subtract;
    case Function::divide: return Function::divide_into;
    case Function::divide_into: return Function::divide;
    default: return {};
  }
}

/// Visits the passes in order, and lets each take over the work of those that it reads. A plane
/// keeps its number, size and values throughout, unless it has a single reader.
class Fuser {
 public:
  explicit Fuser(const Graph& graph)
      : graph_(graph), passes_(graph.passes()), readers_(graph.output() + 1) {
    readers_.back() = 1;
    for (int plane = graph.output(); plane > 0; --plane) {
      if (readers_[plane] == 0) continue;
      for (const Input* read : pass(plane).reads()) ++readers_[read->plane];
    }
  }

  Graph run() {
    for (int plane = 1; plane <= graph_.output(); ++plane) {
      if (readers_[plane] > 0) improve(plane);
    }
    Graph result(graph_.channels(0));
    std::vector<int> numbers(readers_.size());
    for (int plane = 1; plane <= graph_.output(); ++plane) {
      if (readers_[plane] == 0) continue;
      for (Input* read : mutable_reads(pass(plane))) read->plane = numbers[read->plane];
      numbers[plane] = result.add(std::move(pass(plane)));
    }
    return result;
  }

 private:
  Pass& pass(int plane) { return passes_[plane - 1]; }
  bool is_whole(const Input& input) const { return input == graph_.whole(input.plane); }

  /// Whether the input's reader may change the pass behind it.
  bool is_sole(const Input& input) const { return input.plane > 0 && readers_[input.plane] == 1; }

  bool can_take_steps(const Input& input) {
    return is_sole(input) && pass(input.plane).operation != Operation::reduce_mean;
  }

  void improve(int plane) {
    do {
      fold_steps(pass(plane));
    } while (read_through_copies(plane) || name_activation(plane) || take_over_source(plane) ||
             take_over_padding(plane) || fold_linear_source(plane) || join_convolutions(plane) ||
             hand_back_steps(plane));
  }

  /// Always true, for the rules below to return.
  bool replace(int plane, Pass next) {
    for (const Input* read : next.reads()) ++readers_[read->plane];
    std::vector<Pass> dropped{std::exchange(pass(plane), std::move(next))};
    while (!dropped.empty()) {
      const Pass last = std::move(dropped.back());
      dropped.pop_back();
      for (const Input* read : last.reads()) {
        if (--readers_[read->plane] == 0 && read->plane > 0)
          dropped.push_back(std::exchange(pass(read->plane), {}));
      }
    }
    return true;
  }

  /// A copy that only resizes or crops becomes the way in which its source is read.
  bool read_through_copies(int plane) {
    for (std::size_t i = 0; const Input* read : pass(plane).reads()) {
      const std::size_t slot = i++;
      if (read->plane == 0) continue;
      const Pass& source = pass(read->plane);
      if (!is_pointwise_copy(source) || !source.steps.empty()) continue;
      if (const std::optional<Input> direct = composed(graph_, *read, source.inputs[0])) {
        Pass next = pass(plane);
        *mutable_reads(next)[slot] = *direct;
        return replace(plane, std::move(next));
      }
    }
    return false;
  }

  /// Element-wise passes that branch from one plane and meet again may spell an activation.
  bool name_activation(int plane) {
    if (pass(plane).reads().size() < 2) return false;
    std::set<int> open{plane};
    std::vector<int> spelling;
    do {
      const int last = open.extract(std::prev(open.end())).value();
      if (!is_pointwise_copy(pass(last)) || spelling.size() == longest_spelling) return false;
      for (const Input* read : pass(last).reads()) {
        if (!is_whole(*read) || graph_.channels(read->plane) != pass(plane).channels) return false;
        open.insert(read->plane);
      }
      spelling.insert(spelling.begin(), last);
    } while (open.size() > 1);

    const int root = *open.begin();
    std::map<int, float> values;
    auto steps = matching_activation(pass(plane).channels, [&](int channel, float x) {
      values[root] = x;
      for (const int own : spelling) {
        float value = values[pass(own).inputs[0].plane];
        for (const Step& step : pass(own).steps) {
          const float constant = step.constants.empty() ? 0 : step.constants[channel];
          value = apply(step.function, value, step.input ? values[step.input->plane] : constant);
        }
        values[own] = value;
      }
      return values[plane];
    });
    if (!steps) return false;
    Pass next = pass(plane);
    next.inputs = {graph_.whole(root)};
    next.steps = *std::move(steps);
    return replace(plane, std::move(next));
  }

  /// A copy with steps becomes the pass that it reads, with those steps. Of the two sides of a sum,
  /// it takes the later one.
  bool take_over_source(int plane) {
    if (!is_pointwise_copy(pass(plane))) return false;
    Input source = pass(plane).inputs[0];
    std::vector<Step> steps = pass(plane).steps;
    const auto fits = [&](const Input& input) {
      return is_whole(input) && graph_.channels(input.plane) == pass(plane).channels &&
             (steps.empty() ? is_sole(input) : can_take_steps(input));
    };
    if (!steps.empty() && steps[0].input && fits(*steps[0].input) && exchanged(steps[0].function) &&
        (!fits(source) || steps[0].input->plane > source.plane)) {
      std::swap(source, *steps[0].input);
      steps[0].function = *exchanged(steps[0].function);
    }
    if (!fits(source)) return false;
    Pass next = pass(source.plane);
    next.steps.insert(next.steps.end(), steps.begin(), steps.end());
    return replace(plane, std::move(next));
  }

  /// A copy that pads becomes the border of a window that has none of its own.
  bool take_over_padding(int plane) {
    const Pass& own = pass(plane);
    const Input& input = own.inputs[0];
    if (own.operation >= Operation::copy || own.inputs.size() > 1 || input.plane == 0 ||
        !is_whole(input)) {
      return false;
    }
    const Pass& pad = pass(input.plane);
    const bool skips_zeros = own.operation > Operation::depthwise && pad.border == Border::zero;
    if (pad.operation != Operation::copy || !pad.steps.empty() || pad.x.stride > 1 ||
        pad.y.stride > 1 || skips_zeros || !stays_inside(own)) {
      return false;
    }
    Pass next = own;
    next.inputs = pad.inputs;
    next.x.start = own.x.start + pad.x.start;
    next.y.start = own.y.start + pad.y.start;
    next.border = pad.border;
    return replace(plane, std::move(next));
  }

  bool fold_linear_source(int plane) {
    const Pass& own = pass(plane);
    for (std::size_t slot = 0; slot < own.inputs.size(); ++slot) {
      const Input& input = own.inputs[slot];
      if (input.plane == 0) continue;
      if (auto next = with_source_folded(graph_, own, slot, pass(input.plane), is_sole(input)))
        return replace(plane, *std::move(next));
    }
    return false;
  }

  /// Whether the plane's readers only split it, so that each can compute its own share.
  bool is_only_split(int plane) {
    int parts = 0;
    int channels = 0;
    for (int later = plane + 1; later <= graph_.output(); ++later) {
      const Pass& reader = pass(later);
      if (readers_[later] == 0 || reader.inputs.size() > 1 || reader.inputs[0].plane != plane ||
          !is_selection(reader)) {
        continue;
      }
      ++parts;
      channels += reader.channels;
    }
    return parts == readers_[plane] && channels <= graph_.channels(plane);
  }

  bool join_convolutions(int plane) {
    const Pass& own = pass(plane);
    const Input& input = own.inputs[0];
    if (input.plane == 0 || !is_whole(input) ||
        !(is_sole(input) || (is_selection(own) && is_only_split(input.plane)))) {
      return false;
    }
    std::optional<Pass> next = joined_convolutions(pass(input.plane), own);
    return next && replace(plane, *std::move(next));
  }

  /// A pass that only moves values hands its first step to the pass before it.
  bool hand_back_steps(int plane) {
    Pass& own = pass(plane);
    const Input input = own.inputs[0];
    const bool only_moves =
        (own.operation == Operation::depth_to_space || is_pointwise_copy(own)) &&
        input.filter == Filter::nearest;
    if (!only_moves || own.steps.empty() || own.steps[0].input || !can_take_steps(input))
      return false;
    Step step{own.steps[0].function};
    for (int i = 0; i < own.block * own.block; ++i) {
      step.constants.insert(step.constants.end(), own.steps[0].constants.begin(),
                            own.steps[0].constants.end());
    }
    own.steps.erase(own.steps.begin());
    pass(input.plane).steps.push_back(std::move(step));
    improve(input.plane);
    return true;
  }

  const Graph& graph_;
  std::vector<Pass> passes_;
  std::vector<int> readers_;  ///< of each plane; 0 for one that has been dropped
};

}  // namespace

Graph fused(const Graph& graph) { return Fuser(graph).run(); }

}  // namespace texelnet::graph
