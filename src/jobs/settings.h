#pragma once

#include <string>

#include "core/reporter.h"
#include "core/settings.h"
#include "data/preparation.h"
#include "som/grid.h"

/// The logic of the commands, from typed settings to results. The files named *_job work on rows in
/// memory, and serve Python too; the others read and write files.
namespace texelnet::jobs {

constexpr Index max_side = 65'536, max_units = 1 << 22;

/// Reads "30x20": 30 across and 20 down.
std::pair<Index, Index> parse_sides(std::string_view text);
som::Grid parse_size(std::string_view text);
som::Grid checked_grid(Index width, Index height);

/// Declares --scale and --picture-width.
void declare(SettingList& list, data::PreparationOptions& preparation);

void declare_activations(SettingList& list, std::string& activations);

/// Where a training run keeps its state, so that a run that is killed can go on.
struct CheckpointSettings {
  std::string file;  ///< if it is named, it is kept when the run ends
  bool resume = false;

  void declare(SettingList& list);
  std::string path(const std::string& model) const {
    return file.empty() ? model + ".checkpoint" : file;
  }
};

/// The note for a run that was asked to resume, and has nothing to resume from.
std::string starting_afresh(const std::string& missing_file);

/// The note for a model that is written under the name of a table; `option` writes a real one.
void note_if_named_as_table(const std::string& model, std::string_view option, Reporter& reporter);

}  // namespace texelnet::jobs
