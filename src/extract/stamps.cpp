#include "extract/stamps.h"

#include <fmt/core.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <nlohmann/json.hpp>

#include "core/error.h"
#include "io/file/bundled.h"

namespace texelnet::extract {
namespace {

constexpr const char* stamp_attribute = "user.texelnet.made_from";

std::size_t hash_of_text(std::string_view text) { return std::hash<std::string_view>()(text); }

std::size_t hash_of_tasks(std::span<const Task> tasks) {
  std::string all;
  for (const Task& task : tasks) all += fmt::format("{} {},", task.source_hash, task.page);
  return hash_of_text(all);
}

nlohmann::json warnings_as_json(std::span<const Warning> warnings) {
  nlohmann::json list = nlohmann::json::array();
  for (const Warning& warning : warnings) {
    std::vector<std::array<Index, 4>> places;
    places.reserve(warning.places.size());
    for (const Rect& box : warning.places) places.push_back({box.x, box.y, box.width, box.height});
    list.push_back(nlohmann::json::array({warning.message, places}));
  }
  return list;
}

std::vector<Warning> warnings_from_json(const nlohmann::json& list) {
  std::vector<Warning> warnings;
  for (const nlohmann::json& entry : list) {
    Warning& warning = warnings.emplace_back(Warning{entry.at(0)});
    for (const nlohmann::json& box : entry.at(1))
      warning.places.push_back({box.at(0), box.at(1), box.at(2), box.at(3)});
  }
  return warnings;
}

/// A stamp is a list: the hash, and then for each page with warnings its number and, if there is
/// room, those.
bool write_stamp(const io::Path& path, const nlohmann::json& stamp) {
  const std::vector<std::uint8_t> bytes = nlohmann::json::to_cbor(stamp);
  return setxattr(path.c_str(), stamp_attribute, bytes.data(), bytes.size(), 0) == 0;
}

/// Null unless the file has a stamp for these tasks.
nlohmann::json read_stamp(const io::Path& path, std::span<const Task> tasks) {
  std::string bytes(XATTR_SIZE_MAX, '\0');
  bytes.resize(
      std::max<ssize_t>(getxattr(path.c_str(), stamp_attribute, bytes.data(), bytes.size()), 0));
  nlohmann::json stamp = nlohmann::json::from_cbor(bytes, true, false);
  const bool fits = stamp.is_array() && !stamp.empty() && stamp[0] == hash_of_tasks(tasks);
  return fits ? stamp : nlohmann::json();
}

/// Putting a file in place changes its status time, whatever its time of modification.
bool is_newer_than_inputs(const io::Path& output, std::span<const Task> tasks) {
  struct stat made {};
  return stat(output.c_str(), &made) == 0 && std::ranges::all_of(tasks, [&](const Task& task) {
           struct stat scan {};
           return stat(task.input.c_str(), &scan) == 0 &&
                  std::max(scan.st_ctime, scan.st_mtime) <= made.st_mtime;
         });
}

bool was_made_from(const io::Path& output, std::span<const Task> tasks) {
  if (can_be_stamped(output)) return !read_stamp(output, tasks).is_null();
  // A file is there only once it is whole. But a book may lack a page that was bad.
  return is_newer_than_inputs(output, tasks) &&
         (tasks.size() == 1 || io::Document::open(output, 1)->pages() == std::ssize(tasks));
}

}  // namespace

std::size_t hash_of_options(const Options& options) {
  const std::string_view bundled = io::bundled_model(options.model);
  const std::size_t model = bundled.empty() && !options.model.empty()
                                ? hash_of_text(io::read_file(options.model))
                                : hash_of_text(bundled);
  return hash_of_text(fmt::format("{} {} {} {} {} {}", model, options.grey, options.keep_pictures,
                                  options.guard, options.dpi, options.further_settings));
}

std::size_t hash_of_input(const io::Path& input, std::size_t options_hash) {
  struct stat file {};
  stat(input.c_str(), &file);
  return hash_of_text(fmt::format("{} {} {} {}.{} {}.{}", options_hash, input.filename().string(),
                                  file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec,
                                  file.st_ctim.tv_sec, file.st_ctim.tv_nsec));
}

void stamp_outputs(std::span<const Task> tasks, std::span<const std::vector<Warning>> warnings) {
  nlohmann::json full = nlohmann::json::array({hash_of_tasks(tasks)});
  nlohmann::json brief = full;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    for (const io::Path& side : {tasks[i].probability, tasks[i].regions, tasks[i].overlay}) {
      if (!side.empty())
        write_stamp(side, nlohmann::json::array({hash_of_tasks(tasks.subspan(i, 1))}));
    }
    if (warnings[i].empty()) continue;
    full.push_back(nlohmann::json::array({i, warnings_as_json(warnings[i])}));
    brief.push_back(i);
  }
  // An output that is left without a stamp is merely made again.
  if (!write_stamp(tasks[0].output, full)) write_stamp(tasks[0].output, brief);
}

std::optional<std::vector<std::vector<Warning>>> earlier_warnings(std::span<const Task> tasks) try {
  if (!was_made_from(tasks[0].output, tasks)) return {};
  for (const Task& task : tasks) {
    for (const io::Path& side : {task.probability, task.regions, task.overlay}) {
      if (!side.empty() && !was_made_from(side, {&task, 1})) return {};
    }
  }
  std::vector<std::vector<Warning>> warnings(tasks.size());
  const nlohmann::json stamp = read_stamp(tasks[0].output, tasks);
  for (std::size_t i = 1; i < stamp.size(); ++i) {
    if (const nlohmann::json& page = stamp[i]; page.is_array()) {
      warnings.at(page.at(0)) = warnings_from_json(page.at(1));
    } else {
      warnings.at(page) = {{"had a warning when it was made"}};
    }
  }
  return warnings;
} catch (const std::exception&) {
  return {};
}

bool can_be_stamped(const io::Path& output) {
  return getxattr(output.c_str(), stamp_attribute, nullptr, 0) >= 0 || errno != ENOTSUP;
}

std::string encode_warnings(std::span<const Warning> warnings) {
  std::string bytes;
  nlohmann::json::to_cbor(warnings_as_json(warnings), bytes);
  return bytes;
}

std::vector<Warning> decode_warnings(std::string_view bytes) {
  return warnings_from_json(nlohmann::json::from_cbor(bytes));
}

}  // namespace texelnet::extract
