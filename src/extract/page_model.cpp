#include "extract/page_model.h"

#include "io/model/model_file.h"
#include "mlp/picture_graph.h"

namespace texelnet::extract {

PageModel::PageModel(mlp::GraphModel model) : model_(std::move(model)) {
  if (!graph()->page) throw Error("this network is not marked as a text model");
  takes_any_size_ = mlp::size_multiple(graph()->graph) == 1;
}

float PageModel::threshold() const {
  const mlp::GraphModel* model = graph();
  return model != nullptr ? model->page.value_or(mlp::PageSection{}).threshold
                          : windowed()->threshold();
}

bool PageModel::finds_pictures() const {
  return graph() != nullptr ? graph()->outputs() > 1 : windowed()->preprocessing().pictures >= 0;
}

io::Colours PageModel::colours() const {
  return graph() != nullptr && graph()->inputs() == 3 ? io::Colours::kept : io::Colours::dropped;
}

backends::Job PageModel::job(Index pixels) const {
  if (is_plain()) return backends::Job::pages(*windowed(), pixels);
  if (graph() == nullptr) return backends::Job::rows(windowed()->network(), pixels);
  constexpr Index side = 1024;
  backends::Job job = backends::Job::graph(graph()->graph, side, side);
  for (double* amount : {&job.multiply_adds, &job.bytes}) *amount *= double(pixels) / (side * side);
  return job;
}

PageModel read_page_model(const io::Path& name) {
  io::AnyModel model = io::read_any_model(name);
  return with_file_context(name, [&]() -> PageModel {
    if (auto* graph = std::get_if<mlp::GraphModel>(&model)) return std::move(*graph);
    std::optional<mlp::ImageModel>& image = std::get<io::MlpModel>(model).image;
    if (!image) throw Error("the model has no taps: it is for tables, not pages");
    return std::move(*image);
  });
}

}  // namespace texelnet::extract
