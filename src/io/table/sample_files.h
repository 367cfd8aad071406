#pragma once

#include <map>

#include "io/table/samples.h"

namespace texelnet::io {

/// The rows of many tables, matched by the names of their columns. FCS files are read a piece at a
/// time, on all threads; any other table must fit into memory by itself.
class SampleFiles {
 public:
  /// A folder stands for its FCS files or, if it has none, for its tables.
  SampleFiles(const std::vector<std::string>& inputs, SampleOptions options);

  /// The files that these inputs stand for. `notes` gets what their folders hold besides.
  static std::vector<std::string> paths_in(const std::vector<std::string>& inputs,
                                           std::vector<std::string>* notes = nullptr);

  /// The name of each file without its extension; the whole path, where those would be equal.
  std::vector<std::string> names() const;

  Index pieces() const { return std::ssize(pieces_); }

  /// Calls `visit(file, piece)` for all rows in order. Without a model's inputs, the first file
  /// chooses the columns.
  void read(ModelInputs wanted, const std::function<void(Index, Samples&)>& visit);

  /// This rank's share of the rows, for training: all, or an even random sample of at `most` so
  /// many. If that is 0, one table is taken whole, and else as many rows as fit into a gigabyte.
  Samples draw(Index most, std::uint64_t seed);

  /// On all that has been read, each said once.
  std::vector<std::string> notes() const;
  const Account& account() const { return account_; }

 private:
  struct Piece {
    Index file = 0;
    bool is_fcs = false;
    Index first = 0, count = 0;
  };

  Samples read_piece(const Piece& piece, const ModelInputs& wanted) const;
  void keep_notes(Index file, const Samples& piece);

  SampleOptions options_;
  std::vector<std::string> paths_;
  std::vector<Piece> pieces_;
  Account account_;
  std::vector<std::string> notes_;                         ///< in the order in which they came
  std::map<std::string, std::vector<Index>> noted_files_;  ///< of the notes that are about files
};

}  // namespace texelnet::io
