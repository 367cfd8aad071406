#include <fmt/core.h>

#include "bench/device_checks.h"
#include "command.h"
#include "core/error.h"

namespace texelnet::cli {
namespace {

struct DevicesArguments {
  bool test = false;

  void declare(SettingList& list) {
    list.flag("--test", test, "Check each back end against the double-precision reference");
  }
};

/// Adds them to a back end's entry and to the text, and returns how many failed.
Index add_checks(const std::vector<bench::DeviceCheck>& checks, Json& entry, std::string& text) {
  for (const bench::DeviceCheck& check : checks) {
    Json row{{"path", check.path},
             {"work", check.work},
             {"passed", check.passed()},
             {"error", check.error},
             {"tolerance", check.tolerance}};
    std::string found = fmt::format("error {:.1e}, at most {:.0e}", check.error, check.tolerance);
    if (!check.failure.empty()) row["reason"] = found = check.failure;
    entry["tests"].push_back(row);
    text += fmt::format("  {:<7}{:<13}{:<23}{}\n", check.passed() ? "ok" : "FAILED", check.path,
                        check.work, found);
  }
  return std::ranges::count(checks, false, &bench::DeviceCheck::passed);
}

void run_devices(const DevicesArguments& arguments, Console& console) {
  Json list = Json::array();
  std::string text;
  Index failures = 0;
  std::vector<std::unique_ptr<mlp::Backend>> opened;  // Kept, so that OpenGL starts only once.
  for (const std::string& name : backends::names()) {
    try {
      opened.push_back(backends::open({name}));
    } catch (const Error& error) {
      list.push_back({{"backend", name}, {"available", false}, {"reason", error.what()}});
      text += fmt::format("{:<12} {}\n", name, error.what());
      continue;
    }
    const DeviceInfo device = opened.back()->device();
    list.push_back({{"backend", name},
                    {"available", true},
                    {"device", device.name},
                    {"driver", device.driver},
                    {"software", device.software}});
    text += fmt::format("{:<12} {}; {}{}\n", name, device.name, device.driver,
                        device.software ? " (a software renderer)" : "");
    if (arguments.test) failures += add_checks(bench::check_backend(name), list.back(), text);
  }
  console.result({{"backends", list}}, text);
  if (failures > 0) throw Error(fmt::format("{} of the checks failed", failures));
}

}  // namespace

void add_devices(const Command& parent) {
  parent.add("devices", "List the back ends, and what each runs on here", run_devices);
}

}  // namespace texelnet::cli
