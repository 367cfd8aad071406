#include "texelnet/texture_extractor.h"

#include "core/error.h"
#include "extract/page_model.h"
#include "gl/context.h"
#include "gl/saved_state.h"
#include "mlp/picture_graph.h"
#include "mlp_gl/compute_page.h"
#include "mlp_gl/graph_textures.h"

namespace texelnet {
namespace {

mlp::ImageModel upside_down(const mlp::ImageModel& model) {
  std::vector<mlp::Tap> taps = model.taps();
  for (mlp::Tap& tap : taps) tap.y = -tap.y;
  return {model.preprocessing(), taps, model.network(), model.threshold()};
}

/// A model that fits one compute shader.
class WindowExtractor {
 public:
  explicit WindowExtractor(const mlp::ImageModel& model)
      : shader_(model),
        pixels_per_dispatch_(gl::Limits().work_per_draw / model.network().weight_count()) {}

  const gl::Texture& run(GLuint page) {
    const glm::ivec2 size(mlp_gl::checked_size(page, GL_TEXTURE_2D));
    if (page == mask_.id()) throw Error("the page is this extractor's own result");
    if (size != mask_.size()) mask_ = gl::Texture(GL_R8, size);

    const gl::SavedComputeState saved;
    glBindSampler(0, sampler_.id());
    const mlp_gl::ComputePage::Textures textures{page, mask_.id(), 0, mlp_gl::has_colour(page)};
    const Index lines = round_up(divide_up(pixels_per_dispatch_, size.x), 32);
    for (Index top = 0; top < size.y; top += lines) {
      shader_.run(textures, {0, top, size.x, std::min(lines, size.y - top)});
    }
    glMemoryBarrier(GL_ALL_BARRIER_BITS);  // The caller may use the result in any way.
    gl::check_errors();
    return mask_;
  }

 private:
  mlp_gl::ComputePage shader_;
  Index pixels_per_dispatch_;
  gl::NearestSampler sampler_;  ///< so that the caller's filters and mipmaps do not matter
  gl::Texture mask_;
};

}  // namespace

struct __attribute__((visibility("hidden"))) TextureExtractor::State {
  std::function<GLuint(GLuint)> extract;
};

TextureExtractor::TextureExtractor(Loader loader, const std::string& model, FirstRow first_row)
    : state_(std::make_unique<State>()) {
  gl::load_functions(loader);
  const auto use = [&](const auto& extractor) {
    state_->extract = [extractor](GLuint page) { return extractor->run(page).id(); };
  };
  const extract::PageModel read = extract::read_page_model(model);
  const mlp::ImageModel* windowed = read.windowed();
  const bool flipped = first_row == FirstRow::bottom;
  if (windowed != nullptr && mlp_gl::ComputePage::suits(*windowed)) {
    use(std::make_shared<WindowExtractor>(flipped ? upside_down(*windowed) : *windowed));
    return;
  }
  const graph::Graph mask = with_file_context(model, [&] {
    return mlp::picture_graph(windowed != nullptr ? mlp::as_graph_model(*windowed) : *read.graph());
  });
  use(std::make_shared<mlp_gl::TextureGraph>(mask, GL_R8, flipped, gl::query_limits()));
}

TextureExtractor::~TextureExtractor() = default;
TextureExtractor::TextureExtractor(TextureExtractor&&) noexcept = default;
TextureExtractor& TextureExtractor::operator=(TextureExtractor&&) noexcept = default;

unsigned TextureExtractor::extract(unsigned page) { return state_->extract(page); }

}  // namespace texelnet
