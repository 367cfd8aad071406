#include "core/settings.h"

#include <fmt/format.h>

#include <algorithm>

namespace texelnet {

Setting& Setting::required() {
  is_required = true;
  return *this;
}

Setting& Setting::one_of(std::vector<std::string> words) {
  choices = std::move(words);
  return *this;
}

Setting& Setting::between(double least, double most) {
  range = {least, most};
  return *this;
}

Setting& Setting::comma_separated(std::size_t most) {
  splits_at_commas = true;
  most_values = most;
  return *this;
}

Setting& Setting::with_default(std::string text) {
  stated_default = std::move(text);
  return *this;
}

Setting& Setting::alone_means(std::string word) {
  implied_word = std::move(word);
  return *this;
}

Setting& Setting::in_python(std::string name) {
  stated_python_name = std::move(name);
  return *this;
}

std::string Setting::default_text() const {
  if (stated_default) return *stated_default;
  const auto text_of = [&]<class T>(const T& target) -> std::string {
    if constexpr (std::is_same_v<T, Choice>) {
      return choices[target.initial];
    } else if constexpr (std::is_same_v<T, std::string*>) {
      return *target;
    } else if constexpr (requires { target->has_value(); }) {
      return *target ? fmt::to_string(**target) : "";
    } else if constexpr (requires { target->size(); }) {
      return fmt::to_string(fmt::join(*target, ","));
    } else {
      const auto value = double(*target);
      return range && (value < range->first || value > range->second) ? ""
                                                                      : fmt::to_string(*target);
    }
  };
  return std::visit(text_of, variable);
}

std::string Setting::python_name() const {
  if (!stated_python_name.empty()) return stated_python_name;
  std::string name = names.substr(names.rfind(',') + 1);
  name.erase(0, name.starts_with("--no-") ? 5 : name.find_first_not_of('-'));
  std::ranges::replace(name, '-', '_');
  return name;
}

}  // namespace texelnet
