#include <fmt/core.h>
#include <imgui.h>

#include <numeric>

#include "core/strings.h"
#include "render/colours.h"
#include "render/live_metrics.h"
#include "viewer/annotations.h"
#include "viewer/training_scene.h"

namespace texelnet::viewer {
namespace {

using Mode = render::GridView::Mode;

constexpr int planes_a_page = 12;
constexpr Index prototypes_a_line = 25;
constexpr glm::vec4 row_tint(0.55F, 0.62F, 0.75F, 0.55F), unit_tint(0.99F, 0.9F, 0.15F, 1);

class SteppableMap final : public SteppableTrainer {
 public:
  SteppableMap(Processor& backend, const gl::Sharing& sharing, MapSceneSetup setup)
      : backend_(backend),
        setup_(std::move(setup)),
        shared_(sharing.make_buffer(setup_.start.rows(), setup_.start.columns())) {}

  const MapSceneSetup& setup() const { return setup_; }
  render::BufferRows units() const {
    return {&shared_->front(), int(setup_.start.rows()), int(setup_.start.columns())};
  }

  void restart() override {
    trainer_.reset();
    trainer_ = setup_.phases[phase_ = 0](setup_.start);
  }

  Index advance(Index steps) override {
    const Index before = trainer_->steps_done();
    backend_.time([&] { trainer_->step(steps); });
    const Index taken = trainer_->steps_done() - before;
    if (taken == steps || phase_ + 1 == setup_.phases.size()) return taken;
    trainer_ = setup_.phases[++phase_](trainer_->units());
    return taken + advance(steps - taken);
  }

  void save() override { setup_.save(trainer_->units()); }
  void publish() override { trainer_->publish(*shared_); }
  void flip() override { shared_->flip(); }

 private:
  Processor& backend_;
  MapSceneSetup setup_;
  std::unique_ptr<gl::SharedBuffer> shared_;
  std::unique_ptr<som::Trainer> trainer_;
  std::size_t phase_ = 0;
};

/// A map's units in their places; or each class's prototypes on lines of their own.
Matrix<int> arrange(const MapSceneSetup& setup, std::vector<Index>& first_lines) {
  const std::vector<Index> starts =
      setup.class_starts.empty() ? std::vector<Index>{0, setup.start.rows()} : setup.class_starts;
  Index across = setup.class_starts.empty() ? setup.grid.width : 1;
  for (std::size_t i = 1; i < setup.class_starts.size(); ++i) {
    across = std::clamp(starts[i] - starts[i - 1], across, prototypes_a_line);
  }
  first_lines = {0};
  for (std::size_t i = 1; i < starts.size(); ++i) {
    first_lines.push_back(first_lines.back() + divide_up(starts[i] - starts[i - 1], across));
  }
  Matrix<int> cells(first_lines.back(), across, -1);
  for (std::size_t i = 1; i < starts.size(); ++i) {
    std::iota(&cells(first_lines[i - 1], 0),
              &cells(first_lines[i - 1], 0) + starts[i] - starts[i - 1], starts[i - 1]);
  }
  return cells;
}

glm::vec4 class_tint(Index number, float alpha) {
  const Rgb tones = render::category_colour(number);
  return {glm::vec3(tones[0], tones[1], tones[2]) / 255.0F, alpha};
}

class MapScene final : public TrainingScene {
 public:
  MapScene(Processor& backend, const gl::Sharing& sharing, const TrainingOptions& options,
           TrainingSummary words, std::unique_ptr<SteppableMap> own)
      : TrainingScene(backend, sharing, options, std::move(words), std::move(own)),
        setup_(trainer<SteppableMap>().setup()),
        columns_(int(setup_.start.columns())),
        has_pictures_(setup_.preparation->picture_width > 0 && setup_.preparation->axes.empty()),
        error_pass_(setup_.rows, setup_.start.rows()),
        grid_(arrange(setup_, first_lines_), setup_.grid.hexagonal,
              has_pictures_ ? setup_.preparation->picture_width : 1),
        camera_(options.camera),
        axes_(0, columns_ > 1 ? 1 : -1, columns_ > 2 ? 2 : -1) {
    if (is_map()) {
      u_matrix_.emplace(setup_.grid);
      views_ = {"U-matrix", "Components", "Prototypes", "Data"};
    }
    const std::string wanted = !options.show.empty()        ? options.show
                               : columns_ <= 3              ? "data"
                               : has_pictures_ || !is_map() ? "prototypes"
                                                            : "u-matrix";
    for (int i = 0; i < std::ssize(views_); ++i) {
      if (lower_case(views_[i]) == wanted) view_ = i;
    }
    load_rows();
  }

 private:
  bool is_map() const { return setup_.class_starts.empty(); }
  render::BufferRows units() const { return trainer<SteppableMap>().units(); }

