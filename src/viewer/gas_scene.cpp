#include <fmt/core.h>
#include <imgui.h>

#include <glm/ext/matrix_transform.hpp>

#include "io/model/gng_file.h"
#include "render/live_metrics.h"
#include "viewer/annotations.h"
#include "viewer/gas_parts.h"
#include "viewer/training_scene.h"

namespace texelnet::viewer {
namespace {

constexpr Index most_points = 150'000;

/// The darkest part of the colour scale would be lost on the ground.
constexpr float first_share = 0.2F;

class SteppableGas final : public SteppableTrainer {
 public:
  SteppableGas(gng::Backend& backend, const gl::Sharing& sharing, const GasSceneSetup& setup,
               io::Path output)
      : setup_(setup),
        output_(std::move(output)),
        gas_(backend.make_gas(setup.start.rule, setup.search, 1)),
        shared_(sharing.make_buffer(setup.start.rule.max_nodes, gng::drawn::columns)) {}

  render::BufferRows slots() const { return slots_of(shared_->front(), setup_.start.rule); }
  int nodes() const { return nodes_[0]; }

  void restart() override {
    gas_->load(0, setup_.start.graph);
    gas_->show(0, *setup_.points);
  }

  Index advance(Index steps) override {
    gas_->step({&steps, 1});
    return steps;
  }

  void save() override {
    io::write_graph(output_, {gas_->graph(0), setup_.start.normalisation, setup_.start.rule});
  }

  void publish() override {
    gas_->publish(*shared_);
    nodes_[1] = gas_->count_nodes(0);
  }

  void flip() override {
    shared_->flip();
    nodes_[0] = nodes_[1];
  }

 private:
  GasSceneSetup setup_;
  io::Path output_;
  std::unique_ptr<gng::Gas> gas_;
  std::unique_ptr<gl::SharedBuffer> shared_;
  std::array<int, 2> nodes_{};  ///< in front, and behind
};

class GasScene final : public TrainingScene {
 public:
  GasScene(gng::Backend& backend, const gl::Sharing& sharing, const GasSceneSetup& setup,
           const TrainingOptions& options)
      : TrainingScene(backend, sharing, options,
                      {fmt::format("Neural gas on {} points", setup.points->count()), "signals",
                       setup.signals, setup.start.rule.lambda, "RMS error", "sample_rms_error"},
                      std::make_unique<SteppableGas>(backend, sharing, setup, options.output)),
        normalisation_(setup.start.normalisation),
        dimensions_(setup.points->dimensions),
        camera_(options.camera) {
    const data::Rows places(setup.points->values.view().block({0, 0, 3, setup.points->count()}));
    if (dimensions_ <= 3) error_pass_.emplace(places, setup.start.rule.max_nodes);
    const Matrix<float> sample = places.gather(std::min(places.rows(), most_points), [&](Index i) {
      return shuffled(i, places.rows(), 0);
    });
    points_.write(sample);
    point_count_ = int(sample.rows());
    place(column_ranges(sample), setup.up);
  }

  bool seek(Index number, Index frames) override {
    camera_.yaw += 60 / float(frames);
    return TrainingScene::seek(number, frames);
  }

  std::map<std::string, double> figures() const override {
    std::map<std::string, double> all = TrainingScene::figures();
    all["nodes"] = trainer<SteppableGas>().nodes();
    return all;
  }

 private:
  /// Centres the cloud, and turns it so that `up` is z, or y for flat points.
  void place(const std::vector<glm::vec2>& ranges, const std::string& up) {
    const glm::vec3 low(ranges[0].x, ranges[1].x, ranges[2].x);
    const glm::vec3 high(ranges[0].y, ranges[1].y, ranges[2].y);
    camera_.flat = dimensions_ < 3;
    const float sign = up == "-y" ? -1 : 1;
    glm::mat3 turn(1);
    turn[1][1] = sign;
    if (!camera_.flat && up != "z") turn = {1, 0, 0, 0, 0, sign, 0, -sign, 0};
    placement_ = translate(glm::mat4(turn), -(low + high) / 2.0F);
    extent_ = abs(turn * (high - low)) / 2.0F;
    depths_ = ranges[2];
  }

  std::optional<float> measure_error() override {
    if (!error_pass_) return {};
    return float(normalisation_.size) * error_pass_->measure(trainer<SteppableGas>().slots(), 2);
  }

  void show(const Area& whole, const Input& input, bool /*fresh*/) override {
    const int nodes = trainer<SteppableGas>().nodes();
    say(fmt::format("{} nodes", nodes));
    heading("View");
    ImGui::Checkbox("Points", &shows_points_);
    hint(camera_.flat ? "Drag pans, the wheel zooms."
                      : "Drag turns, right drag pans, the wheel zooms.");
    if (dimensions_ > 3) hint(fmt::format("The first three of {} columns.", dimensions_));
    const Area area = whole.inset({0, 0, 0, 2.2F * em()});
    camera_.steer(input, area);

    render::GraphView::Look look{camera_.view(area, extent_) * placement_, {0, 1, 2}, point_tint};
    look.hides = false;

    if (shows_points_)
      graph_.draw_dots(area, {&points_, point_count_, 3}, look, point_count_ < 60'000 ? 2 : 1);
    look.hides = true;
    look.tint = edge_tint;
    look.colour_column = camera_.flat ? -1 : 2;
    look.range = {std::lerp(depths_.x, depths_.y, -first_share / (1 - first_share)), depths_.y};
    const float spacing = camera_.zoom * area.size.y / std::sqrt(float(nodes));
    draw_graph(graph_, area, trainer<SteppableGas>().slots(), look,
               std::min(spacing / 4, 0.4F * em()));

    const glm::vec2 line(area.corner.x + em(), area.end().y + 0.5F * em());
    if (camera_.flat)
      return swatches(line, {{point_tint, "points"}, {edge_tint, "nodes and edges"}});
    swatches(line, {{point_tint, "points        nodes and edges, by z:"}});
    legend({line + glm::vec2(17.5F * em(), 0),
            {std::clamp(area.size.x - 19 * em(), 8 * em(), 16 * em()), em()}},
           glm::dvec2(depths_) * normalisation_.size + normalisation_.origin[2], first_share);
  }

  gng::Normalisation normalisation_;
  int dimensions_;
  Camera camera_;
  std::optional<render::QuantisationErrorPass> error_pass_;
  render::GraphView graph_;
  gl::Buffer points_;
  int point_count_ = 0;
  bool shows_points_ = true;
  glm::mat4 placement_{1};
  glm::vec3 extent_{1};
  glm::vec2 depths_{0};
};

}  // namespace

std::unique_ptr<Scene> make_gas_scene(gng::Backend& backend, const gl::Sharing& sharing,
                                      const GasSceneSetup& setup, const TrainingOptions& options) {
  return std::make_unique<GasScene>(backend, sharing, setup, options);
}

}  // namespace texelnet::viewer
