#pragma once

#include <cstdio>
#include <nlohmann/json.hpp>
#include <optional>

#include "core/reporter.h"
#include "interrupt.h"

namespace texelnet::cli {

using Json = nlohmann::ordered_json;

/// All that the program prints. Results go to stdout; notes, bars and errors to stderr. Of several
/// ranks, all but the first print nothing but errors.
class Console final : public Reporter {
 public:
  /// Image decoders and drivers print their own complaints, beside the errors that they return. So
  /// the console keeps the C library's `stderr` for itself, and leaves them a stream to nowhere.
  explicit Console(const Ranks& ranks);

  const Ranks& ranks() const override { return ranks_; }

  bool json = false;
  bool quiet = false;

  void note(std::string_view text) override;
  void error(std::string_view text);

  /// A bar, which is drawn only on a terminal, and only once a job has taken a moment.
  Progress progress(const std::string& label) override;

  void set_status(const std::string& status) override { status_ = status; }

  /// It is added to the JSON result.
  void account(const Account& account) override { account_ = account; }

  void catch_interrupts() override { interrupt_.emplace(); }
  bool interrupted() const override { return Interrupt::has_come(); }

  /// The time since the program started.
  double seconds() const { return watch_.seconds(); }

  /// Prints a command's result: `object` with --json, else `text`.
  void result(Json object, std::string_view text);

  /// For commands whose real result is a file: `object` with --json, and `text` as a note.
  void summary(const Json& object, std::string_view text);

 private:
  void print_line(std::string_view text);
  void print_message(const std::string& text);

  const Ranks& ranks_;
  std::FILE* messages_;
  bool bar_shown_ = false;
  std::string status_;
  std::optional<Account> account_;
  Stopwatch watch_;
  std::optional<Interrupt> interrupt_;
};

/// With control characters as spaces, so that names from files cannot steer the terminal.
std::string printable(std::string_view text);

}  // namespace texelnet::cli