  /// An even sample, which keeps the classes apart.
  void load_rows() {
    const Index count = std::min(
        {setup_.rows.rows(), Index{100'000}, std::max(4'000'000 / columns_, 1) + Index{0}});
    step_ = divide_up(setup_.rows.rows(), count);
    const Matrix<float> sample = setup_.rows.gather(divide_up(setup_.rows.rows(), step_),
                                                    [&](Index i) { return i * step_; });
    rows_.write(sample);
    row_count_ = int(sample.rows());
    ranges_ = column_ranges(sample);
    whole_range_ = ranges_[0];
    for (const glm::vec2 range : ranges_)
      whole_range_ = {std::min(whole_range_.x, range.x), std::max(whole_range_.y, range.y)};
    // The darkest pixels of all are rare, and would leave the pictures pale.
    if (has_pictures_ && setup_.preparation->unit_length) whole_range_.y *= 0.55F;
  }

  std::string column_name(int column) const {
    if (!setup_.preparation->axes.empty()) return fmt::format("component {}", column + 1);
    return setup_.column_names.empty() ? fmt::format("column {}", column + 1)
                                       : setup_.column_names[column];
  }

  /// In the units of the file, where scaling is all that was done.
  glm::vec2 restored(int column) const {
    const data::Preparation& done = *setup_.preparation;
    if (done.factors.empty() || done.unit_length || !done.axes.empty()) return ranges_[column];
    return ranges_[column] / done.factors[column] + done.offsets[column];
  }

  std::optional<float> measure_error() override { return error_pass_.measure(units(), 1); }

  void show(const Area& area, const Input& input, bool fresh) override {
    heading("View");
    choice(view_, views_, input);
    u_matrix_is_stale_ |= fresh;
    const Area inner = area.inset(em() * glm::vec4(1, 2.2F, 1, 2.5F));
    const std::string& view = views_[view_];
    if (view == "U-matrix") show_u_matrix(inner);
    if (view == "Components") show_components(area.inset(glm::vec4(em() / 2)));
    if (view == "Prototypes") show_prototypes(inner);
    if (view == "Data") show_data(inner, input);
  }

  static Area line_under(const Area& area) {
    return {{area.corner.x, area.end().y + 0.4F * em()}, {std::min(area.size.x, 22 * em()), em()}};
  }

  void show_u_matrix(const Area& area) {
    if (!u_matrix_) return;
    if (std::exchange(u_matrix_is_stale_, false)) u_matrix_->measure(units());
    const Area own = area.fitted(grid_.shape(Mode::u_matrix, columns_));
    grid_.draw(own, units(), {Mode::u_matrix, u_matrix_->range(), 0, &u_matrix_->values()});
    caption(own, "U-matrix: the mean distance from each unit to its neighbours");
    legend(line_under(own), u_matrix_->range());
  }

  void show_components(const Area& area) {
    if (columns_ > planes_a_page) {
      ImGui::SliderInt("page", &page_, 1, divide_up(columns_, planes_a_page), "%d",
                       ImGuiSliderFlags_NoInput);
    }
    const glm::vec2 shape = grid_.shape(Mode::component, columns_);
    int column = (page_ - 1) * planes_a_page;
    for (const Area& tile :
         area.tiles(std::min(columns_, planes_a_page), shape * glm::vec2(1, 1.2F))) {
      if (column == columns_) break;
      const Area own = tile.inset(em() * glm::vec4(0.5F, 1.6F, 0.5F, 1.9F)).fitted(shape);
      grid_.draw(own, units(), {Mode::component, ranges_[column], column});
      caption(own, column_name(column));
      legend(line_under(own), restored(column++));
    }
  }

  void show_prototypes(const Area& area) {
    const Mode mode = has_pictures_ ? Mode::pictures : Mode::bars;
    std::size_t letters = 0;
    for (const std::string& name : setup_.class_names)
      letters = std::clamp<std::size_t>(name.size(), letters, 14);
    const Area own =
        area.inset({0.6F * em() * float(letters), 0, 0, 0}).fitted(grid_.shape(mode, columns_));
    grid_.draw(own, units(), {mode, whole_range_});
    const float pitch = own.size.y / float(first_lines_.back());
    for (Index i = 0, free_line = 0; i < std::ssize(setup_.class_names); ++i) {
      if (first_lines_[i] < free_line) continue;
      label(own.corner + glm::vec2(-0.4F * em(), (float(first_lines_[i]) + 0.5F) * pitch),
            shortened(setup_.class_names[i], 14), {1, 0.5F});
      free_line = first_lines_[i] + Index(std::ceil(em() / pitch));
    }
    caption(own, has_pictures_ ? "Each prototype as a picture"
                               : "Each prototype, with a bar for each column");
    if (!has_pictures_) return legend(line_under(own), whole_range_);
    swatches(line_under(own).corner,
             {{glm::vec4(1), fmt::format("{:.3g}", whole_range_.x)},
              {glm::vec4(0), fmt::format("{:.3g} or more", whole_range_.y)}});
  }

  void show_data(const Area& area, const Input& input) {
    constexpr std::array names{"x", "y", "z"};
    std::string title;
    render::GraphView::Look look{glm::mat4(1), axes_};
    glm::mat4 into_cube(1);
    for (int axis = 0; axis < 3 && axes_[axis] >= 0; ++axis) {
      int number = axes_[axis] + 1;
      if (columns_ > 3) {
        ImGui::SliderInt(names.at(axis), &number, 1, columns_, "column %d",
                         ImGuiSliderFlags_NoInput);
      }
      const glm::vec2 range = ranges_[look.axes[axis] = axes_[axis] = number - 1];
      into_cube[axis][axis] = range.y > range.x ? 2 / (range.y - range.x) : 1;
      into_cube[3][axis] = -into_cube[axis][axis] * (range.x + range.y) / 2;
      const glm::vec2 own = restored(axes_[axis]);
      title += fmt::format("{}: {}, {:.3g} to {:.3g}     ", names.at(axis),
                           column_name(axes_[axis]), own.x, own.y);
    }
    camera_.flat = columns_ < 3;
    camera_.steer(input, area);
    look.view = camera_.view(area) * into_cube;
    caption(area, title);
    const auto draw_dots = [&](render::BufferRows rows, glm::vec4 tint, float size) {
      look.tint = tint;
      look.hides = false;
      graph_.draw_dots(area, rows, look, size * em() / 16);
    };
    const float row_size = row_count_ > 5000 ? 2 : 4;
    if (u_matrix_) {
      draw_dots({&rows_, row_count_, columns_}, row_tint, row_size);
      draw_dots(units(), unit_tint, units().count > 1000 ? 2 : 5);
      look.tint.a = 0.35F;
      graph_.draw_lines(area, units(), look, u_matrix_->links());
      return swatches(line_under(area).corner,
                      {{row_tint, "rows"}, {unit_tint, "units, joined to their neighbours"}});
    }
    std::vector<std::pair<glm::vec4, std::string>> keys;
    for (Index i = 0; i < std::ssize(setup_.class_names); ++i) {
      const auto first = [&](Index which) {
        return int(divide_up(setup_.rows_by_class->starts[which], step_));
      };
      draw_dots({&rows_, first(i + 1) - first(i), columns_, first(i)}, class_tint(i, 0.5F),
                row_size);
      if (i < 12) keys.emplace_back(class_tint(i, 1), shortened(setup_.class_names[i], 14));
    }
    draw_dots(units(), {0, 0, 0, 1}, 13);
    for (Index i = 0; i < std::ssize(setup_.class_names); ++i) {
      const std::vector<Index>& starts = setup_.class_starts;
      draw_dots({units().buffer, int(starts[i + 1] - starts[i]), columns_, int(starts[i])},
                class_tint(i, 1), 10);
    }
    keys.back().second += "     (large dots are prototypes)";
    swatches(line_under(area).corner, keys);
  }

  const MapSceneSetup& setup_;
  int columns_;
  bool has_pictures_;
  render::QuantisationErrorPass error_pass_;
  std::vector<Index> first_lines_;
  render::GridView grid_;
  render::GraphView graph_;
  std::optional<render::UMatrixPass> u_matrix_;
  bool u_matrix_is_stale_ = true;
  gl::Buffer rows_;
  int row_count_ = 0;
  Index step_ = 1;  ///< from one row of the sample to the next
  std::vector<glm::vec2> ranges_;
  glm::vec2 whole_range_{0};
  std::vector<std::string> views_{"Prototypes", "Data"};
  int view_ = 0, page_ = 1;
  Camera camera_;
  glm::ivec3 axes_;
};

}  // namespace

std::unique_ptr<Scene> make_map_scene(Processor& backend, const gl::Sharing& sharing,
                                      MapSceneSetup setup, const TrainingOptions& options) {
  const std::string title =
      setup.class_starts.empty()
          ? fmt::format("Map of {} × {} units", setup.grid.width, setup.grid.height)
          : fmt::format("{} prototypes of {} classes", setup.start.rows(),
                        setup.class_names.size());
  const TrainingSummary words{title,
                              setup.steps_an_epoch > 1 ? "rows" : "epochs",
                              setup.steps,
                              divide_up(setup.steps_an_epoch, 10),
                              "Quantisation error",
                              "sample_quantization_error"};
  return std::make_unique<MapScene>(
      backend, sharing, options, words,
      std::make_unique<SteppableMap>(backend, sharing, std::move(setup)));
}

}  // namespace texelnet::viewer
