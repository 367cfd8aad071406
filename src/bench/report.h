#pragma once

#include <map>
#include <nlohmann/json.hpp>

#include "backends/backends.h"
#include "bench/timing.h"
#include "core/error.h"
#include "render/chart.h"

namespace texelnet::bench {

using Json = nlohmann::ordered_json;

/// What every benchmark takes.
struct Options {
  std::vector<std::string> only;  ///< paths whose labels start with one of these; empty for all
  double budget = 0.5;            ///< seconds for one measurement
  std::uint64_t seed = 0;
  mlp_gl::PassOptions passes;

  bool wants(std::string_view label) const;
};

/// The result of a benchmark: rows of named values, and the machine that they came from.
class Report {
 public:
  struct Column {
    std::string key, heading;
    std::string format = "{}";  ///< fmt's, for a number
    double scale = 1;           ///< for display only; JSON and CSV keep SI units
  };

  Report(std::string title, std::vector<Column> columns);

  void add_row(Json row) { rows_.push_back(std::move(row)); }
  void add_note(std::string note);

  /// A figure for the JSON object, beside the rows.
  void add_fact(const std::string& key, Json value) { facts_[key] = std::move(value); }

  /// A second table, printed after the first. Its rows go under `key` in the JSON object.
  void add_table(const std::string& key, const Report& other);

  /// An empty chart is left out.
  void add_chart(const render::Chart& chart);

  /// Opens a back end and records its hardware. Returns null, with a note, if it is missing.
  template <class Open>
  auto open_with(Open open_it) -> decltype(open_it()) {
    try {
      auto backend = open_it();
      record(*backend);
      return backend;
    } catch (const Unavailable& error) {
      add_note(std::string("Skipped: ") + error.what() + ".");
      return nullptr;
    }
  }
  std::unique_ptr<mlp::Backend> open(const backends::Request& request);
  std::unique_ptr<som::Backend> open_som(const std::string& name);

  /// Puts `error` in the row, and says whether it is within the tolerance. If not, the row's path
  /// must get no time, and the command fails.
  bool check(Json& row, double error, double tolerance);
  bool check(Json& row, double error, mlp::Precision precision);
  const std::vector<std::string>& failures() const { return failures_; }

  const std::vector<render::Chart>& charts() const { return charts_; }
  const std::vector<Json>& rows() const { return rows_; }

  bool is_empty() const { return rows_.empty() && more_tables_.empty(); }

  /// For the terminal; it is valid Markdown too.
  std::string text() const;
  std::string csv() const;
  Json json() const;

 private:
  std::string table() const;
  void record(const Processor& backend);

  std::string title_, more_tables_;
  std::vector<render::Chart> charts_;
  /// One of each back end, so that a device starts only once.
  std::map<std::string, std::shared_ptr<mlp::Backend>> started_;
  std::vector<Column> columns_;
  std::vector<Json> rows_;
  std::vector<std::string> notes_, failures_;
  Json devices_ = Json::array(), facts_ = Json::object();
};

/// Adds "seconds", "spread" and "samples".
void add_timing(Json& row, const Timing& timing);

Clock clock_of(Processor& backend);

}  // namespace texelnet::bench
