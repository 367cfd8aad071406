#include "io/table/sample_files.h"

#include <fmt/format.h>

#include <set>

#include "core/processor.h"
#include "core/strings.h"
#include "data/reservoir.h"
#include "io/file/folders.h"
#include "io/file/signatures.h"
#include "io/table/fcs.h"

namespace texelnet::io {
namespace {

constexpr Index piece_values = 1 << 21, most_pieces_at_once = 32;

/// Training keeps about 32 bytes beside each row.
Index rows_in_a_gigabyte(Index columns) {
  return std::max<Index>((1 << 30) / (4 * columns + 32), 1);
}

Path without_gz(const Path& path) {
  return extension(path) == ".gz" ? path.stem() : path.filename();
}

/// A pipe is not looked at, since that would take bytes from it.
bool is_plain_fcs(const Path& path) {
  return is_regular_file(path) && looks_like_fcs(read_start(path, signature_bytes));
}

bool is_fcs_file(const Path& path) {
  const std::string ending = extension(without_gz(path));
  return ending == ".fcs" || ending == ".lmd" || is_plain_fcs(path);
}

bool is_table_name(const Path& path) {
  const std::string ending = extension(without_gz(path));
  return ending == ".csv" || ending == ".tsv" || ending == ".npy";
}

Listing list_tables(const Path& folder) {
  Listing listing = list_folder(folder, is_fcs_file);
  if (listing.files.empty()) listing = list_folder(folder, is_table_name);
  if (!listing.files.empty()) return listing;
  throw FileError(folder, fmt::format("the folder holds no FCS, .csv, .tsv or .npy file{}",
                                      listing.folders.empty() ? "" : "; subfolders are not read"));
}

}  // namespace

SampleFiles::SampleFiles(const std::vector<std::string>& inputs, SampleOptions options)
    : options_(std::move(options)) {
  paths_ = paths_in(inputs, &notes_);
  if (paths_.empty()) throw UsageError("no file is given");
  std::set<Path> seen;
  for (Index file = 0; file < std::ssize(paths_); ++file) {
    const Path path = paths_[file];
    require_readable(path);
    if (is_regular_file(path) && !seen.insert(canonical(path)).second)
      throw FileError(path, "is given twice");
    if (!is_plain_fcs(path)) {
      pieces_.push_back({file});
      continue;
    }
    const FcsFile fcs = FcsFile::open(path);
    const Index rows = divide_up(piece_values, fcs.channels());
    for (Index first = 0; first < std::max<Index>(fcs.cells(), 1); first += rows)
      pieces_.push_back({file, true, first, std::min(rows, fcs.cells() - first)});
  }
}

std::vector<std::string> SampleFiles::paths_in(const std::vector<std::string>& inputs,
                                               std::vector<std::string>* notes) {
  std::vector<std::string> paths;
  for (const std::string& input : inputs) {
    std::error_code unreadable;
    const Listing listing =
        is_directory(Path(input), unreadable) ? list_tables(input) : Listing{{input}};
    paths.insert(paths.end(), listing.files.begin(), listing.files.end());
    std::vector<std::string> unread;
    unread.reserve(listing.others.size() + listing.folders.size());
    for (const Path& path : listing.others) unread.push_back(path.filename());
    for (const Path& path : listing.folders) unread.push_back(path.filename().string() + "/");
    if (notes != nullptr && !unread.empty())
      notes->push_back(fmt::format("{}: not read: {}", input, fmt::join(unread, ", ")));
  }
  return paths;
}

std::vector<std::string> SampleFiles::names() const {
  std::vector<std::string> stems;
  stems.reserve(paths_.size());
  for (const std::string& path : paths_) stems.push_back(without_gz(path).stem());
  return std::set(stems.begin(), stems.end()).size() == stems.size() ? stems : paths_;
}

Samples SampleFiles::read_piece(const Piece& piece, const ModelInputs& wanted) const {
  const Path path = paths_[piece.file];
  SampleOptions options = options_;
  options.share = {};
  options.labels_file.clear();
  if (!piece.is_fcs) return read_samples(path, options, wanted);
  return with_file_context(path, [&] {
    Samples samples =
        samples_of(FcsFile::open(path).read(piece.first, piece.count), options, wanted);
    if (piece.count == 0) samples.notes.emplace_back("the file has no cells");
    return samples;
  });
}

void SampleFiles::read(ModelInputs wanted, const std::function<void(Index, Samples&)>& visit) {
  const Index most = std::min<Index>(cpu_threads(), most_pieces_at_once);
  for (Index first = 0, count = 1; first < pieces(); first += count) {
    const auto may_join = [&](Index i) { return i < pieces() && pieces_[i].is_fcs; };
    count = 1;
    while (count < most && wanted.columns > 0 && may_join(first) && may_join(first + count))
      ++count;
    std::vector<Samples> read(count);
    std::vector<std::exception_ptr> failures(count);
#pragma omp parallel for schedule(dynamic) if (count > 1)
    for (Index i = 0; i < count; ++i) {
      try {
        read[i] = read_piece(pieces_[first + i], wanted);
      } catch (...) {
        failures[i] = std::current_exception();
      }
    }
    for (Index i = 0; i < count; ++i) {
      if (failures[i]) std::rethrow_exception(failures[i]);
      if (wanted.columns == 0) wanted = {read[i].inputs, data::Rows(read[i].rows).columns()};
      keep_notes(pieces_[first + i].file, read[i]);
      account_ += read[i].account;
      visit(pieces_[first + i].file, read[i]);
    }
  }
}

Samples SampleFiles::draw(Index most, std::uint64_t seed) {
  if (most == 0 && paths_.size() == 1 && !pieces_[0].is_fcs) {
    Samples all = read_samples(paths_[0], options_);
    keep_notes(0, all);
    account_ = all.account;
    return all;
  }
  Samples drawn;
  std::optional<data::Reservoir> reservoir;
  std::vector<Index> origins;
  std::vector<Index> gaps;
  read({}, [&](Index file, Samples& piece) {
    const data::Rows rows(piece.rows);
    if (!reservoir) {
      reservoir.emplace(most > 0 ? most : rows_in_a_gigabyte(rows.columns()), rows.columns(),
                        Random(seed));
      drawn = {.inputs = piece.inputs, .picture_width = piece.picture_width};
    } else if (options_.columns.inputs.empty() && !drawn.inputs.names.empty() &&
               piece.other_numbers > 0) {
      keep_notes(file, {.notes = {"has columns that the first file lacks, which are left out"}});
    }
    for (const Index gap : piece.gaps) gaps.push_back(reservoir->offered() + gap);
    for (Index row = 0; row < rows.rows(); ++row) {
      const Index place = reservoir->offer(rows, row);
      if (place < 0) continue;
      origins.resize(reservoir->rows().rows());
      origins[place] = reservoir->offered() - 1;
      if (piece.labels.empty() && drawn.labels.empty()) continue;
      drawn.labels.resize(origins.size());
      drawn.labels[place] = piece.labels.empty() ? "" : std::move(piece.labels[row]);
    }
  });
  const Index all = reservoir->offered();
  const Index kept = std::ssize(origins);
  if (all == 0) throw FileError(paths_[0], "there are no rows to train on");
  if (!options_.labels_file.empty()) {
    std::vector<std::string> labels = read_labels(paths_[0], all, gaps, options_);
    drawn.labels.clear();
    for (const Index origin : origins) drawn.labels.push_back(std::move(labels[origin]));
  }
  if (kept < all) {
    account_.withdraw("not_sampled", all - kept);
    notes_.push_back(
        fmt::format("training on a random {} of the {} rows; see --sample", kept, all));
  } else {
    drawn.gaps = std::move(gaps);
  }
  account_.require_used(kept);
  drawn.rows = std::move(reservoir->rows());
  if (options_.share.count > 1) drawn.rows = share_of(drawn.rows, options_.share);
  return drawn;
}

void SampleFiles::keep_notes(Index file, const Samples& piece) {
  for (const std::string& note : piece.notes) {
    std::vector<Index>& files = noted_files_[note];
    if (files.empty()) notes_.push_back(note);
    if (files.empty() || files.back() != file) files.push_back(file);
  }
}

std::vector<std::string> SampleFiles::notes() const {
  std::vector<std::string> said = notes_;
  for (std::string& note : said) {
    const auto noted = noted_files_.find(note);
    if (noted == noted_files_.end() || noted->second.size() == paths_.size()) continue;
    const std::vector<Index>& files = noted->second;
    note = fmt::format("{}{}: {}", paths_[files[0]],
                       files.size() > 1 ? fmt::format(" and {} more", files.size() - 1) : "", note);
  }
  return said;
}

}  // namespace texelnet::io
