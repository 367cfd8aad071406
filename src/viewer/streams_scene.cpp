#include <fmt/core.h>

#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>

#include "gng/tracking.h"
#include "io/cloud/frames.h"
#include "io/model/gng_file.h"
#include "viewer/annotations.h"
#include "viewer/gas_parts.h"
#include "viewer/training_scene.h"

namespace texelnet::viewer {
namespace {

/// What is shown under a stream's graph.
struct Backdrop {
  GreyImage picture;   ///< empty for clouds
  gng::Points points;  ///< empty for pictures
  gng::Normalisation normalisation;
  Index frames = 0;
  int nodes = 0;
};

/// A step is a frame of every stream that still has one.
class SteppableStreams final : public SteppableTrainer {
 public:
  SteppableStreams(gng::Backend& backend, const gl::Sharing& sharing,
                   const StreamsSceneSetup& setup, io::Path output)
      : backend_(backend),
        setup_(setup),
        output_(std::move(output)),
        shared_(sharing.make_buffer(std::ssize(setup.inputs) * setup.rule.max_nodes,
                                    gng::drawn::columns)) {}

  const std::vector<Backdrop>& backdrops() const { return front_; }
  render::BufferRows slots(int stream) const {
    return slots_of(shared_->front(), setup_.rule, stream);
  }

  void restart() override {
    gas_ = backend_.make_gas(setup_.rule, setup_.search, std::ssize(setup_.inputs));
    streams_ = std::vector<Stream>(setup_.inputs.size());
  }

  Index advance(Index steps) override {
    for (Index step = 0; step < steps; ++step) {
      if (!read_frames()) return step;
      std::vector<Index> signals(streams_.size());
      for (Index i = 0; i < std::ssize(streams_); ++i) {
        if (streams_[i].ended) continue;
        signals[i] = gng::present(*gas_, i, streams_[i].points, setup_.rule, setup_.signals,
                                  streams_[i].started);
      }
      gas_->step(signals);
    }
    return steps;
  }

  void save() override {
    if (std::ranges::none_of(streams_, &Stream::started))
      throw Error("there is no graph to save yet");
    for (Index i = 0; i < std::ssize(streams_); ++i) {
      io::Path path = output_;
      if (streams_.size() > 1) {
        path.replace_filename(
            fmt::format("{}-{}{}", path.stem().string(), i + 1, path.extension().string()));
      }
      for (const std::string& input : setup_.inputs) io::require_distinct(input, path);
      if (streams_[i].started)
        io::write_graph(path, {gas_->graph(i), streams_[i].normalisation, setup_.rule});
    }
  }

  void publish() override {
    gas_->publish(*shared_);
    back_.resize(streams_.size());
    for (Index i = 0; i < std::ssize(streams_); ++i) {
      const Stream& stream = streams_[i];
      const GreyView picture = stream.source ? stream.source->picture() : GreyView();
      back_[i].picture.reshape(picture.rows(), picture.columns());
      copy(picture, back_[i].picture.view());
      back_[i].points = picture.empty() ? stream.points : gng::Points{};
      back_[i].normalisation = stream.normalisation;
      back_[i].frames = stream.frames;
      back_[i].nodes = stream.started ? gas_->count_nodes(i) : 0;
    }
  }

  void flip() override {
    shared_->flip();
    std::swap(front_, back_);
  }

 private:
  struct Stream {
    std::unique_ptr<io::FrameSource> source;
    gng::Normalisation normalisation;
    gng::Points points;
    Index frames = 0;
    bool started = false, ended = false;
    std::exception_ptr failure;
  };

  void read_frame(Stream& stream, const std::string& input) const {
    if (!stream.source) stream.source = io::open_frames(input, setup_.cloud);
    const std::optional<gng::Cloud> cloud = stream.source->next();
    stream.ended = !cloud;
    if (!cloud) return;
    ++stream.frames;
    if (stream.normalisation.origin.empty() && !cloud->points.empty())
      stream.normalisation = gng::Normalisation::around(*cloud);
    stream.points = cloud->points.empty() ? gng::Points{} : stream.normalisation.apply(*cloud);
  }

  /// Returns whether any stream had one.
  bool read_frames() {
#pragma omp parallel for schedule(dynamic) if (streams_.size() > 1)
    for (std::size_t i = 0; i < streams_.size(); ++i) {
      try {
        if (!streams_[i].ended)
          with_file_context(setup_.inputs[i], [&] { read_frame(streams_[i], setup_.inputs[i]); });
      } catch (const std::exception&) {
        streams_[i].failure = std::current_exception();
      }
    }
    for (const Stream& stream : streams_) {
      if (stream.failure) std::rethrow_exception(stream.failure);
    }
    return !std::ranges::all_of(streams_, &Stream::ended);
  }

