#include "arrays.h"
#include "io/model/som_files.h"
#include "jobs/class_job.h"

namespace texelnet::python {
namespace {

jobs::ClassSettings classifier_settings(const Parameters& parameters) {
  auto settings = parameters.settings<jobs::ClassSettings>();
  if (settings.preparation.deskew && settings.preparation.picture_width == 0) {
    parameters.refuse("picture_width", "given for deskew");
  }
  return settings;
}

nb::tuple train_classifier(
    const nb::dict& values, nb::handle array,
    const nb::ndarray<const Index, nb::ndim<1>, nb::c_contig, nb::device::cpu>& labels,
    const std::vector<std::string>& columns, const std::vector<std::string>& classes,
    nb::handle report) {
  const jobs::ClassSettings settings = classifier_settings(Parameters(values));
  Table table(array);
  std::string backend_name;
  som::Classifier model = without_gil([&] {
    jobs::ClassJob job(settings, table.rows(true), {labels.data(), labels.size()}, classes);
    som::Backend& backend = table.backend(settings.wanted_backend(), job.estimate());
    backend_name = backend.name();
    job.train(backend, watching(report), watching(report));
    return std::move(job.model);
  });
  model.inputs.names = columns;
  return nb::make_tuple(std::move(model), backend_name);
}

nb::object classify(const som::Classifier& model, const nb::dict& values, nb::handle array,
                    nb::handle report) {
  const std::string backend = Parameters(values).backend();
  Table table(array);
  return to_numpy(without_gil([&] {
    const std::vector<som::Match> matches =
        table.search(model.preparation, model.prototypes.vectors, true, backend, watching(report));
    std::vector<Index> found(matches.size());
    std::ranges::transform(matches, found.begin(), [&](const som::Match& match) {
      return model.prototypes.class_of(match.unit);
    });
    return found;
  }));
}

}  // namespace

void bind_classifiers(nb::module_& module) {
  using som::Classifier;
  bind_model<Classifier>(module, "Classifier", io::decode_classifier, io::encode_classifier)
      .def_static("settings", describe_settings<jobs::ClassSettings>)
      .def_static("train", train_classifier)
      .def("classify", classify)
      .def_prop_ro("columns", [](const Classifier& model) { return model.inputs.names; })
      .def_prop_ro("classes", [](const Classifier& model) { return model.classes; })
      .def_prop_ro("width", [](const Classifier& model) { return model.preparation.columns; })
      .def("counts", [](const Classifier& model) { return to_numpy(model.prototypes.counts()); })
      .def("prototypes", [](const Classifier& model) {
        return to_numpy(model.preparation.restore(model.prototypes.vectors));
      });
}

}  // namespace texelnet::python
