#pragma once

#include <functional>
#include <memory>

#include "backends/backends.h"
#include "console.h"
#include "io/file/files.h"
#include "outline.h"

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's name
class App;
class Option;
}  // namespace CLI

namespace texelnet::cli {

/// Ends a command with status 1, once it has printed its own errors.
struct AlreadyReported : std::exception {};

/// Declares a command and its options. CLI11 is slow to compile, so only this class includes it.
/// A name with no dashes is a positional argument.
class Command {
 public:
  Command(CLI::App& app, Console& console) : app_(&app), console_(&console) {}

  /// Lets `declare` add the commands, and runs the one that the arguments name.
  static void run(int argc, char** argv, Console& console, void (*declare)(const Command& root));

  /// A command that only holds others.
  Command group(const std::string& name, const std::string& help) const;

  /// Whether a command shares its work out under mpirun. If not, it refuses to run there.
  enum class Runs { alone, on_ranks };

  /// A command with --json and --quiet. Its arguments live as long as the program.
  template <class Arguments>
  std::pair<Command, Arguments&> add(const std::string& name, const std::string& help,
                                     void (*work)(const Arguments&, Console&),
                                     Runs runs = Runs::alone) const {
    auto arguments = std::make_shared<Arguments>();
    return {leaf(name, help, runs, [=, console = console_] { work(*arguments, *console); }),
            *arguments};
  }

  /// Refines the option that was just declared.
  class Option {
   public:
    explicit Option(CLI::Option* option) : option_(option) {}
    const Option& required() const;
    const Option& one_of(const std::vector<std::string>& choices) const;
    const Option& between(double least, double most) const;
    /// Keeps a value that stands for "not given" out of the help.
    const Option& without_default() const;
    /// A list may be given as "a,b".
    const Option& comma_separated() const;

   private:
    CLI::Option* option_;
  };

  /// The value that `value` holds now is the default. command.cpp lists the types.
  template <class T>
  Option option(const std::string& name, T& value, const std::string& help) const;
  void flag(const std::string& name, bool& value, const std::string& help) const;

  /// --backend, --precision and the options of gl-passes.
  void backend_options(backends::Request& request) const;
  /// --backend, for what has no shaders.
  void cuda_or_cpu_option(std::string& backend) const;
  void activations_option(std::string& activations) const;
  void pass_options(mlp_gl::PassOptions& passes) const;

  Outline outline() const;

 private:
  Command leaf(const std::string& name, const std::string& help, Runs runs,
               const std::function<void()>& work) const;

  CLI::App* app_;
  Console* console_;
};

/// "backend", "precision" and "device".
Json describe(const mlp::Backend& backend);

/// "backend" and "device".
Json describe(const Processor& backend);

/// For example "cuda (NVIDIA H100)", or "4 ranks of cpu (CPU, 1 thread)".
std::string where(const Processor& backend, const Ranks& ranks = Ranks::alone());

/// "4 ranks of ", or nothing for one.
std::string ranks_of(const Ranks& ranks);

/// Throws now if an output that is asked for cannot be written, or would replace an input or
/// another output.
void check_outputs(std::initializer_list<std::string> inputs,
                   const std::vector<std::string>& outputs);

/// For example "cuda fp16 (NVIDIA H100; fused)".
std::string describe(const mlp::Backend& backend, std::string_view method);

// One for each file.
void add_extract(const Command& parent);
void add_score(const Command& parent);
void add_mlp_run(const Command& parent);
void add_mlp_train(const Command& parent);
void add_mlp_import(const Command& parent);
void add_mlp_export(const Command& parent);
void add_mlp_info(const Command& parent);
void add_kohonen_train(const Command& parent);
void add_kohonen_test(const Command& parent);
void add_som_train(const Command& parent);
void add_som_map(const Command& parent);
void add_som_plot(const Command& parent);
void add_somoclu(const Command& parent);
void add_gng_fit(const Command& parent);
void add_gng_track(const Command& parent);
void add_view(const Command& parent);
void add_bench(const Command& parent);
void add_devices(const Command& parent);
void add_generate(const Command& parent);

}  // namespace texelnet::cli
