#include "text/extract.h"

#include "mlp/tiling.h"

namespace texelnet::text {

Extractor::Extractor(mlp::Backend& backend, const mlp::ImageModel& model)
    : engine_(backend.load(model)), reach_(model.reach()) {}

Extraction Extractor::extract(GreyView page, bool keep_probability, const Progress& progress) {
  Extraction result{{page.rows(), page.columns()}};
  if (keep_probability) result.probability = {page.rows(), page.columns()};
  mlp::run_page(*engine_, reach_, page, {result.mask, result.probability}, progress);
  return result;
}

GreyImage shade(const Matrix<float>& probability) {
  GreyImage image(probability.rows(), probability.columns());
  std::ranges::transform(probability.values(), image.values().begin(), [](float value) {
    return std::uint8_t(255.5F - 255 * std::clamp(value, 0.0F, 1.0F));
  });
  return image;
}

}  // namespace texelnet::text
