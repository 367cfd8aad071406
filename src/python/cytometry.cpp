#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>

#include "arrays.h"
#include "io/table/fcs.h"
#include "jobs/sample_source.h"

namespace texelnet::python {
namespace {

/// The values, the channels, the markers, the keywords and the notes.
nb::tuple read_fcs(const io::Path& path, const std::vector<std::string>& columns,
                   const nb::dict& values, bool stored) {
  const auto channels = Parameters(values).settings<jobs::ChannelSettings>();
  std::map<std::string, std::string> keywords;
  io::Samples samples = without_gil([&] {
    const std::string bytes = io::read_unzipped(path);
    return with_file_context(path, [&] {
      using Values = io::FcsFile::Values;
      const io::FcsFile file = io::FcsFile::in_memory(bytes);
      keywords = file.keywords();
      data::Table table = file.read(0, file.cells(), stored ? Values::stored : Values::linear);
      table.source = path;
      return io::channels_of(std::move(table), columns, channels.steps());
    });
  });
  return nb::make_tuple(to_numpy(std::get<Matrix<float>>(std::move(samples.rows))),
                        samples.inputs.names, samples.inputs.markers, keywords, samples.notes);
}

}  // namespace

void bind_cytometry(nb::module_& module) { module.def("read_fcs", read_fcs); }

}  // namespace texelnet::python
