#include "graph/tiling.h"

#include <map>
#include <utility>

#include "core/error.h"

namespace texelnet::graph {
namespace {

template <class In>
class TiledRun {
 public:
  TiledRun(Engine& engine, const Graph& graph, ImageView<const In> input, const Limits& limits)
      : engine_(engine), graph_(graph), input_(input), limits_(limits) {}

  template <class Out>
  void run(ImageView<Out> output, const Progress& progress) {
    const Plan whole = make_plan(graph_, input_.width, input_.height);
    if (fits(whole)) return execute(whole, output);
    for (const PlannedPass& pass : whole.passes) {
      const bool is_last = pass.number + 1 == graph_.output();
      if (graph_.passes()[pass.number].operation != Operation::reduce_mean) continue;
      gather_mean(whole, pass);
      if (is_last) return copy_mean(means_[graph_.output()].view(), output);
    }
    Index done = 0;
    for_each_tile(
        whole.planes.back().region,
        [&](const Rect& part) {
          return Tile{graph_.output(), part};
        },
        [&](const Plan& plan, const Rect& part) {
          execute(plan, output.block(part));
          if (progress) progress(done += part.width * part.height, output.width * output.height);
        });
  }

 private:
  bool fits(const Plan& plan) const {
    return plan.bytes(graph_) <= limits_.bytes &&
           std::ranges::all_of(plan.planes, [&](const PlannedPlane& plane) {
             return std::max(plane.region.width, plane.region.height) <= limits_.side;
           });
  }

  /// Halves `area` along its longer side until the plan of each part fits.
  template <class MakeTile, class Visit>
  void for_each_tile(const Rect& area, const MakeTile& make_tile, const Visit& visit) {
    Tile tile = make_tile(area);
    tile.known = known_;
    const Plan plan = make_plan(graph_, input_.width, input_.height, tile);
    if (fits(plan)) return visit(plan, area);
    if (area.width * area.height == 1)
      throw Error("the network needs more of the device's memory than it has, even in tiles");
    Rect first = area;
    Rect second = area;
    if (area.width > area.height) {
      second.x += first.width /= 2;
      second.width -= first.width;
    } else {
      second.y += first.height /= 2;
      second.height -= first.height;
    }
    for (const Rect& part : {first, second}) for_each_tile(part, make_tile, visit);
  }

  template <class Out>
  void execute(const Plan& plan, ImageView<Out> output) {
    engine_.prepare(plan);
    for (const int plane : plan.given) {
      const Rect& region = plan.planes[plane].region;
      if (plane == 0) {
        engine_.upload(plane, input_.block(region));
      } else {
        engine_.upload(plane, std::as_const(means_[plane]).view().block(region));
      }
    }
    engine_.run();
    engine_.download(output);
  }

  /// Adds up the means of the tiles of a `reduce_mean`'s input, each weighted by its share.
  void gather_mean(const Plan& whole, const PlannedPass& planned) {
    const int plane = planned.number + 1;
    const Pass& pass = graph_.passes()[planned.number];
    const Rect all{0, 0, planned.reads[0].x.length, planned.reads[0].y.length};
    Image<float> mean(pass.channels, whole.planes[plane].width, whole.planes[plane].height);
    const auto reduced = [&](Rect part) {
      if (pass.width == 1) part = {0, part.y, 1, part.height};
      return pass.height == 1 ? Rect{part.x, 0, part.width, 1} : part;
    };
    const auto depth = [&](const Rect& part) {
      return float(part.width * part.height) / float(reduced(part).width * reduced(part).height);
    };
    for_each_tile(
        all,
        [&](const Rect& part) {
          return Tile{plane, reduced(part), {}, part};
        },
        [&](const Plan& plan, const Rect& part) {
          const ImageView<float> sums = mean.view().block(reduced(part));
          Image<float> own(sums.channels, sums.width, sums.height);
          execute(plan, own.view());
          for_each_value(sums, [&](Index c, Index x, Index y) {
            sums(c, x, y) += own.view()(c, x, y) * (depth(part) / depth(all));
          });
        });
    means_[plane] = std::move(mean);
    known_.push_back(plane);
  }

  template <class Out>
  static void copy_mean(ImageView<float> mean, ImageView<Out> output) {
    for_each_value(mean, [&](Index c, Index x, Index y) {
      const float value = mean(c, x, y);
      output(c, x, y) =
          Out(std::is_integral_v<Out> ? 255 * std::clamp(value, 0.0F, 1.0F) + 0.5F : value);
    });
  }

  template <class Visit>
  static void for_each_value(ImageView<float> image, const Visit& visit) {
    for (Index i = 0; i < image.width * image.height; ++i) {
      for (Index c = 0; c < image.channels; ++c) visit(c, i % image.width, i / image.width);
    }
  }

  Engine& engine_;
  const Graph& graph_;
  ImageView<const In> input_;
  Limits limits_;
  std::map<int, Image<float>> means_;
  std::vector<int> known_;  ///< the planes of `means_`
};

}  // namespace

template <class In, class Out>
void run(Engine& engine, const Graph& graph, ImageView<const In> input, ImageView<Out> output,
         const Limits& limits, const Progress& progress) {
  TiledRun<In>(engine, graph, input, limits).run(output, progress);
}

// clang-format off
using Byte = std::uint8_t;
template void run(Engine&, const Graph&, ImageView<const float>, ImageView<float>, const Limits&, const Progress&);
template void run(Engine&, const Graph&, ImageView<const float>, ImageView<Byte>, const Limits&, const Progress&);
template void run(Engine&, const Graph&, ImageView<const Byte>, ImageView<float>, const Limits&, const Progress&);
template void run(Engine&, const Graph&, ImageView<const Byte>, ImageView<Byte>, const Limits&, const Progress&);
// clang-format on

Image<float> run(Engine& engine, const Graph& graph, ImageView<const float> input) {
  const int last = graph.output();
  Image<float> output(graph.channels(last), graph.width(last).evaluate(input.width, input.height),
                      graph.height(last).evaluate(input.width, input.height));
  run(engine, graph, input, output.view(), engine.limits());
  return output;
}

}  // namespace texelnet::graph
