#include "jobs/settings.h"

#include <fmt/core.h>

#include <charconv>

#include "core/error.h"
#include "core/strings.h"
#include "io/file/files.h"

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

void declare(SettingList& list, data::PreparationOptions& preparation) {
  list.choice("--scale", preparation.scaling, {"none", "standard", "range"},
              "Scale each column to a standard deviation of 1, or to the range from 0 to 1");
  list.option("--picture-width", preparation.picture_width,
              "The width in pixels, if each row is a picture (IDX and .npy files state it)")
      .between(1, 1e9);
}

void declare_activations(SettingList& list, std::string& activations) {
  list.option("--activations", activations,
              "The activation of each layer, the last included, such as relu,softmax");
}

void CheckpointSettings::declare(SettingList& list) {
  list.option("--checkpoint", file,
              "Keep the checkpoint in this file (MODEL.checkpoint, which is removed at the end)");
  list.flag("--resume", resume, "Go on from the checkpoint, or start afresh if there is none");
}

std::string starting_afresh(const std::string& missing_file) {
  return fmt::format("there is no {}; starting afresh", missing_file);
}

void note_if_named_as_table(const std::string& model, std::string_view option, Reporter& reporter) {
  const std::string ending = io::extension(model);
  if (ending != ".csv" && ending != ".tsv" && ending != ".npy" && ending != ".txt") return;
  reporter.note(fmt::format("{} will be a model, not a table; {} writes a table", model, option));
}

}  // namespace texelnet::jobs
