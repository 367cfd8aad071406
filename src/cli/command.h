#pragma once

#include <functional>
#include <memory>

#include "backends/backends.h"
#include "console.h"
#include "core/settings.h"
#include "io/file/outputs.h"
#include "manual/outline.h"

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's name
class App;
}  // namespace CLI

namespace texelnet::cli {

/// Ends a command with status 1, once it has printed its own errors.
struct AlreadyReported : std::exception {};

/// Declares a command and its options. CLI11 is slow to compile, so only this class includes it.
class Command {
 public:
  /// Lets `declare` add the commands, and runs the one that the arguments name.
  static void run(int argc, char** argv, Console& console, void (*declare)(const Command& root));

  /// A command that only holds others.
  Command group(const std::string& name, const std::string& help) const;

  /// Whether a command shares its work out under mpirun. If not, it refuses to run there.
  enum class Runs { alone, on_ranks };

  /// A command with --json and --quiet, which calls `work` with its arguments. They live as long as
  /// the program. If they have a member `declare(SettingList&)`, that gives the first options.
  template <class Arguments>
  std::pair<Command, Arguments&> add(const std::string& name, const std::string& help,
                                     void (*work)(const Arguments&, Console&),
                                     Runs runs = Runs::alone) const {
    auto arguments = std::make_shared<Arguments>();
    const Command command =
        leaf(name, help, runs, [=](Console& console) { work(*arguments, console); });
    if constexpr (requires(SettingList & list) { arguments->declare(list); }) {
      arguments->declare(command);
    }
    return {command, *arguments};
  }

  operator SettingList&() const { return *settings_; }

  template <class T>
  Setting& option(const std::string& name, T& value, const std::string& help) const {
    return settings_->option(name, value, help);
  }
  void flag(const std::string& name, bool& value, const std::string& help) const {
    settings_->flag(name, value, help);
  }

  void backend_options(backends::Request& request) const;
  void activations_option(std::string& activations) const;

  manual::Outline outline() const;

 private:
  struct Program;

  Command(CLI::App& app, Program& program);
  Command leaf(const std::string& name, const std::string& help, Runs runs,
               const std::function<void(Console&)>& work) const;

  CLI::App* app_;
  Program* program_;
  SettingList* settings_;
};

using io::check_outputs;

/// "backend", "precision" and "device".
Json describe(const mlp::Backend& backend);

/// "backend" and "device".
Json describe(const BackendInfo& backend);

/// For example "cuda (NVIDIA H100)", or "4 ranks of cpu (CPU, 1 thread)".
std::string where(const BackendInfo& backend, const Ranks& ranks = Ranks::alone());

/// "4 ranks of ", or nothing for one.
std::string ranks_of(const Ranks& ranks);

/// For example "cuda fp16 (NVIDIA H100; fused)".
std::string describe(const mlp::Backend& backend, std::string_view method);

// Each adds a command, or the commands of a group.
void add_extract(const Command& parent);
void add_clean(const Command& parent);
void add_score(const Command& parent);
void add_mlp_run(const Command& parent);
void add_mlp_train(const Command& parent);
void add_mlp_import(const Command& parent);
void add_mlp_export(const Command& parent);
void add_mlp_info(const Command& parent);
void add_kohonen(const Command& parent);
void add_som(const Command& parent);
void add_somoclu(const Command& parent);
void add_gng(const Command& parent);
void add_view(const Command& parent);
void add_bench(const Command& parent);
void add_devices(const Command& parent);
void add_generate(const Command& parent);

}  // namespace texelnet::cli
