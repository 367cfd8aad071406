#include "call.h"

#include <fmt/format.h>

#include <algorithm>

namespace texelnet::python {

Progress watching(nb::handle report) {
  return [report, watch = Stopwatch()](Index done, Index total) mutable {
    if (watch.seconds() < 0.05) return;
    const nb::gil_scoped_acquire acquire;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    report(done, total);
    watch = {};
  };
}

nb::dict describe(const SettingList& settings) {
  nb::dict described;
  for (const Setting& setting : settings) {
    const std::string text = setting.default_text();
    const auto default_of = [&]<class T>(const T& variable) -> nb::object {
      if constexpr (std::is_same_v<T, bool*>) {
        return nb::bool_(*variable);
      } else if constexpr (std::is_same_v<T, Setting::Choice> || std::is_same_v<T, std::string*>) {
        return nb::str(text.c_str());
      } else {
        return nb::module_::import_("ast").attr("literal_eval")(text);
      }
    };
    described[setting.python_name().c_str()] = nb::make_tuple(
        text.empty() ? nb::none() : std::visit(default_of, setting.variable), setting.help);
  }
  return described;
}

void Parameters::read(const SettingList& settings, const std::vector<std::string>& left_out) const {
  for (const Setting& setting : settings) {
    const std::string name = setting.python_name();
    if (values_.contains(name) && std::ranges::count(left_out, name) == 0)
      read(name.c_str(), setting);
  }
}

void Parameters::read(const char* name, const Setting& setting) const {
  const std::pair<double, double> range = setting.range.value_or(std::pair(-1e18, 1e18));
  const auto read_into = [&]<class T>(const T& variable) {
    if constexpr (std::is_same_v<T, Setting::Choice>) {
      std::string word;
      choice(name, word, setting.choices);
      variable.choose(std::ranges::find(setting.choices, word) - setting.choices.begin());
    } else if constexpr (std::is_same_v<T, std::string*>) {
      if (!setting.choices.empty()) return choice(name, *variable, setting.choices);
      if (!given(name).is_none()) *variable = nb::str(given(name)).c_str();
    } else if constexpr (std::is_same_v<T, std::vector<std::string>*>) {
      if (given(name).is_none()) return;
      if (!nb::try_cast(given(name), *variable)) refuse(name, "a list of names");
    } else if constexpr (std::is_same_v<T, bool*>) {
      flag(name, *variable);
    } else if constexpr (std::is_same_v<T, std::uint64_t*>) {
      *variable = nb::cast<std::uint64_t>(given(name));
    } else if constexpr (requires { variable->has_value(); }) {
      if (!given(name).is_none()) number(name, variable->emplace(), range.first, range.second);
    } else if constexpr (requires { variable->size(); }) {
      numbers(name, *variable, range.first, range.second, setting.most_values);
    } else {
      number(name, *variable, range.first, range.second);
    }
  };
  std::visit(read_into, setting.variable);
}

void Parameters::choice(const char* name, std::string& value,
                        const std::vector<std::string>& choices) const {
  if (!nb::try_cast(given(name), value) || std::ranges::count(choices, value) == 0) {
    refuse(name, fmt::format("one of '{}'", fmt::join(choices, "', '")));
  }
}

void Parameters::flag(const char* name, bool& value) const {
  Index number = 0;
  this->number(name, number, 0, 1);
  value = number == 1;
}

std::string Parameters::backend() const {
  std::string name;
  choice("backend", name, {"auto", "cuda", "cpu"});
  return name;
}

void Parameters::refuse(const char* name, const std::string& wanted) const {
  throw UsageError(
      fmt::format("{} must be {}, not {}", name, wanted, nb::repr(given(name)).c_str()));
}

void Parameters::refuse_number(const char* name, bool whole, double least, double most) const {
  refuse(name, fmt::format("{}from {} to {}", whole ? "whole, " : "", least, most));
}

}  // namespace texelnet::python
