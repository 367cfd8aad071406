#include "jobs/page_training.h"

#include "extract/page_samples.h"
#include "io/image/image_folders.h"

namespace texelnet::jobs {
namespace {

mlp::ImageModel first_image_model(const PageTrainingSettings& settings,
                                  const NetworkSettings& network) {
  if (settings.from.empty()) {
    const std::vector<mlp::Tap> taps = mlp::star_taps(int(settings.radius));
    constexpr mlp::Activation sigmoid = mlp::Activation::sigmoid;
    return {{}, taps, network.first_network(std::ssize(taps), 1, {30}, sigmoid, sigmoid)};
  }
  if (!network.hidden.empty() || !network.activations.empty()) {
    throw UsageError("a model that is fine-tuned keeps its layers");
  }
  return io::read_image_model(settings.from);
}

}  // namespace

void PageTrainingSettings::declare(SettingList& list) {
  list.option("--masks", masks, "For pages: their masks (NAME_gt beside each page)");
  list.option("--from", from, "For pages: fine-tune the last layers of this model, such as ink");
  list.option("--radius", radius, "For pages: the taps along each of the eight directions")
      .between(0, mlp::Preprocessing::max_offset);
  list.option("--threshold", threshold, "For pages: text is where the output exceeds this (0.5)")
      .between(0, 1);
  list.option("--samples", samples, "For pages: the number of pixels to learn from")
      .between(1, 1e8);
}

TrainingProblem page_problem(const std::string& pages, const PageTrainingSettings& settings,
                             const NetworkSettings& network, Reporter& reporter) {
  const mlp::ImageModel start = first_image_model(settings, network);
  const float threshold = settings.threshold.value_or(start.threshold());
  const auto write = [=](const io::Path& path, const mlp::Network& trained) {
    const mlp::ImageModel model(start.preprocessing(), start.taps(), trained, threshold);
    io::write_model(path, io::MlpModel(model));
  };
  const std::vector<io::ImagePair> pairs =
      io::pair_images(pages, settings.masks.empty() ? pages : settings.masks);
  const extract::Sampling sampling{settings.samples, network.validation, network.options.seed};
  return {extract::sample_pages([&](Index i) { return io::read_pair(pairs[i]); }, std::ssize(pairs),
                                start, sampling, reporter.progress("reading pages")),
          start.network(), write};
}

}  // namespace texelnet::jobs
