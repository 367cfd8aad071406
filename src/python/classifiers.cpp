#include "arrays.h"
#include "io/model/som_files.h"
#include "jobs/class_job.h"

namespace texelnet::python {
namespace {

jobs::ClassSettings classifier_settings(const Parameters& parameters) {
  jobs::ClassSettings settings;
  settings.backend = parameters.backend();
  parameters.numbers("counts", settings.counts, 1, 1e6);
  parameters.number("max_clusters", settings.cap, 1, 1e6);
  parameters.choice("schedule", settings.schedule, {"parallel", "sequential", "racing"});
  parameters.number("block", settings.rule.block, 1, 1e6);
  parameters.number("epochs", settings.rule.epochs, 0, 1e6);
  parameters.flag("refine", settings.refine);
  parameters.number("refine_epochs", settings.glvq.epochs, 1, 1e6);
  parameters.number("refine_step", settings.glvq.first_step, 1e-6, 0.5);
  parameters.number("steepness", settings.glvq.steepness, 0.1, 80);
  data::PreparationOptions& preparation = settings.preparation.options;
  parameters.number("picture_width", preparation.picture_width, 1, 1e9);
  parameters.flag("deskew", preparation.deskew);
  if (preparation.deskew && preparation.picture_width == 0)
    parameters.refuse("picture_width", "given for deskew");
  parameters.flag("sqrt", preparation.square_root);
  parameters.choice("scale", settings.preparation.scale, {"none", "standard", "range"});
  parameters.choice("normalise", settings.normalise, {"unit", "none"});
  parameters.number("pca", preparation.components, 1, 1024);
  settings.glvq.seed = parameters.seed();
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
