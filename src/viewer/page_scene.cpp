#include <fmt/core.h>
#include <imgui.h>

#include <glm/common.hpp>

#include "gl/context.h"
#include "io/image/image.h"
#include "render/views.h"
#include "viewer/annotations.h"
#include "viewer/hidden_units.h"
#include "viewer/page_runner.h"
#include "viewer/scenes.h"

namespace texelnet::viewer {
namespace {

using PictureMode = render::PictureView::Mode;

constexpr Index patch_side = 64, most_units = 240;

/// The network runs again and again, if it is quick, for this share of the time at most.
constexpr double duty = 0.1, longest_live_run = 0.1;

/// One of `backends::paths`, opened when it is first chosen.
struct Path {
  std::unique_ptr<mlp::Backend> backend;
  std::unique_ptr<gl::Sharing> sharing;
  double seconds = 0;
  bool missing = false;
};

class PageScene final : public Scene {
 public:
  PageScene(extract::PageModel model, const backends::Request& request, const PageOptions& options)
      : model_(std::move(model)),
        options_(options),
        passes_(request.passes),
        paths_(backends::paths().size()),
        threshold_(options.threshold.value_or(model_.threshold())),
        camera_(options.camera),
        view_(options.unit > 0 || options.show == "units" ? 2 : int(options.show == "overlay")),
        units_(int(std::min(count_hidden_units(model_), most_units))) {
    if (options.unit > units_)
      throw UsageError(fmt::format("the model has {} hidden units to show", units_));
    camera_.flat = true;
    std::unique_ptr<mlp::Backend> first = backends::open(request, backends::Job::endless(true));
    while (backends::paths()[path_].request.name != first->name() ||
           backends::paths()[path_].request.precision != first->precision()) {
      ++path_;
    }
    paths_[path_].backend = std::move(first);
    open_page(0);
    choose_unit(options.unit - 1);
  }

  bool is_running() const override { return paths_[path_].seconds < longest_live_run; }

  bool seek(Index number, Index frames) override {
    camera_.zoom = options_.camera.zoom * std::pow(4.0F, float(number) / float(frames));
    return number < frames;
  }

  void save() override {
    const extract::PageResult page = runner_->result(threshold_);
    io::write_mask(options_.output, page.mask, page.scan.resolution);
  }

  std::string status() const override {
    return fmt::format("{} on {}, threshold {:.2f}", options_.pages[number_].filename().string(),
                       backends::paths()[path_].label, threshold_);
  }

  std::map<std::string, double> figures() const override {
    return {{"network_seconds", paths_[path_].seconds}};
  }

  void prepare(const Input& input) override {
    try {
      control(input);
    } catch (const Error& error) {  // It is said in the panel, and the last result stays.
      message_ = error.what();
    }
    if (is_running() && since_run_.seconds() > std::max(paths_[path_].seconds / duty, 0.1)) run();
  }

  void draw(const Area& area, const Input& input) override {
    const Area inner = area.inset(em() * glm::vec4(0.5F, 2, 0.5F, 2.2F));
    const float half = std::floor(inner.size.x / 2 + em() / 4);
    const Area left = view_ == 1 ? inner : inner.inset({0, 0, half, 0});
    const Area right = inner.inset({half, 0, 0, 0});
    const bool shows_gallery = view_ == 2 && !unit_runner_;
    camera_.steer(input, view_ == 1 || shows_gallery ||
                                 left.holds(input.buttons[0] ? input.pressed_at : input.mouse)
                             ? left
                             : right);

    const glm::vec2 line(inner.corner.x, inner.end().y + 0.6F * em());
    show(left, view_ == 1 ? PictureMode::overlay : PictureMode::grey, *runner_);
    caption(left, view_ == 1 ? "The mask over the scan" : "Scan");
    if (view_ == 0) {
      show(right, PictureMode::mask, *runner_);
      caption(right, fmt::format("Mask: black where the output exceeds {:.2f}", threshold_));
    } else if (view_ == 1) {
      swatches(line,
               {{{0.85F, 0, 0.3F, 1}, fmt::format("text: the output exceeds {:.2f}", threshold_)}});
    } else if (shows_gallery) {
      show_gallery(left, right, input);
      legend({{right.corner.x, line.y}, {right.size.x, em()}}, "each unit's least", "greatest");
    } else {
      show(right, PictureMode::values, *unit_runner_, unit_range_);
      caption(right, fmt::format("Hidden unit {}", unit_ + 1));
      legend({{right.corner.x, line.y}, {right.size.x, em()}}, unit_range_);
    }
    heading("Keys");
    hint(
        "Drag pans, the wheel zooms, F fits the view. S saves the mask, B changes the back end, P "
        "takes a picture.");
    say(message_);
  }

