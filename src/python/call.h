#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "core/error.h"
#include "core/reporter.h"
#include "core/settings.h"
#include "core/strings.h"

/// The module texelnet._core, which the package in the folder beside this wraps.
namespace texelnet::python {

namespace nb = nanobind;

/// While it lives, other Python threads run.
class GilRelease {
 public:
  GilRelease() = default;
  ~GilRelease() { seconds += watch_.seconds(); }
  GilRelease(const GilRelease&) = delete;
  GilRelease& operator=(const GilRelease&) = delete;

  /// All the time that this thread has spent so, for measuring what Python adds.
  static inline thread_local double seconds = 0;

 private:
  nb::gil_scoped_release release_;
  Stopwatch watch_;
};

template <class Work>
auto without_gil(const Work& work) {
  const GilRelease scope;
  return work();
}

/// For work without the GIL. Twenty times a second at most, it lets Ctrl-C through, and calls
/// `report(done, total)`, which must outlive it.
Progress watching(nb::handle report);

/// For a job without the GIL: it keeps the notes, and passes the progress to `watching`.
class CallReporter final : public Reporter {
 public:
  explicit CallReporter(nb::handle report) : report_(report) {}

  void note(std::string_view text) override { said.push_back(valid_utf8(text)); }
  Progress progress(const std::string& /*label*/) override { return watching(report_); }

  std::vector<std::string> said;

 private:
  nb::handle report_;
};

/// Reads an estimator's parameters. None leaves a value as it is, and a wrong one throws.
class Parameters {
 public:
  explicit Parameters(nb::dict values) : values_(std::move(values)) {}

  /// Sets each of the settings for which there is a parameter, but for those that are `left_out`.
  void read(const SettingList& settings, const std::vector<std::string>& left_out = {}) const;

  template <class Settings>
  Settings settings(const std::vector<std::string>& left_out = {}) const {
    Settings settings;
    SettingList list;
    settings.declare(list);
    read(list, left_out);
    return settings;
  }

  void choice(const char* name, std::string& value, const std::vector<std::string>& choices) const;
  void flag(const char* name, bool& value) const;

  template <class T>
  void number(const char* name, T& value, double least, double most) const {
    if (!given(name).is_none()) value = checked<T>(name, given(name), least, most);
  }

  /// One number, or a sequence of at most `longest`.
  template <class T>
  void numbers(const char* name, std::vector<T>& values, double least, double most,
               std::size_t longest = SIZE_MAX) const {
    const nb::object all = given(name);
    if (all.is_none()) return;
    if (!nb::hasattr(all, "__len__")) return values.assign(1, checked<T>(name, all, least, most));
    if (nb::len(all) > longest) refuse(name, "at most " + std::to_string(longest) + " numbers");
    for (const nb::handle one : all) values.push_back(checked<T>(name, one, least, most));
  }

  std::string backend() const;

  nb::object given(const char* name) const { return values_[name]; }
  [[noreturn]] void refuse(const char* name, const std::string& wanted) const;

 private:
  void read(const char* name, const Setting& setting) const;
  [[noreturn]] void refuse_number(const char* name, bool whole, double least, double most) const;

  template <class T>
  T checked(const char* name, nb::handle number, double least, double most) const {
    double value = 0;
    if (!nb::try_cast(number, value) || !(value >= least && value <= most) ||
        (std::is_integral_v<T> && value != double(T(value)))) {
      refuse_number(name, std::is_integral_v<T>, least, most);
    }
    return T(value);
  }

  nb::dict values_;
};

/// Each setting's Python name, with its default and its help.
nb::dict describe(const SettingList& settings);

/// The same for a type of settings that declares itself.
template <class Settings>
nb::dict describe_settings() {
  Settings settings;
  SettingList list;
  settings.declare(list);
  return describe(list);
}

/// A model's class, which is made from the bytes of its file, and pickles as those.
template <class Model, class Decode, class Encode>
nb::class_<Model> bind_model(nb::module_& module, const char* name, Decode decode, Encode encode) {
  const auto to_bytes = [encode](const Model& model) {
    const std::string bytes = encode(model);
    return nb::bytes(bytes.data(), bytes.size());
  };
  return nb::class_<Model>(module, name)
      .def("__init__",
           [decode](Model* self, const nb::bytes& file) {
             new (self) Model(decode(std::string_view(file.c_str(), file.size())));
           })
      .def("encode", to_bytes)
      .def("__reduce__", [to_bytes](const Model& model) {
        return nb::make_tuple(nb::type<Model>(), nb::make_tuple(to_bytes(model)));
      });
}

// One for each file.
void bind_pages(nb::module_& module);
void bind_networks(nb::module_& module);
void bind_maps(nb::module_& module);
void bind_cytometry(nb::module_& module);
void bind_classifiers(nb::module_& module);
void bind_graphs(nb::module_& module);

}  // namespace texelnet::python
