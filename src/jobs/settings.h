#pragma once

#include <string>

#include "data/preparation.h"
#include "som/grid.h"

/// From a user's settings and rows in memory to a model: what the program and Python share. The
/// settings are those of the commands, with the same defaults.
namespace texelnet::jobs {

constexpr Index max_side = 65'536, max_units = 1 << 22;

/// Reads "30x20": 30 across and 20 down.
std::pair<Index, Index> parse_sides(std::string_view text);
som::Grid parse_size(std::string_view text);
som::Grid checked_grid(Index width, Index height);

struct PreparationSettings {
  std::string scale = "none";
  data::PreparationOptions options;

  data::Preparation fit(data::RowSet& rows, bool unit_length) const;
};

}  // namespace texelnet::jobs
