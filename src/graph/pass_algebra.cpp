#include "graph/pass_algebra.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "graph/extent_algebra.h"

namespace texelnet::graph {
namespace {

/// An offset that is folded past a product cancels against it, and what is left has an error of
/// about 1e-7 times the offset. Larger offsets, such as that of a column of timestamps, stay apart.
constexpr double max_folded_offset = 64;

/// A pointwise pass over this many channels costs no more than reading them.
constexpr int few_channels = 8;

struct Coefficient {
  int column;
  double weight;
};

/// Each channel of a pointwise linear pass, from the channels of its reads in a row.
struct LinearMap {
  std::vector<std::vector<Coefficient>> rows;
  std::vector<double> biases;
};

std::span<const float> filter_of(const Pass& pass, int channel) {
  const std::size_t size = pass.weights.size() / pass.channels;
  return std::span(pass.weights).subspan(channel * size, size);
}

bool all_finite(const std::vector<float>& values) {
  return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

bool is_linear(const Pass& pass) {
  if (!is_pointwise(pass)) return false;
  if (pass.operation == Operation::convolution) return pass.steps.empty();
  return pass.operation == Operation::copy && std::ranges::all_of(pass.steps, [](const Step& step) {
           return (step.function >= Function::add && step.function <= Function::subtract_from) ||
                  (step.function == Function::multiply && !step.input);
         });
}

LinearMap convolution_map(const Pass& pass) {
  LinearMap map{{}, {pass.biases.begin(), pass.biases.end()}};
  for (int c = 0; c < pass.channels; ++c) {
    std::vector<Coefficient>& row = map.rows.emplace_back();
    for (int column = 0; const float weight : filter_of(pass, c)) {
      if (weight != 0) row.push_back({column, weight});
      ++column;
    }
  }
  return map;
}

LinearMap copy_map(const Graph& graph, const Pass& pass) {
  LinearMap map;
  for (int c = 0; c < pass.channels; ++c) {
    std::vector<Coefficient> row{{c, 1}};
    double bias = 0;
    int column = pass.channels;
    for (const Step& step : pass.steps) {
      const bool scales = step.function == Function::multiply;
      const double own = scales                                     ? step.constants[c]
                         : step.function == Function::subtract_from ? -1
                                                                    : 1;
      const double other = step.function == Function::subtract ? -1 : 1;
      for (Coefficient& term : row) term.weight *= own;
      bias *= own;
      if (step.input) {
        const int channels = graph.channels(step.input->plane);
        row.push_back({column + c % channels, other});
        column += channels;
      } else if (!scales) {
        bias += other * step.constants[c];
      }
    }
    map.rows.push_back(std::move(row));
    map.biases.push_back(bias);
  }
  return map;
}

/// Gives `result` the weights and biases of `outer` after `inner`, for each of `taps` apart.
/// `depth` is the number of columns in `inner`.
bool multiply_maps(const Pass& outer, const LinearMap& inner, Index taps, Index depth,
                   Pass& result) {
  if (loses_precision(outer, inner.biases)) return false;
  result.weights.clear();
  result.biases.clear();
  std::vector<double> sums(depth);
  for (int c = 0; c < outer.channels; ++c) {
    double bias = outer.biases[c];
    const float* weight = filter_of(outer, c).data();
    for (Index tap = 0; tap < taps; ++tap) {
      std::ranges::fill(sums, 0);
      for (std::size_t k = 0; k < inner.rows.size(); ++k, ++weight) {
        if (*weight == 0) continue;
        for (const Coefficient& term : inner.rows[k]) sums[term.column] += *weight * term.weight;
        bias += *weight * inner.biases[k];
      }
      result.weights.insert(result.weights.end(), sums.begin(), sums.end());
    }
    result.biases.push_back(float(bias));
  }
  return all_finite(result.weights) && all_finite(result.biases);
}

/// Adds an input to a convolution unless it has it, and appends its channels' columns to `columns`.
void add_input(const Graph& graph, const Input& input, Pass& pass, std::vector<int>& columns) {
  int first = 0;
  auto found = pass.inputs.begin();
  for (; found != pass.inputs.end() && *found != input; ++found)
    first += graph.channels(found->plane);
  if (found == pass.inputs.end()) pass.inputs.push_back(input);
  for (int c = 0; c < graph.channels(input.plane); ++c) columns.push_back(first + c);
}

bool is_constant_step(const Step& step, Function function) {
  return step.function == function && !step.input;
}

/// Tries to fold a step into the weights.
bool fold_into_weights(Pass& pass, const Step& step) {
  const bool scales = is_constant_step(step, Function::multiply);
  if (pass.weights.empty() || (!scales && !is_constant_step(step, Function::add))) return false;
  std::vector<float> weights = pass.weights;
  std::vector<float> biases = pass.biases;
  const std::size_t size = pass.weights.size() / pass.channels;
  for (int c = 0; c < pass.channels; ++c) {
    if (!scales) {
      biases[c] += step.constants[c];
      continue;
    }
    const std::span filter = std::span(weights).subspan(c * size, size);
    for (float& weight : filter) weight *= step.constants[c];
    biases[c] *= step.constants[c];
    // A single weight of 1 subtracts its offset exactly; a sum has rounded already.
    if (std::abs(biases[c]) > max_folded_offset &&
        std::ranges::count(filter, 0.0F) + 1 == std::ssize(filter)) {
      return false;
    }
  }
  if (!all_finite(weights) || !all_finite(biases)) return false;
  pass.weights = std::move(weights);
  pass.biases = std::move(biases);
  return true;
}

/// Tries to fold a product into a product, or a sum into a sum.
bool fold_into_step(Step& last, const Step& step) {
  const bool scales = step.function == Function::multiply;
  if (step.input || !is_constant_step(last, step.function) ||
      (!scales && step.function != Function::add)) {
    return false;
  }
  std::vector<float> joined = last.constants;
  for (std::size_t c = 0; c < joined.size(); ++c) {
    joined[c] = apply(step.function, joined[c], step.constants[c]);
    if (!std::isfinite(joined[c]) || (!scales && std::abs(joined[c]) > max_folded_offset))
      return false;
  }
  last.constants = std::move(joined);
  return true;
}

bool is_close_to(const Step& step, Function function, float value) {
  return is_constant_step(step, function) && std::ranges::all_of(step.constants, [&](float own) {
           return std::abs(own - value) <= 2e-7F * value;
         });
}

}  // namespace

bool is_pointwise(const Pass& pass) {
  return pass.operation <= Operation::copy && pass.x == Window{} && pass.y == Window{} &&
         pass.width == pass.inputs[0].x.length && pass.height == pass.inputs[0].y.length;
}

bool stays_inside(const Pass& pass) {
  const auto inside = [](const Window& window, const Extent& cells, const Extent& length) {
    const Extent last =
        (cells - 1) * window.stride + window.start + window.dilation * (window.taps - 1);
    return never_negative(window.start) && never_negative(length - 1 - last);
  };
  return is_pointwise(pass) || (inside(pass.x, pass.width, pass.inputs[0].x.length) &&
                                inside(pass.y, pass.height, pass.inputs[0].y.length));
}

bool is_crop(const Resampling& axis, const Extent& length) {
  return axis.divisor == 1 && never_negative(axis.offset) &&
         never_negative(length - 1 - (axis.length - 1) * axis.scale - axis.offset);
}

bool is_selection(const Pass& pass) {
  if (pass.operation != Operation::convolution) return false;
  for (int c = 0; c < pass.channels; ++c) {
    const std::span filter = filter_of(pass, c);
    const Index ones = std::ranges::count(filter, 1.0F);
    if (pass.biases[c] != 0 || ones > 1 ||
        ones + std::ranges::count(filter, 0.0F) != std::ssize(filter))
      return false;
  }
  return true;
}

bool loses_precision(const Pass& pass, std::span<const double> offsets) {
  for (int c = 0; c < pass.channels; ++c) {
    double squares = 0;
    for (std::size_t i = 0; const float weight : filter_of(pass, c))
      squares += std::pow(weight * offsets[i++ % offsets.size()], 2);
    if (squares > max_folded_offset * max_folded_offset) return true;
  }
  return false;
}

std::optional<Input> composed(const Graph& graph, const Input& outer, const Input& inner) {
  const Input inner_whole = graph.whole(inner.plane);
  if (outer == graph.whole(outer.plane)) return inner;
  const auto blends = [](const Input& input) {
    return input.filter == Filter::linear && (input.x.divisor != 1 || input.y.divisor != 1);
  };
  Input both{
      inner.plane, {}, {}, blends(inner) || blends(outer) ? Filter::linear : Filter::nearest};
  for (Resampling Input::*axis : {&Input::x, &Input::y}) {
    const auto& [length, scale, offset, divisor] = inner.*axis;
    const Resampling& cut = outer.*axis;
    const bool resamples = inner.*axis != inner_whole.*axis;
    if (resamples && !is_crop(cut, length)) return {};
    both.*axis = resamples
                     ? Resampling{cut.length, cut.scale * scale,
                                  cut.offset == 0 ? offset : cut.offset * scale + offset, divisor}
                     : cut;
    if ((both.*axis).divisor != 1 && (resamples ? inner : outer).filter != both.filter) return {};
  }
  return both;
}

std::optional<Pass> with_source_folded(const Graph& graph, const Pass& pass, std::size_t slot,
                                       const Pass& source, bool only_reader) {
  if (pass.operation != Operation::convolution || !is_linear(source)) return {};
  Pass result = pass;
  result.inputs.clear();
  std::vector<int> columns;         // in the result, of each channel that the pass reads beside
  std::vector<int> source_columns;  // and of each that the source reads
  Index first_row = 0;
  for (std::size_t i = 0; i < pass.inputs.size(); ++i) {
    if (i != slot) {
      add_input(graph, pass.inputs[i], result, columns);
      continue;
    }
    first_row = std::ssize(columns);
    for (const Input* read : source.reads()) {
      const std::optional<Input> direct = composed(graph, pass.inputs[i], *read);
      if (!direct) return {};
      add_input(graph, *direct, result, source_columns);
    }
  }

  const Index taps = Index{pass.x.taps} * pass.y.taps;
  const Index depth = graph.input_channels(result);
  const Index added = (depth - graph.input_channels(pass)) * taps * pass.channels;
  const bool same_cells = pass.inputs[slot] == graph.whole(pass.inputs[slot].plane);
  const Index saved = only_reader && same_cells ? std::ssize(source.weights) : 0;
  const bool is_small = taps == 1 && depth <= few_channels && pass.channels <= few_channels;
  if ((added > saved && !is_small) || result.inputs.size() > 64) return {};

  const LinearMap own =
      source.operation == Operation::copy ? copy_map(graph, source) : convolution_map(source);
  const bool has_offsets = std::ranges::count(own.biases, 0.0) != source.channels;
  if (has_offsets && pass.border == Border::zero && !stays_inside(pass)) return {};
  LinearMap all{{}, std::vector<double>(columns.size())};
  for (const int column : columns) all.rows.push_back({{column, 1}});
  all.biases.insert(all.biases.begin() + first_row, own.biases.begin(), own.biases.end());
  const auto rows = all.rows.insert(all.rows.begin() + first_row, own.rows.begin(), own.rows.end());
  for (std::vector<Coefficient>& row : std::span(rows, own.rows.size())) {
    for (Coefficient& term : row) term.column = source_columns[term.column];
  }
  if (!multiply_maps(pass, all, taps, depth, result)) return {};
  return result;
}

std::optional<Pass> joined_convolutions(const Pass& first, const Pass& second) {
  if (first.operation != Operation::convolution || second.operation != Operation::convolution ||
      second.inputs.size() != 1 || !is_pointwise(second)) {
    return {};
  }
  const Index depth = std::ssize(first.weights) / first.channels;
  if (second.channels * depth > std::ssize(first.weights) + std::ssize(second.weights)) return {};
  Pass result = first;
  result.channels = second.channels;
  if (!first.steps.empty()) {
    if (!is_selection(second) || first.reads().size() != first.inputs.size()) return {};
    const LinearMap picks = convolution_map(second);
    if (std::ranges::any_of(picks.rows, &std::vector<Coefficient>::empty)) return {};
    for (Step& step : result.steps) {
      if (step.constants.empty()) continue;
      const std::vector<float> all = std::exchange(step.constants, {});
      for (const std::vector<Coefficient>& row : picks.rows)
        step.constants.push_back(all[row[0].column]);
    }
  }
  result.steps.insert(result.steps.end(), second.steps.begin(), second.steps.end());
  if (!multiply_maps(second, convolution_map(first), 1, depth, result)) return {};
  return result;
}

void fold_steps(Pass& pass) {
  for (Step& step : std::exchange(pass.steps, {})) {
    if (is_close_to(step, Function::max, 0) || is_close_to(step, Function::leaky_relu, 0))
      step = {Function::relu};
    if (pass.steps.empty() ? !fold_into_weights(pass, step)
                           : !fold_into_step(pass.steps.back(), step))
      pass.steps.push_back(std::move(step));
    if (!pass.steps.empty() && (is_close_to(pass.steps.back(), Function::multiply, 1) ||
                                is_close_to(pass.steps.back(), Function::add, 0))) {
      pass.steps.pop_back();
    }
  }
}

}  // namespace texelnet::graph
