#include "io/model/onnx_variables.h"

#include <algorithm>
#include <cmath>

#include "io/model/onnx_file.h"

namespace texelnet::io {
namespace {

constexpr const char* mixed_axes = "where a Reshape or a Transpose has mixed the axes of its input";

/// Joins neighbouring digits of one source.
std::vector<Digit> coalesced(const std::vector<Digit>& digits) {
  std::vector<Digit> joined;
  for (const Digit& digit : digits) {
    if (!joined.empty() && joined.back().source == digit.source && digit.source != 'n' &&
        joined.back().stride == digit.stride * digit.size) {
      joined.back() = {digit.source, digit.stride, joined.back().size * digit.size};
    } else {
      joined.push_back(digit);
    }
  }
  return joined;
}

char suggested_role(const std::vector<Digit>& axis) {
  if (axis.empty()) return ' ';
  const bool only_leader_is_open = std::ranges::count(axis, 0, &Digit::size) == 1;
  const bool leads = axis[0].source == 'n' || (axis[0].size == 0 && only_leader_is_open);
  return leads ? axis[0].source : 'c';
}

}  // namespace

graph::Extent PassWriter::length(const Variable& variable, int axis) {
  graph::Extent product = 1;
  for (const auto& [source, stride, size] : variable.axes[axis])
    product = product * (size > 0 ? double(size) : length(variable.plane, source) / double(stride));
  return canonical(product);
}

Variable PassWriter::with_plane(Variable like, int plane) const {
  like.plane = plane;
  for (int axis = 0; axis < like.rank(); ++axis) {
    const char role = like.roles[axis];
    if (role == 'n') continue;
    like.axes[axis].clear();
    if (nominal(length(plane, role)) != 1)
      like.axes[axis] = {{role, 1, role == 'c' ? graph_.channels(plane) : 0}};
  }
  return like;
}

Variable PassWriter::plain(const Variable& variable) {
  if (std::ssize(variable.roles) == variable.rank()) return variable;
  std::string roles;
  for (const std::vector<Digit>& axis : variable.axes) roles += suggested_role(axis);
  for (const char role : {'n', 'c', 'h', 'w'}) {
    const std::size_t free = roles.find(' ');
    if (role != 'n' && std::ranges::count(roles, role) > 1) throw UnsupportedForm(mixed_axes);
    if (free == std::string::npos || roles.find(role) != std::string::npos) continue;
    if (role != 'n' || free == 0) roles[free] = role;
  }
  std::ranges::replace(roles, ' ', 'n');
  return plain(variable, roles);
}

Variable PassWriter::plain_along(const Variable& variable, int axis) {
  Variable result = plain(variable);
  const bool is_batch = axis == 0 && result.rank() > 1;
  if (graph_.channels(result.plane) == 1 && result.axes[axis].empty() && !is_batch) {
    std::ranges::replace(result.roles, 'c', result.roles[axis]);
    result.roles[axis] = 'c';
  }
  return result;
}

/// Any grouping of digits is a space-to-depth, a new order of the channels, and a depth-to-space.
Variable PassWriter::plain(const Variable& variable, const std::string& roles) {
  if (std::ssize(roles) != variable.rank())
    throw UnsupportedForm("on a tensor of " + std::to_string(variable.rank()) + " axes");
  if (variable.roles == roles) return variable;
  std::map<char, std::vector<Digit>> inner;  // the digits of each role that go by way of channels
  std::map<char, Index> steps;  // of h and w: how many of the plane's cells one new cell takes
  for (int axis = 0; axis < variable.rank(); ++axis) {
    const char role = roles[axis];
    for (bool leads = true; const Digit& digit : variable.axes[axis]) {
      if ((role == 'n') != (digit.source == 'n'))
        throw UnsupportedForm("where it changes the rows");
      if (leads && digit.source == role && digit.size == 0) {
        steps[role] = digit.stride;
      } else if (role != 'n') {
        Digit& bounded = inner[role].emplace_back(digit);
        const graph::Extent rest = length(variable.plane, digit.source) / double(digit.stride);
        if (digit.size == 0 && (role != 'c' || nominal(rest, 0) != nominal(rest, 1)))
          throw UnsupportedForm(mixed_axes);
        if (digit.size == 0) bounded.size = fixed(rest);
      }
      leads = false;
    }
  }
  std::vector<Digit> digits;
  std::map<char, Index> sizes;
  for (const char role : {'h', 'w', 'c'}) {
    if (role != 'c' && !steps.contains(role)) steps[role] = fixed(length(variable.plane, role));
    sizes[role] = 1;
    for (const Digit& digit : inner[role]) sizes[role] *= digits.emplace_back(digit).size;
  }
  const int gathered = gather(variable.plane, digits, int(steps['w']), int(steps['h']));
  return with_plane({0, variable.axes, roles}, spread(gathered, int(sizes['w']), int(sizes['h'])));
}

/// Makes each block of cells one cell, whose channels count through `digits`.
int PassWriter::gather(int plane, const std::vector<Digit>& digits, int across, int down) {
  const Index depth = graph_.channels(plane);
  const std::map<char, Index> places{{'c', 1}, {'w', depth}, {'h', depth * across}};
  if (double(depth) * across * down > 4096 && across + down > 2) throw UnsupportedForm(mixed_axes);
  const Index channels = depth * across * down;
  std::vector<PlaneChannel> picks;
  for (Index c = 0; c < channels; ++c) {
    Index rest = c;
    Index column = 0;
    for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) {
      column += rest % digit->size * digit->stride * places.at(digit->source);
      rest /= digit->size;
    }
    if (rest != 0 || column >= channels) throw UnsupportedForm(mixed_axes);
    picks.push_back({plane, int(column)});
  }
  if (across == 1 && down == 1) return select(std::move(picks));
  graph::Pass pass = convolution(plane, channels, {across, across}, {down, down});
  pass.width = pass.width / across;
  pass.height = pass.height / down;
  for (Index c = 0; c < channels; ++c) pass.weights[c * channels + picks[c].channel] = 1;
  return add(std::move(pass));
}

