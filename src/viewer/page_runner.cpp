#include "viewer/page_runner.h"

#include "extract/pipeline.h"

namespace texelnet::viewer {

PageRunner::PageRunner(mlp::Backend& backend, const gl::Sharing& sharing,
                       const extract::PageModel& model, std::shared_ptr<const io::Page> page,
                       bool guard)
    : backend_(backend), page_(std::move(page)), threshold_(model.threshold()), guard_(guard) {
  const GreyView grey = page_->grey;
  const glm::ivec2 size(grey.columns(), grey.rows());
  scan_ = sharing.make_texture(GL_R8, size);
  output_ = sharing.make_texture(GL_R32F, size);
  scan_->write(grey);
  if (model.is_plain()) resident_ = backend.load(*model.windowed());
  if (resident_ && std::max(size.x, size.y) <= resident_->max_side()) {
    resident_->upload(grey);
  } else {
    resident_.reset();
    extractor_ = std::make_unique<extract::Extractor>(backend, model);
  }
}

double PageRunner::run() {
  if (resident_) {
    if (backends::capabilities(backend_.name()).device_memory) resident_->reload(*scan_);
    const double seconds = backend_.time([&] { resident_->run(true); });
    resident_->publish(*output_);
    return seconds;
  }
  const double seconds = wall_clock([&] { extraction_ = extractor_->extract(*page_, true); });
  Matrix<float> shown = extraction_.probability;
  if (guard_ && extraction_.is_guarded) {
    const GreyImage mask = result(threshold_).mask;
    for (Index i = 0; i < shown.size(); ++i) {
      if (mask.values()[i] != extraction_.mask.values()[i])
        shown.values()[i] = mask.values()[i] == mlp::text_tone ? 1 : 0;
    }
  }
  output_->from_host(shown);
  return seconds;
}

extract::PageResult PageRunner::result(float threshold) const {
  const extract::RunNetwork last_run = [&](const io::Page& page, bool /*keep_probability*/) {
    const Index rows = page.grey.rows();
    const Index columns = page.grey.columns();
    const bool is_overview = rows < page_->grey.rows() || columns < page_->grey.columns();
    if (is_overview) return extractor_->extract(page);
    extract::Extraction found = extraction_;
    if (resident_) {
      found = {{rows, columns}, {rows, columns}};
      output_->read({0, 0, columns, rows}, found.probability.view());
    }
    std::ranges::transform(
        found.probability.values(), found.mask.values().begin(),
        [&](float value) { return value > threshold ? mlp::text_tone : mlp::ground_tone; });
    return found;
  };
  return extract::process_page(*page_, last_run, {.guard = guard_});
}

}  // namespace texelnet::viewer