  gng::Backend& backend_;
  StreamsSceneSetup setup_;
  io::Path output_;
  std::unique_ptr<gl::SharedBuffer> shared_;
  std::unique_ptr<gng::Gas> gas_;
  std::vector<Stream> streams_;
  std::vector<Backdrop> front_, back_;
};

class StreamsScene final : public TrainingScene {
 public:
  StreamsScene(gng::Backend& backend, const gl::Sharing& sharing, const StreamsSceneSetup& setup,
               const TrainingOptions& options)
      : TrainingScene(backend, sharing, options,
                      {fmt::format("Tracking {} stream{}", setup.inputs.size(),
                                   setup.inputs.size() == 1 ? "" : "s"),
                       "frames"},
                      std::make_unique<SteppableStreams>(backend, sharing, setup, options.output)),
        camera_(options.camera),
        tiles_(setup.inputs.size()) {
    for (std::size_t i = 0; i < tiles_.size(); ++i) {
      tiles_[i].name = weakly_canonical(absolute(io::Path(setup.inputs[i]))).filename().string();
    }
  }

 private:
  struct Tile {
    std::string name;
    gl::Texture picture;
    gl::Buffer points;
  };

  std::optional<float> measure_error() override { return {}; }

  void show(const Area& whole, const Input& input, bool fresh) override {
    const std::vector<Backdrop>& backdrops = trainer<SteppableStreams>().backdrops();
    const GreyImage& first = backdrops[0].picture;
    const Area area = whole.inset(em() * glm::vec4(0.5F, 0.5F, 0.5F, 2));
    const std::vector<Area> places = area.tiles(
        std::ssize(tiles_),
        first.empty() ? glm::vec2(1) : glm::vec2(first.columns(), first.rows() * 11 / 10));
    camera_.steer(input, area);
    for (int i = 0; i < std::ssize(tiles_); ++i) {
      const Area place = places[i].inset(em() * glm::vec4(0.25F, 1.5F, 0.25F, 0.25F));
      const auto [own, view] = backdrops[i].picture.empty()
                                   ? show_points(place, tiles_[i], backdrops[i], fresh)
                                   : show_picture(place, tiles_[i], backdrops[i], fresh);
      caption(own, fmt::format("{}: frame {}, {} nodes", tiles_[i].name, backdrops[i].frames,
                               backdrops[i].nodes));
      draw_graph(graph_, own, trainer<SteppableStreams>().slots(i), {view, {0, 1, 2}, edge_tint},
                 0);
    }
    swatches({area.corner.x, area.end().y + 0.5F * em()},
             {{edge_tint, "each stream's graph, over its latest frame"}});
  }

  // These return where the graph goes, and its view.

  std::pair<Area, glm::mat4> show_picture(const Area& place, Tile& tile, const Backdrop& backdrop,
                                          bool fresh) const {
    const glm::ivec2 size(backdrop.picture.columns(), backdrop.picture.rows());
    if (tile.picture.size() != size) tile.picture = gl::Texture(GL_R8, size);
    if (fresh) tile.picture.write(backdrop.picture);
    const Area own = place.fitted(size);
    pictures_.draw(own, {render::PictureView::Mode::dim,
                         tile.picture.id(),
                         tile.picture.id(),
                         {0, 0},
                         float(size.x) / own.size.x});
    if (backdrop.normalisation.origin.empty()) return {own, glm::mat4(1)};
    const glm::vec3 origin(backdrop.normalisation.origin[0] + 0.5,
                           backdrop.normalisation.origin[1] + 0.5, 0);
    return {own, scale(translate(glm::ortho(0.0F, float(size.x), 0.0F, float(size.y)), origin),
                       glm::vec3(float(backdrop.normalisation.size)))};
  }

  std::pair<Area, glm::mat4> show_points(const Area& place, Tile& tile, const Backdrop& backdrop,
                                         bool fresh) {
    camera_.flat = backdrop.normalisation.origin.size() < 3;
    const glm::mat4 view = camera_.view(place);
    const Matrix<float>& values = backdrop.points.values;
    if (values.empty()) return {place, view};
    if (fresh) tile.points.write(values);
    graph_.draw_dots(place, {&tile.points, int(values.rows()), int(values.columns())},
                     {.view = view, .axes = {0, 1, 2}, .tint = point_tint, .hides = false}, 1);
    return {place, view};
  }

  Camera camera_;
  std::vector<Tile> tiles_;
  render::PictureView pictures_;
  render::GraphView graph_;
};

}  // namespace

std::unique_ptr<Scene> make_streams_scene(gng::Backend& backend, const gl::Sharing& sharing,
                                          const StreamsSceneSetup& setup,
                                          const TrainingOptions& options) {
  return std::make_unique<StreamsScene>(backend, sharing, setup, options);
}

}  // namespace texelnet::viewer
