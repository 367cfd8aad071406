#pragma once

#include <map>

#include "data/table.h"
#include "io/file/files.h"

namespace texelnet::io {

bool looks_like_fcs(std::string_view start);

/// The first data set of a cytometer's file: FCS 2.0, 3.0 or 3.1, in list mode.
class FcsFile {
 public:
  /// Reads only the file's text. Cells are read when they are asked for, on any thread.
  static FcsFile open(const Path& path);

  /// The bytes must outlive it.
  static FcsFile in_memory(std::string_view bytes);

  Index cells() const { return cells_; }
  Index channels() const { return std::ssize(channels_); }

  /// With their names in upper case.
  const std::map<std::string, std::string>& keywords() const { return keywords_; }

  /// `linear` undoes logarithmic amplification. Gains and the time step are never applied.
  enum class Values { linear, stored };

  data::Table read(Index first, Index count, Values values = Values::linear) const;

 private:
  struct Channel {
    char type = 'i';              ///< integer, float or double
    Index offset = 0, bytes = 0;  ///< within a cell
    std::uint64_t mask = ~std::uint64_t{0};
    /// A logarithmic amplifier's value is `lowest` times ten to the power of `decades_per_step`
    /// times what is stored.
    double decades_per_step = 0, lowest = 1;
  };
  using ByteSource = std::function<std::string(Index first, Index count)>;

  FcsFile(ByteSource source, Index size);
  std::string bytes_between(Index first, Index last) const;
  std::string_view keyword(const std::string& name) const;
  Index whole_keyword(const std::string& name) const;
  void add_channel();
  void number_equal_names();
  void locate_cells(std::string_view header);

  ByteSource source_;
  Index size_, start_ = 0, cells_ = 0, cell_bytes_ = 0;
  bool big_endian_ = false;
  std::map<std::string, std::string> keywords_;
  std::vector<Channel> channels_;
  data::Table heading_;  ///< all of a table but its rows
};

}  // namespace texelnet::io
