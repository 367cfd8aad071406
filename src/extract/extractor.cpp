#include "extract/extractor.h"

#include "mlp/tiling.h"

namespace texelnet::extract {

Extractor::Extractor(mlp::Backend& backend, const mlp::ImageModel& model)
    : engine_(backend.load(model)), model_(model) {}

Extraction Extractor::extract(GreyView page, bool keep_probability, const Progress& progress) {
  Extraction result{{page.rows(), page.columns()}};
  if (keep_probability) result.probability = {page.rows(), page.columns()};
  if (const mlp::Preprocessing& made = model_.preprocessing(); made.pictures >= 0) {
    const int side = result.picture_cell = 1 << made.picture_level();
    result.pictures = {divide_up(page.rows(), side), divide_up(page.columns(), side)};
  }
  mlp::run_page(*engine_, model_, page, {result.mask, result.probability, result.pictures},
                progress);
  return result;
}

GreyImage shade(const Matrix<float>& probability) {
  GreyImage image(probability.rows(), probability.columns());
  std::ranges::transform(probability.values(), image.values().begin(), [](float value) {
    return std::uint8_t(255.5F - 255 * std::clamp(value, 0.0F, 1.0F));
  });
  return image;
}

}  // namespace texelnet::extract
