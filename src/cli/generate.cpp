#include "command.h"

namespace texelnet::cli {
namespace {

struct GenerateArguments {
  std::string what;
  std::function<manual::Outline()> outline;
};

void run_generate(const GenerateArguments& arguments, Console& console) {
  const manual::Outline program = arguments.outline();
  const std::string text =
      arguments.what == "man" ? man_page(program) : completion(program, arguments.what);
  console.result({{"text", text}}, text);
}

}  // namespace

void add_generate(const Command& parent) {
  const auto [command, arguments] =
      parent.add("generate", "Print the man page, or the completion for a shell", run_generate);
  command.option("what", arguments.what, "The man page, or the shell whose completion to print")
      .one_of({"man", "bash", "zsh", "fish"})
      .required();
  arguments.outline = [parent] { return parent.outline(); };
}

}  // namespace texelnet::cli