 private:
  std::unique_ptr<PageRunner> load(std::size_t number, const extract::PageModel& model,
                                   std::shared_ptr<const io::Page> page, bool guard = true) {
    Path& path = paths_[number];
    if (!path.backend) {
      backends::Request request = backends::paths()[number].request;
      request.passes = passes_;
      path.missing = true;
      path.backend = backends::open(request);
      path.missing = false;
    }
    if (!path.sharing) {
      path.sharing = backends::make_sharing(*path.backend, options_.through_host);
      if (options_.opened) options_.opened(*path.backend, *path.sharing);
    }
    return std::make_unique<PageRunner>(*path.backend, *path.sharing, model, std::move(page),
                                        guard);
  }

  void run() {
    paths_[path_].seconds = runner_->run();
    since_run_ = {};
  }

  /// A first run also loads code, so a quick one is timed again.
  void start() {
    run();
    if (paths_[path_].seconds < 2 * longest_live_run) run();
    choose_unit(unit_);
  }

  void open_page(std::size_t number) {
    auto page =
        std::make_shared<const io::Page>(io::read_page(options_.pages[number], model_.colours()));
    if (const Index most = gl::query_limits().texture_size;
        std::max(page->grey.rows(), page->grey.columns()) > most) {
      throw FileError(options_.pages[number],
                      fmt::format("the viewer takes {} pixels a side at most", most));
    }
    runner_ = load(path_, model_, page);
    page_ = std::move(page);
    number_ = number;
    patch_ = {};
    for (Path& path : paths_) path.seconds = 0;
    start();
  }

  void choose_path(std::size_t number) {
    runner_ = load(number, model_, page_);
    path_ = number;
    start();
  }

  void choose_unit(int unit) {
    unit_runner_.reset();
    unit_ = unit;
    if (unit < 0) return;
    unit_runner_ = load(path_, hidden_unit(model_, unit), page_, false);
    unit_runner_->run();
    if (patch_.width == 0) cut_patch(size() / 2.0F);
    unit_range_ = ranges_[unit];
  }

  void control(const Input& input) {
    const bool saves = button("Save", input, 's');
    std::size_t page = number_;
    if (const std::size_t count = options_.pages.size(); count > 1) {
      ImGui::SameLine();
      if (button("Back", input, ',')) page = (page + count - 1) % count;
      ImGui::SameLine();
      if (button("Next", input, '.')) page = (page + 1) % count;
    }
    ImGui::SetNextItemWidth(-1);
    ImGui::SliderFloat("##threshold", &threshold_, 0, 1, "threshold %.2f",
                       ImGuiSliderFlags_NoInput);
    heading(options_.pages[number_].filename().string());
    hint(fmt::format("{} × {} pixels; {}", page_->grey.columns(), page_->grey.rows(),
                     model_.graph() != nullptr
                         ? fmt::format("{} passes", model_.graph()->graph.output())
                         : model_.windowed()->network().shape()));
    heading("View");
    choice(view_, std::array<std::string, 3>{"Side by side", "Overlay", "Hidden units"}, input);
    const bool leaves_unit =
        view_ == 2 && unit_runner_ && (ImGui::Button("All units") || input.typed('a'));
    const std::size_t path = list_paths(input);

    if (leaves_unit || clicked_ >= 0) choose_unit(std::exchange(clicked_, -1));
    if (saves) {
      save();
      message_ = "saved " + options_.output.string();
    }
    if (page != number_) open_page(page);
    if (path != path_) choose_path(path);
  }

  /// Returns the one that is wanted.
  std::size_t list_paths(const Input& input) const {
    heading("Back end");
    std::size_t wanted = path_;
    if (input.typed('b')) {
      for (wanted = (wanted + 1) % paths_.size(); paths_[wanted].missing;)
        wanted = (wanted + 1) % paths_.size();
    }
    for (std::size_t i = 0; i < paths_.size(); ++i) {
      if (ImGui::RadioButton(backends::paths()[i].label.c_str(), i == path_)) wanted = i;
      if (!paths_[i].missing && paths_[i].seconds == 0) continue;
      ImGui::SameLine(9.5F * em());
      say(paths_[i].missing ? "missing"
                            : fmt::format("{:.{}f} ms", 1e3 * paths_[i].seconds,
                                          paths_[i].seconds < 0.01 ? 3 : 0));
    }
    hint(paths_[path_].backend->device().name);
    return wanted;
  }

