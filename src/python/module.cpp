#include <nanobind/stl/filesystem.h>
#include <omp.h>
#include <pthread.h>

#include "backends/backends.h"
#include "call.h"
#include "core/strings.h"
#include "image_networks.h"
#include "io/file/files.h"
#include "io/model/safetensors.h"

namespace texelnet::python {

namespace {

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto raise = [](PyObject* type, const Error& error) {
    PyErr_SetString(type, valid_utf8(error.what()).c_str());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const FileError& error) {
    raise(PyExc_OSError, error);
  } catch (const Unavailable& error) {
    raise(PyExc_RuntimeError, error);
  } catch (const DeviceError& error) {
    raise(PyExc_RuntimeError, error);
  } catch (const Error& error) {
    raise(PyExc_ValueError, error);
  }
}

void bind(nb::module_& module) {
  nb::register_exception_translator(translate);
  nb::set_leak_warnings(false);  // Models may outlive the interpreter in a user's caches.
  // A forked child would wait for ever for OpenMP threads that it does not have.
  pthread_atfork([] { omp_pause_resource_all(omp_pause_hard); }, nullptr, nullptr);
  module.attr("version") = TEXELNET_VERSION;
  module.def("native_seconds", [] { return GilRelease::seconds; });
  module.def("downloaded_bytes", backends::downloaded_bytes);
  module.def("kind_of", [](const nb::bytes& file) {
    return valid_utf8(io::decode_safetensors({file.c_str(), file.size()}).text("kind"));
  });
  module.def("write_file", [](const io::Path& path, const nb::bytes& file) {
    io::write_file(path, {file.c_str(), file.size()});
  });
  bind_pages(module);
  bind_networks(module);
  bind_image_networks(module);
  bind_maps(module);
  bind_cytometry(module);
  bind_classifiers(module);
  bind_graphs(module);
}

}  // namespace
}  // namespace texelnet::python

NB_MODULE(_core, module) { texelnet::python::bind(module); }  // NOLINT: nanobind's code
