#pragma once

#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "core/portable.h"

namespace texelnet {

/// One of several even parts of a sequence.
struct Share {
  int number = 0, count = 1;

  Index first(Index total) const { return total * number / count; }
  Index end(Index total) const { return total * (number + 1) / count; }
};

/// The processes that do one job together. This class is a process on its own; src/mpi has more.
/// All ranks must make the same calls in the same order. Any of them throws if a rank has failed.
class Ranks {
 public:
  virtual ~Ranks() = default;

  static const Ranks& alone() {
    static const Ranks one;
    return one;
  }

  virtual Share share() const { return {}; }
  int rank() const { return share().number; }
  int count() const { return share().count; }

  /// Among the ranks of this machine.
  virtual int local_rank() const { return 0; }

  /// Each value becomes its sum over the ranks.
  virtual void sum(std::span<double> /*values*/) const {}
  virtual void sum(std::span<std::int64_t> /*values*/) const {}

  enum class To { all, first };

  /// What each rank gave, in order. Empty on the ranks that are not to get it.
  virtual std::vector<std::string> gather(std::string own, To /*to*/) const {
    std::vector<std::string> all;
    all.push_back(std::move(own));
    return all;
  }

  /// The same for plain values, end to end.
  template <class T>
  std::vector<T> join(std::vector<T> own, To to) const {
    if (count() == 1) return own;
    const std::vector<std::string> parts =
        gather({reinterpret_cast<const char*>(own.data()), own.size() * sizeof(T)}, to);
    own.clear();
    for (const std::string& part : parts) {
      if (part.empty()) continue;
      own.resize(own.size() + part.size() / sizeof(T));
      std::memcpy(static_cast<void*>(&own[own.size() - part.size() / sizeof(T)]), part.data(),
                  part.size());
    }
    return own;
  }

  /// Throws unless all ranks give the same text. None returns before all have called.
  void require_same(const std::string& text) const;
};

constexpr std::string_view ranks_disagree_message =
    "the ranks are not doing the same job; give all the same options, files and back end";

}  // namespace texelnet