/// Deals the digits out to the new axes, by their lengths for one nominal size of the input.
std::optional<Variable> PassWriter::regrouped(const Variable& variable,
                                              const std::vector<graph::Extent>& lengths,
                                              int choice) const {
  const auto size_of = [&](const Digit& digit) {
    return digit.size > 0
               ? double(digit.size)
               : nominal(length(variable.plane, digit.source), choice) / double(digit.stride);
  };
  std::vector<Digit> all;
  for (const std::vector<Digit>& axis : variable.axes)
    all.insert(all.end(), axis.begin(), axis.end());
  all = coalesced(all);
  double open_length = 1;
  for (const Digit& digit : all) open_length *= size_of(digit);
  for (const graph::Extent& given : lengths)
    open_length /= given == -1 ? 1 : nominal(given, choice);

  Variable result{variable.plane, std::vector<std::vector<Digit>>(lengths.size())};
  for (int axis = result.rank() - 1; axis >= 0; --axis) {
    std::vector<Digit>& digits = result.axes[axis];
    double wanted = lengths[axis] == -1 ? open_length : nominal(lengths[axis], choice);
    while (wanted != 1) {
      if (all.empty() || !(wanted > 1) || wanted != std::floor(wanted)) return {};
      Digit& last = all.back();
      const double size = size_of(last);
      if (size <= wanted) {
        digits.insert(digits.begin(), last);
        all.pop_back();
        wanted /= size;
        continue;
      }
      if (std::fmod(size, wanted) != 0 || wanted > INT32_MAX) return {};
      digits.insert(digits.begin(), {last.source, last.stride, Index(wanted)});
      last = {last.source, last.stride * Index(wanted), last.size / Index(wanted)};
      wanted = 1;
    }
  }
  if (!all.empty()) return {};
  return result;
}

Variable PassWriter::reshaped(const Variable& variable,
                              const std::vector<graph::Extent>& lengths) const {
  // After windows without padding, only some sizes of the input divide into blocks.
  for (int choice = 0; choice < 128; choice += 2) {
    const std::optional<Variable> first = regrouped(variable, lengths, choice);
    const std::optional<Variable> second = regrouped(variable, lengths, choice + 1);
    if (first && second && first->axes == second->axes) return *first;
  }
  throw UnsupportedForm("with a shape that does not follow the axes of its input");
}

}  // namespace texelnet::io
