#include <fmt/format.h>

#include "core/strings.h"
#include "manual/outline.h"

namespace texelnet::manual {
namespace {

using Option = Outline::Option;

/// With `mark` before each of the `special` characters.
std::string escaped(std::string_view text, std::string_view special, std::string_view mark = "\\") {
  std::string result;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) result += mark;
    result += letter;
  }
  return result;
}

std::string words(const std::vector<std::string>& list) {
  return fmt::to_string(fmt::join(list, " "));
}

std::vector<std::string> command_names(const Outline& group) {
  std::vector<std::string> names;
  names.reserve(group.commands.size());
  for (const Outline& command : group.commands) names.push_back(command.name);
  return names;
}

/// Where it offers nothing, bash offers files.
std::string for_bash(const Outline& program) {
  std::string paths;
  std::string values;
  std::string options;
  std::string arguments;
  program.for_each([&](const Outline& command) {
    paths += fmt::format("{}\n      '{}'", paths.empty() ? "" : " | \\", command.path);
    std::vector<std::string> names;
    std::vector<std::string> plain = command_names(command);
    for (const Option& option : command.options) {
      if (option.is_positional()) {
        plain.insert(plain.end(), option.choices.begin(), option.choices.end());
        continue;
      }
      names.insert(names.end(), option.names.begin(), option.names.end());
      for (const std::string& name : option.choices.empty() ? option.choices : option.names) {
        values += fmt::format("    '{} after {}') words='{}' ;;\n", command.path, name,
                              words(option.choices));
      }
    }
    options += fmt::format("    '{} after '*' -') words='{}' ;;\n", command.path, words(names));
    if (!plain.empty())
      arguments += fmt::format("    '{} after '*) words='{}' ;;\n", command.path, words(plain));
  });
  return fmt::format(R"(_texelnet() {{
  local path=texelnet word words= current=${{COMP_WORDS[COMP_CWORD]}}
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case "$path $word" in{}) path+=" $word" ;;
    esac
  done
  word=${{COMP_WORDS[COMP_CWORD-1]}}
  [[ $current != -* ]] || word+=' -'
  case "$path after $word" in
{}{}{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _texelnet texelnet
)",
                     paths, values, options, arguments);
}

std::string zsh_word(std::string_view text) {
  return fmt::format("'{}'", escaped(text, "'", "'\\'"));
}

std::string zsh_function(const Outline& command) {
  return fmt::format("_{}", fmt::join(split(command.path, " "), "_"));
}

std::string for_zsh(const Outline& program) {
  std::string text = "#compdef texelnet\n";
  program.for_each([&](const Outline& command) {
    text += fmt::format("\n{}() {{\n  local curcontext=$curcontext line state\n  _arguments -C",
                        zsh_function(command));
    const auto add = [&](const std::string& rule) { text += " \\\n    " + zsh_word(rule); };
    for (const Option& option : command.options) {
      const std::string action = !option.choices.empty()
                                     ? fmt::format("({})", words(option.choices))
                                 : option.value == "TEXT" ? "_files"
                                                          : " ";
      for (const std::string& name : option.names) {
        if (option.is_positional()) {
          add(fmt::format("{}:{}:{}", option.repeats ? "*" : "", name, action));
        } else {
          add(fmt::format("{}{}[{}]{}", option.repeats ? "*" : "", name,
                          escaped(option.help, "[]:\\"),
                          option.value.empty() ? "" : ":" + option.value + ":" + action));
        }
      }
    }
    if (!command.commands.empty()) {
      std::string described;
      for (const Outline& below : command.commands) {
        described += fmt::format("{}\\:{} ", below.name, escaped(below.help, " ,;:'()"));
      }
      add(":command:((" + described + "))");
      add("*::argument:->below");
      text += fmt::format(
          "\n  [[ $state == below ]] && (( $+functions[{0}_$line[1]] )) && {0}_$line[1]",
          zsh_function(command));
    }
    text += "\n}\n";
  });
  return text + "\n_texelnet \"$@\"\n";
}

std::string for_fish(const Outline& program) {
  std::string text = R"(function __texelnet_after
    set -l words (commandline -opc)
    string match -q -- "$argv" "$words[2..]"
end
)";
  program.for_each([&](const Outline& command) {
    const auto add = [&](const std::string& rule, std::string_view help) {
      const std::string path = std::string(trim(command.path.substr(program.path.size())));
      text += fmt::format("complete -c texelnet -n '__texelnet_after \"{}{}\"'{} -d '{}'\n", path,
                          command.commands.empty() ? "*" : "", rule, escaped(help, "'\\"));
    };
    for (const Outline& below : command.commands) add(" -f -a " + below.name, below.help);
    for (const Option& option : command.options) {
      std::string rule;
      for (const std::string& name : option.names) {
        if (name.starts_with('-'))
          rule += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
      }
      if (!rule.empty() && !option.value.empty()) rule += " -r";
      if (!option.choices.empty()) rule += " -f -a '" + words(option.choices) + "'";
      if (!rule.empty()) add(rule, option.help);
    }
  });
  return text;
}

}  // namespace

std::string completion(const Outline& program, std::string_view shell) {
  if (shell == "bash") return for_bash(program);
  return shell == "zsh" ? for_zsh(program) : for_fish(program);
}

}  // namespace texelnet::manual
