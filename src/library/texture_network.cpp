#include "texelnet/texture_network.h"

#include "core/error.h"
#include "gl/context.h"
#include "gl/saved_state.h"
#include "io/model/foreign_models.h"
#include "mlp/picture_graph.h"
#include "mlp_gl/graph_textures.h"

namespace texelnet {

struct __attribute__((visibility("hidden"))) TextureNetwork::State {
  mlp_gl::TextureGraph graph;
};

TextureNetwork::TextureNetwork(Loader loader, const std::string& model, Output output,
                               FirstRow first_row) {
  gl::load_functions(loader);
  const io::AnyModel read = io::import_any_model(model);
  const graph::Graph graph = with_file_context(model, [&] {
    const auto* layers = std::get_if<io::MlpModel>(&read);
    if (layers != nullptr && !layers->image)
      throw Error("the network takes the rows of a table, and no pictures");
    const mlp::GraphModel network =
        layers != nullptr ? mlp::as_graph_model(*layers->image) : std::get<mlp::GraphModel>(read);
    return output == Output::picture ? mlp::picture_graph(network)
                                     : mlp::any_size_graph(network.graph);
  });
  state_.reset(new State{{graph, GL_RGBA32F, first_row == FirstRow::bottom, gl::query_limits()}});
}

TextureNetwork::~TextureNetwork() = default;
TextureNetwork::TextureNetwork(TextureNetwork&&) noexcept = default;
TextureNetwork& TextureNetwork::operator=(TextureNetwork&&) noexcept = default;

TextureNetwork::Result TextureNetwork::run(unsigned texture) {
  const gl::Texture& result = state_->graph.run(texture);
  return {result.id(), result.size().x, result.size().y};
}

}  // namespace texelnet
