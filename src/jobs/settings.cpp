#include "jobs/settings.h"

#include <fmt/core.h>

#include <charconv>

#include "core/error.h"
#include "core/strings.h"

namespace texelnet::jobs {

std::pair<Index, Index> parse_sides(std::string_view text) {
  std::vector<Index> sides;
  for (const std::string_view word : split(text, "xX,")) {
    const char* end = word.data() + word.size();
    if (std::from_chars(word.data(), end, sides.emplace_back()).ptr != end) sides.back() = 0;
  }
  if (sides.size() != 2 || sides[0] < 1 || sides[1] < 1) {
    throw UsageError(excerpt(text) + " is no size such as 30x20");
  }
  return {sides[0], sides[1]};
}

som::Grid parse_size(std::string_view text) { return std::apply(checked_grid, parse_sides(text)); }

som::Grid checked_grid(Index width, Index height) {
  if (std::max(width, height) > max_side || width * height > max_units) {
    throw UsageError(
        fmt::format("a map has at most {} units a side, and {} in all", max_side, max_units));
  }
  return {int(width), int(height)};
}

data::Preparation PreparationSettings::fit(data::RowSet& rows, bool unit_length) const {
  data::PreparationOptions chosen = options;
  chosen.unit_length = unit_length;
  if (scale != "none")
    chosen.scaling = scale == "range" ? data::Scaling::range : data::Scaling::standard;
  return data::Preparation::fit(rows, chosen);
}

}  // namespace texelnet::jobs
