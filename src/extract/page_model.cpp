#include "extract/page_model.h"

#include "io/model/model_file.h"

namespace texelnet::extract {

PageModel::PageModel(mlp::GraphModel model) : model_(std::move(model)) {
  if (!graph()->page) throw Error("this network is not marked as a text model");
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
  if (graph() == nullptr) return backends::Job::pages(*windowed(), pixels);
  constexpr Index side = 1024;
  const double work = graph::make_plan(graph()->graph, side, side).multiply_adds(graph()->graph);
  return {work / double(side * side) * double(pixels),
          double((graph()->inputs() + graph()->outputs()) * pixels), 0, true};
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
