#pragma once

#include "io/table/samples.h"
#include "som/map.h"

namespace texelnet::jobs {

/// Writes each row's unit as .csv, .tsv or .bm, a piece of the rows at a time.
class MatchWriter {
 public:
  /// `clusters` has each unit's, or is empty. Lines name their sample if there are several.
  MatchWriter(const io::Path& path, const som::Map& map, std::span<const Index> clusters,
              std::vector<std::string> samples);

  void add(Index sample, const io::Samples& piece, const std::vector<som::Match>& matches);
  void commit() const;

 private:
  std::string header() const;

  const som::Map& map_;
  io::Path path_;
  std::optional<io::PendingFile> file_;  ///< none for .bm, which is written whole
  std::vector<som::Match> all_matches_;
  char separator_;
  bool has_clusters_;
  std::optional<bool> has_ids_;  ///< as the first piece has it
  std::vector<std::string> samples_;
  /// For each unit, the cells before a row's distance, and those after it.
  std::vector<std::pair<std::string, std::string>> unit_cells_;
};

}  // namespace texelnet::jobs
