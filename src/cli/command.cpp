#include "command.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <list>

#include "backends/request_settings.h"
#include "core/error.h"
#include "core/strings.h"
#include "jobs/settings.h"

namespace texelnet::cli {
namespace {

using manual::Outline;

Outline::Option outline_of(const CLI::Option& option) {
  Outline::Option found{.help = option.get_description(),
                        .default_value = option.get_default_str(),
                        .required = option.get_required(),
                        .repeats = option.get_expected_max() > 1};
  for (const std::string& name : option.get_snames()) found.names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) found.names.push_back("--" + name);
  if (found.names.empty()) found.names.push_back(option.get_name());
  if (option.get_items_expected_max() == 0) return found;
  const std::string type = option.get_type_name();  // such as TEXT:{batch,online}
  for (const std::string_view word : split(type, ":{,}")) {
    if (!word.empty()) (found.value.empty() ? found.value : found.choices.emplace_back()) = word;
  }
  return found;
}

Outline outline_of(const CLI::App& app, const std::string& above) {
  Outline found{app.get_name(), above + app.get_name(), app.get_description()};
  for (const CLI::Option* option : app.get_options()) found.options.push_back(outline_of(*option));
  for (const CLI::App* below : app.get_subcommands({})) {
    found.commands.push_back(outline_of(*below, found.path + " "));
  }
  return found;
}

CLI::Option* bind(CLI::App& app, const Setting& setting, bool* value) {
  const auto set = [value, initial = *value](std::int64_t count) {
    *value = (count > 0) != initial;
  };
  return app.add_flag_function(setting.names, set, setting.help);
}

CLI::Option* bind(CLI::App& app, const Setting& setting, const Setting::Choice& choice) {
  const auto set = [&setting, &choice](const std::string& word) {
    choice.choose(std::ranges::find(setting.choices, word) - setting.choices.begin());
  };
  return app.add_option_function<std::string>(setting.names, set, setting.help);
}

CLI::Option* bind(CLI::App& app, const Setting& setting, std::string* value) {
  if (setting.implied_word.empty()) return app.add_option(setting.names, *value, setting.help);
  const auto set = [&setting, value](const std::string& word) {
    *value = word.empty() ? setting.implied_word : word;
  };
  return app.add_option_function<std::string>(setting.names, set, setting.help)->expected(0, 1);
}

template <class T>
CLI::Option* bind(CLI::App& app, const Setting& setting, T* value) {
  return app.add_option(setting.names, *value, setting.help);
}

void add_option(CLI::App& app, const Setting& setting) {
  CLI::Option* option = std::visit(
      [&](const auto& variable) { return cli::bind(app, setting, variable); }, setting.variable);
  if (std::holds_alternative<bool*>(setting.variable)) return;
  option->required(setting.is_required)->default_str(setting.default_text());
  // A list's option takes one word each time, so that it cannot swallow the positional arguments.
  if (setting.names.starts_with('-')) option->allow_extra_args(false);
  if (setting.splits_at_commas) option->delimiter(',');
  if (!setting.choices.empty()) option->transform(CLI::IsMember(setting.choices, CLI::ignore_case));
  if (!setting.range) return;
  option->check([range = *setting.range](const std::string& text) {
    const double value = std::strtod(text.c_str(), nullptr);
    return value >= range.first && value <= range.second
               ? ""
               : fmt::format("{} is not between {} and {}", text, range.first, range.second);
  });
}

}  // namespace

struct Command::Program {
  Console& console;
  std::list<std::pair<CLI::App*, SettingList>> commands;
};

Command::Command(CLI::App& app, Program& program)
    : app_(&app),
      program_(&program),
      settings_(&program.commands.emplace_back(&app, SettingList()).second) {}

void Command::run(int argc, char** argv, Console& console, void (*declare)(const Command& root)) {
  CLI::App app("Small neural networks at the limit of the GPU", "texelnet");
  app.set_version_flag("--version", "texelnet " TEXELNET_VERSION);
  app.require_subcommand(1);
  Program program{console};
  declare({app, program});
  for (const auto& [command, settings] : program.commands) {
    for (const Setting& setting : settings) add_option(*command, setting);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    if (console.ranks().rank() == 0) app.exit(help);
  } catch (const CLI::ParseError& error) {
    // CLI11 reports a misspelt command as a missing one.
    const std::vector<std::string> unknown = app.remaining(true);
    throw UsageError((unknown.empty() ? error.what() : "unexpected " + unknown[0]) +
                     "; see --help");
  }
}

Outline Command::outline() const { return outline_of(*app_, ""); }

Command Command::group(const std::string& name, const std::string& help) const {
  return {*app_->add_subcommand(name, help)->require_subcommand(1), *program_};
}

Command Command::leaf(const std::string& name, const std::string& help, Runs runs,
                      const std::function<void(Console&)>& work) const {
  Console& console = program_->console;
  CLI::App& app = *app_->add_subcommand(name, help)->callback([=, &console] {
    if (runs == Runs::alone && console.ranks().count() > 1) {
      throw UsageError(
          "only extract, clean, som train, somoclu and gng track run on several ranks");
    }
    work(console);
  });
  app.add_flag("--json", console.json, "Print the result as one JSON object")->group("Output");
  app.add_flag("-q,--quiet", console.quiet, "Print no notes and no progress")->group("Output");
  return {app, *program_};
}

void Command::backend_options(backends::Request& request) const { declare(*this, request); }

void Command::activations_option(std::string& activations) const {
  jobs::declare_activations(*this, activations);
}

Json describe(const mlp::Backend& backend) {
  return {{"backend", backend.name()},
          {"precision", name(backend.precision())},
          {"device", backend.device().name}};
}

Json describe(const BackendInfo& backend) {
  return {{"backend", backend.name}, {"device", backend.device}};
}

std::string ranks_of(const Ranks& ranks) {
  return ranks.count() == 1 ? "" : fmt::format("{} ranks of ", ranks.count());
}

std::string where(const BackendInfo& backend, const Ranks& ranks) {
  return fmt::format("{}{} ({})", ranks_of(ranks), backend.name, backend.device);
}

std::string describe(const mlp::Backend& backend, std::string_view method) {
  return fmt::format("{}{} ({}{}{})", backend.name(),
                     backend.precision() == mlp::Precision::fp16 ? " fp16" : "",
                     backend.device().name, method.empty() ? "" : "; ", method);
}

}  // namespace texelnet::cli
