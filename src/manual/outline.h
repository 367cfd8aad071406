#pragma once

#include <string>
#include <vector>

/// Writes the man page and the shells' completions.
namespace texelnet::manual {

/// A command as it was declared: what the man page and the completions are made from.
struct Outline {
  struct Option {
    std::vector<std::string> names;  ///< with their dashes; a positional argument has none
    std::string help, default_value;
    std::string value;  ///< such as INT; empty for a flag
    std::vector<std::string> choices;
    bool required = false, repeats = false;

    bool is_positional() const { return !names[0].starts_with('-'); }
  };

  std::string name, path, help;  ///< the path is like "texelnet som train"
  std::vector<Option> options;
  std::vector<Outline> commands;

  /// This and all below it.
  template <class Visit>
  void for_each(const Visit& visit) const {
    visit(*this);
    for (const Outline& command : commands) command.for_each(visit);
  }
};

std::string man_page(const Outline& program);

/// For "bash", "zsh" or "fish".
std::string completion(const Outline& program, std::string_view shell);

}  // namespace texelnet::manual
