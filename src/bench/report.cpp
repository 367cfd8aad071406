#include "bench/report.h"

#include <fmt/core.h>

#include "core/error.h"
#include "io/table/csv.h"
#include "mlp/reference.h"

namespace texelnet::bench {
namespace {

std::string shown(const Json& row, const Report::Column& column) {
  if (!row.contains(column.key)) return "";
  const Json& value = row[column.key];
  if (value.is_string()) return value;
  if (value.is_null()) return "NaN";
  return fmt::format(fmt::runtime(column.format), value.get<double>() * column.scale);
}

}  // namespace

bool Options::wants(std::string_view label) const {
  return only.empty() || std::ranges::any_of(only, [&](const std::string& name) {
           return label.starts_with(name);
         });
}

Report::Report(std::string title, std::vector<Column> columns)
    : title_(std::move(title)), columns_(std::move(columns)) {}

void Report::add_note(std::string note) {
  if (std::ranges::find(notes_, note) == notes_.end()) notes_.push_back(std::move(note));
}

std::unique_ptr<mlp::Backend> Report::open(const backends::Request& request) {
  auto backend = open_with([&] { return backends::open(request); });
  if (backend && !started_.contains(request.name))
    started_[request.name] = backends::open({request.name});
  return backend;
}

std::unique_ptr<som::Backend> Report::open_som(const std::string& name) {
  return open_with([&] { return backends::open_som(name); });
}

void Report::record(const Processor& backend) {
  const DeviceInfo info = backend.device();
  const Json device{{"name", info.name}, {"driver", info.driver}, {"software", info.software}};
  if (std::find(devices_.begin(), devices_.end(), device) == devices_.end()) {
    devices_.push_back(device);
  }
}

void Report::add_table(const std::string& key, const Report& other) {
  if (!other.is_empty()) more_tables_ += other.table();
  facts_[key] = other.rows_;
}

void Report::add_chart(const render::Chart& chart) {
  if (!chart.series.empty()) charts_.push_back(chart);
}

bool Report::check(Json& row, double error, mlp::Precision precision) {
  return check(row, error, mlp::reference::tolerance(precision));
}

bool Report::check(Json& row, double error, double tolerance) {
  row["error"] = error;
  if (error <= tolerance) return true;
  failures_.push_back(fmt::format("{} is wrong by {:.1e}, past {:.0e}",
                                  row["path"].get<std::string>(), error, tolerance));
  add_note(failures_.back() + ", and was not timed.");
  return false;
}

std::string Report::table() const {
  std::vector<std::string> lines(rows_.size() + 2, "|");
  for (const Column& column : columns_) {
    std::vector<std::string> cells{column.heading};
    for (const Json& row : rows_) cells.push_back(shown(row, column));
    const std::size_t width = std::ranges::max(cells, {}, &std::string::size).size();
    const bool words = column.format == "{}";
    cells.insert(cells.begin() + 1, std::string(width - 1, '-') + (words ? '-' : ':'));
    for (std::size_t i = 0; i < cells.size(); ++i) {
      lines[i] += fmt::format(fmt::runtime(words ? " {:<{}} |" : " {:>{}} |"), cells[i], width);
    }
  }
  std::string text = title_ + "\n\n";
  for (const std::string& line : lines) text += line + "\n";
  return text + "\n";
}

std::string Report::text() const {
  std::string text = table() + more_tables_;
  for (const Json& device : devices_) {
    text += fmt::format("- {} ({}){}\n", device["name"].get<std::string>(),
                        device["driver"].get<std::string>(),
                        device["software"] ? ": a software renderer, not a GPU" : "");
  }
  for (const std::string& note : notes_) text += "- " + note + "\n";
  return text;
}

std::string Report::csv() const {
  std::string text;
  for (const Column& column : columns_) text += column.key + ",";
  text.back() = '\n';
  for (const Json& row : rows_) {
    for (const Column& column : columns_) {
      const Json value = row.value(column.key, Json(""));
      text += (value.is_string() ? io::csv_cell(value.get<std::string>()) : value.dump()) + ",";
    }
    text.back() = '\n';
  }
  return text;
}

Json Report::json() const {
  Json all{{"title", title_}, {"devices", devices_}, {"results", rows_}, {"notes", notes_}};
  all.update(facts_);
  return all;
}

void add_timing(Json& row, const Timing& timing) {
  row["seconds"] = timing.median;
  row["spread"] = timing.spread;
  row["samples"] = timing.samples;
}

Clock clock_of(Processor& backend) {
  return [&backend](const Work& work) { return backend.time(work); };
}

}  // namespace texelnet::bench
