#include "texelnet/page_extractor.h"

#include "extract/inference_pool.h"
#include "io/image/image.h"
#include "io/model/model_file.h"

namespace texelnet {
namespace {

GreyView view_of(const Page& page) {
  if (page.width < 1 || page.height < 1 ||
      std::ssize(page.pixels) != Index{page.width} * page.height) {
    throw Error("a page needs width * height pixels, and at least one");
  }
  io::require_within_limit(page.width, page.height);
  return {page.pixels.data(), page.height, page.width, page.width};
}

Page page_of(const GreyImage& image, io::Resolution resolution) {
  return {int(image.columns()),
          int(image.rows()),
          {image.values().begin(), image.values().end()},
          resolution.x,
          resolution.y};
}

}  // namespace

Page read_page(const std::filesystem::path& path) {
  const io::Page page = io::read_page(path);
  return page_of(page.grey, page.resolution);
}

void write_mask(const std::filesystem::path& path, const Page& mask) {
  io::write_mask(path, view_of(mask), {mask.x_dpi, mask.y_dpi});
}

struct __attribute__((visibility("hidden"))) PageExtractor::State {
  State(const mlp::ImageModel& model, const std::string& name)
      : pool(model, extract::with_default_precision({name}, model, false)) {}

  extract::InferencePool pool;
  std::string backend = pool.description().backend;
};

PageExtractor::PageExtractor(const std::string& model, const std::string& backend)
    : state_(std::make_unique<State>(io::read_image_model(model), backend)) {}

PageExtractor::~PageExtractor() = default;
PageExtractor::PageExtractor(PageExtractor&&) noexcept = default;
PageExtractor& PageExtractor::operator=(PageExtractor&&) noexcept = default;

Page PageExtractor::extract(const Page& page) const {
  return page_of(state_->pool.extract(view_of(page), false).mask, {page.x_dpi, page.y_dpi});
}

std::string PageExtractor::backend() const { return state_->backend; }

}  // namespace texelnet