  glm::vec2 size() const { return {page_->grey.columns(), page_->grey.rows()}; }

  float texels(const Area& area) const {
    return std::max(size().x / area.size.x, size().y / area.size.y) / camera_.zoom;
  }

  /// The texel at the corner of an area.
  glm::vec2 origin(const Area& area) const {
    return size() / 2.0F - (area.size / 2.0F + camera_.pan * area.size.y) * texels(area);
  }

  void show(const Area& area, PictureMode mode, const PageRunner& runner,
            glm::vec2 range = {0, 1}) const {
    pictures_.draw(area, {mode, runner.scan().id(), runner.output().id(), origin(area),
                          texels(area), threshold_, range});
  }

  void cut_patch(glm::vec2 centre) {
    const glm::ivec2 side = min(glm::ivec2(size()), int(patch_side));
    const glm::ivec2 corner =
        clamp(centre - glm::vec2(side) / 2.0F, glm::vec2(0), size() - glm::vec2(side));
    if (patch_.width > 0 && corner == glm::ivec2(patch_.x, patch_.y)) return;
    patch_ = {corner.x, corner.y, side.x, side.y};
    const Matrix<float> pictures = hidden_pictures(model_, *page_, patch_);
    gallery_ = std::make_unique<gl::SharedTexture>(GL_R32F, side * glm::ivec2(1, units_));
    gallery_->from_host(pictures);
    ranges_ = column_ranges(transposed(MatrixView<const float>(
        pictures.values().data(), units_, Index{side.x} * side.y, Index{side.x} * side.y)));
  }

  /// Every unit, on the patch in the middle of the scan's view.
  void show_gallery(const Area& scan, const Area& area, const Input& input) {
    if (units_ == 0) return caption(area, "The model has no hidden units");
    if (patch_.width == 0 || !input.buttons[0])
      cut_patch(origin(scan) + scan.size / 2.0F * texels(scan));
    const glm::vec2 side(patch_.width, patch_.height);
    const Area marked{scan.corner + (glm::vec2(patch_.x, patch_.y) - origin(scan)) / texels(scan),
                      side / texels(scan)};
    if (scan.holds(marked.corner) && scan.holds(marked.end())) outline(marked);
    int pointed = -1;
    for (int unit = 0; const Area& tile : area.tiles(units_, side)) {
      const Area own = tile.inset({0, 0, 2, 2}).fitted(side);
      pictures_.draw(own, {PictureMode::values,
                           gallery_->id(),
                           gallery_->id(),
                           {0, float(unit) * side.y},
                           std::min(side.x / own.size.x, side.y / own.size.y),
                           0,
                           ranges_[unit]});
      if (own.holds(input.mouse)) pointed = unit;
      ++unit;
    }
    caption(area, pointed < 0 ? "Each hidden unit, on the marked patch"
                              : fmt::format("Unit {}: click for the whole page", pointed + 1));
    if (pointed >= 0 && ImGui::IsMouseClicked(ImGuiMouseButton_Left)) clicked_ = pointed;
  }

  extract::PageModel model_;
  PageOptions options_;
  mlp_gl::PassOptions passes_;
  std::vector<Path> paths_;
  std::size_t path_ = 0, number_ = 0;
  std::shared_ptr<const io::Page> page_;
  std::unique_ptr<PageRunner> runner_, unit_runner_;
  Stopwatch since_run_;
  float threshold_;
  Camera camera_;
  int view_, units_, unit_ = -1, clicked_ = -1;
  render::PictureView pictures_;
  Rect patch_;
  std::unique_ptr<gl::SharedTexture> gallery_;
  std::vector<glm::vec2> ranges_;
  glm::vec2 unit_range_{0, 1};
  std::string message_;
};

}  // namespace

std::unique_ptr<Scene> make_page_scene(const extract::PageModel& model,
                                       const backends::Request& request,
                                       const PageOptions& options) {
  return std::make_unique<PageScene>(model, request, options);
}

}  // namespace texelnet::viewer
