#include "jobs/match_writer.h"

#include <fmt/core.h>

#include <charconv>

#include "io/table/csv.h"
#include "io/table/esom.h"

namespace texelnet::jobs {

MatchWriter::MatchWriter(const io::Path& path, const som::Map& map, std::span<const Index> clusters,
                         std::vector<std::string> samples)
    : map_(map),
      path_(path),
      separator_(io::extension(path) == ".tsv" ? '\t' : ','),
      has_clusters_(!clusters.empty()),
      samples_(std::move(samples)) {
  if (io::extension(path) == ".bm") {
    if (samples_.size() > 1) throw UsageError("a .bm file holds the rows of one table");
    return;
  }
  file_.emplace(path);
  for (int unit = 0; unit < map.grid.units(); ++unit) {
    std::string after;
    if (!map.labels.empty()) after += separator_ + io::csv_cell(map.labels[unit], separator_);
    if (has_clusters_) after += separator_ + std::to_string(clusters[unit]);
    unit_cells_.emplace_back(fmt::format("{1}{0}{2}{0}{3}{0}", separator_, unit,
                                         unit / map.grid.width, unit % map.grid.width),
                             after + '\n');
  }
}

std::string MatchWriter::header() const {
  std::vector<std::string> names{"unit", "row", "column", "distance"};
  if (*has_ids_) names.insert(names.begin(), "id");
  if (samples_.size() > 1) names.insert(names.begin(), "sample");
  if (!map_.labels.empty()) names.emplace_back("label");
  if (has_clusters_) names.emplace_back("cluster");
  return io::encode_csv({}, names, {}, separator_);
}

void MatchWriter::add(Index sample, const io::Samples& piece,
                      const std::vector<som::Match>& matches) {
  const std::vector<som::Match> lines = io::with_gaps(matches, piece.gaps);
  if (!file_) {
    all_matches_.insert(all_matches_.end(), lines.begin(), lines.end());
    return;
  }
  if (!has_ids_) {
    has_ids_ = !piece.ids.empty();
    file_->append(header());
  }
  const auto ids = piece.ids.empty() ? piece.ids : io::with_gaps(piece.ids, piece.gaps);
  const std::string name =
      samples_.size() > 1 ? io::csv_cell(samples_[sample], separator_) + separator_ : "";
  const std::string no_unit =
      std::string(3 + int(!map_.labels.empty()) + int(has_clusters_), separator_) + '\n';
  constexpr Index lines_at_once = 2048;
  std::vector<std::string> parts(divide_up(std::ssize(lines), lines_at_once));
#pragma omp parallel for
  for (Index first = 0; first < std::ssize(lines); first += lines_at_once) {
    std::string text;
    for (Index row = first; row < std::min(first + lines_at_once, std::ssize(lines)); ++row) {
      text += name;
      if (*has_ids_) text += (ids.empty() ? "" : io::csv_cell(ids[row], separator_)) + separator_;
      if (lines[row].unit < 0) {
        text += no_unit;
        continue;
      }
      const auto& [before, after] = unit_cells_[lines[row].unit];
      std::array<char, 32> digits{};
      char* end = std::to_chars(digits.begin(), digits.end(), lines[row].distance,
                                std::chars_format::general, 7)
                      .ptr;
      text.append(before).append(digits.data(), end).append(after);
    }
    parts[first / lines_at_once] = std::move(text);
  }
  for (const std::string& text : parts) file_->append(text);
}

void MatchWriter::commit() const {
  file_ ? file_->commit() : io::write_bm(path_, map_.grid, all_matches_);
}

}  // namespace texelnet::jobs
