#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/portable.h"

namespace texelnet {

/// One thing that a user can set: its name, its help, the values that it takes, and the variable
/// that receives it. The value that the variable holds at first is the default.
struct Setting {
  /// A variable that takes one of `choices`, by its place among them.
  struct Choice {
    std::size_t initial;
    std::function<void(std::size_t)> choose;
  };
  using Variable = std::variant<bool*, int*, Index*, std::uint64_t*, float*, double*, std::string*,
                                std::optional<int>*, std::optional<Index>*, std::optional<float>*,
                                std::optional<double>*, std::vector<Index>*, std::vector<float>*,
                                std::vector<std::string>*, Choice>;

  /// As the program spells it, such as "-o,--output". A name with no dashes is positional.
  std::string names;
  std::string help;
  Variable variable;
  std::vector<std::string> choices;
  std::optional<std::pair<double, double>> range;
  std::size_t most_values = SIZE_MAX;  ///< of a list
  bool is_required = false, splits_at_commas = false;

  Setting& required();
  Setting& one_of(std::vector<std::string> words);
  Setting& between(double least, double most);
  /// A list may then be given as "a,b".
  Setting& comma_separated(std::size_t most = SIZE_MAX);
  /// States the default of a variable that is empty unless the user sets it.
  Setting& with_default(std::string text);
  Setting& without_default() { return with_default(""); }
  /// The option of a text may then stand alone, which sets this word.
  Setting& alone_means(std::string word);
  /// For a Python parameter whose name does not follow from the option's.
  Setting& in_python(std::string name);

  /// Empty if there is none, or if the variable holds a value outside its range.
  std::string default_text() const;

  /// "--max-age" is max_age, and the flag "--no-cut-off" is cut_off.
  std::string python_name() const;

  std::optional<std::string> stated_default;
  std::string stated_python_name, implied_word;
};

/// A job's settings declare themselves in such a list, which the program turns into options and
/// Python fills from parameters. The variables must outlive it.
class SettingList {
 public:
  template <class T>
  Setting& option(std::string names, T& variable, std::string help) {
    return settings_.emplace_back(Setting{std::move(names), std::move(help), &variable});
  }

  /// Giving a flag turns its default round.
  Setting& flag(std::string names, bool& variable, std::string help) {
    return option(std::move(names), variable, std::move(help));
  }

  /// For an enumeration or a bool: word number i stands for the value i.
  template <class T>
  Setting& choice(std::string names, T& variable, std::vector<std::string> words,
                  std::string help) {
    const Setting::Choice choice{std::size_t(variable),
                                 [&variable](std::size_t place) { variable = T(place); }};
    return settings_.emplace_back(
        Setting{std::move(names), std::move(help), choice, std::move(words)});
  }

  auto begin() const { return settings_.begin(); }
  auto end() const { return settings_.end(); }

 private:
  std::deque<Setting> settings_;
};

}  // namespace texelnet
