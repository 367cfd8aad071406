#include "extract/last_network.h"

#include <map>

#include "extract/page_pixels.h"
#include "graph/cpu_engine.h"
#include "mlp/cpu_planes.h"
#include "mlp/graph_head.h"

namespace texelnet::extract {
namespace {

/// Of some of the pixels, which `numbers` names.
Rect box_around(std::span<const PixelPlace> pixels, std::span<const Index> numbers) {
  PixelPlace low = pixels[numbers[0]];
  PixelPlace high = low;
  for (const Index i : numbers) {
    low = {std::min(low.x, pixels[i].x), std::min(low.y, pixels[i].y)};
    high = {std::max(high.x, pixels[i].x), std::max(high.y, pixels[i].y)};
  }
  return {low.x, low.y, high.x + 1 - low.x, high.y + 1 - low.y};
}

/// The numbers of the pixels in each square of the page, so that memory is bounded on large ones.
std::vector<std::vector<Index>> group_by_tile(std::span<const PixelPlace> pixels, Index side) {
  std::map<std::pair<Index, Index>, std::vector<Index>> tiles;
  for (Index i = 0; i < std::ssize(pixels); ++i)
    tiles[{pixels[i].y / side, pixels[i].x / side}].push_back(i);
  std::vector<std::vector<Index>> groups;
  groups.reserve(tiles.size());
  for (auto& [tile, numbers] : tiles) groups.push_back(std::move(numbers));
  return groups;
}

void gather_windows(const mlp::ImageModel& model, GreyView page, std::span<const PixelPlace> pixels,
                    MatrixView<float> inputs) {
  mlp::cpu::Planes planes(model.preprocessing());
  const int contrast = mlp::page_contrast(page);
  const Index grain = model.preprocessing().grain();
  const Index reach = round_up(Index{model.reach()}, grain);
  for (const std::vector<Index>& numbers : group_by_tile(pixels, 4096)) {
    const Rect box = box_around(pixels, numbers);
    const Index left = std::max<Index>(box.x - reach, 0) / grain * grain;
    const Index top = std::max<Index>(box.y - reach, 0) / grain * grain;
    const Index right = std::min(round_up(box.x + box.width, grain) + reach, page.columns());
    const Index bottom = std::min(round_up(box.y + box.height, grain) + reach, page.rows());
    planes.compute(page.block({left, top, right - left, bottom - top}), contrast);
    const std::vector<mlp::PlacedTap> taps = planes.layout().place(model.taps());
    for (const Index i : numbers)
      planes.gather(taps, 0, int(pixels[i].x - left), int(pixels[i].y - top), inputs.row(i));
  }
}

void gather_features(const graph::Graph& trunk, PixelView page, std::span<const PixelPlace> pixels,
                     MatrixView<float> inputs) {
  const std::unique_ptr<graph::Engine> engine = graph::make_cpu_engine(trunk);
  for (const std::vector<Index>& numbers : group_by_tile(pixels, 1024)) {
    const Rect box = box_around(pixels, numbers);
    const graph::Plan plan = make_plan(trunk, page.width, page.height, {trunk.output(), box});
    graph::Image<float> features(inputs.columns(), box.width, box.height);
    engine->prepare(plan);
    engine->upload(0, page.block(plan.planes[0].region));
    engine->run();
    engine->download(features.view());
    for (const Index i : numbers) {
      std::copy_n(&features.view()(0, pixels[i].x - box.x, pixels[i].y - box.y), inputs.columns(),
                  &inputs(i, 0));
    }
  }
}

}  // namespace

bool has_last_network(const PageModel& model) {
  return model.graph() == nullptr || !mlp::split_head(model.graph()->graph).heads.empty();
}

mlp::Network last_network(const PageModel& model) {
  if (model.graph() == nullptr) return model.windowed()->network();
  if (!has_last_network(model))
    throw Error("the model does not end in 1 x 1 convolutions, so it has no layers to fine-tune");
  return mlp::split_head(model.graph()->graph).heads[0];
}

PageModel with_last_network(const PageModel& model, const mlp::Network& network, float threshold) {
  if (const mlp::ImageModel* windowed = model.windowed())
    return mlp::ImageModel(windowed->preprocessing(), windowed->taps(), network, threshold);
  mlp::GraphModel changed = *model.graph();
  mlp::HeadedGraph parts = mlp::split_head(changed.graph);
  if (parts.heads.at(0).activations() != network.activations()) parts.heads = {network};
  parts.heads[0] = network;
  changed.graph = mlp::join_head(std::move(parts));
  changed.page = {threshold};
  return changed;
}

void gather_inputs(const PageModel& model, const io::Page& page, std::span<const PixelPlace> pixels,
                   MatrixView<float> inputs) {
  if (model.graph() == nullptr) return gather_windows(*model.windowed(), page.grey, pixels, inputs);
  const graph::Graph trunk = mlp::split_head(model.graph()->graph).trunk;
  gather_features(trunk, pixels_of(page, model.colours()), pixels, inputs);
}

}  // namespace texelnet::extract
