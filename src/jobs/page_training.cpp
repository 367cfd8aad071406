#include "jobs/page_training.h"

#include "extract/last_network.h"
#include "extract/page_samples.h"
#include "io/image/image_folders.h"

namespace texelnet::jobs {
namespace {

extract::PageModel first_page_model(const PageTrainingSettings& settings,
                                    const NetworkSettings& network) {
  if (settings.from.empty()) {
    const std::vector<mlp::Tap> taps = mlp::star_taps(int(settings.radius));
    constexpr mlp::Activation sigmoid = mlp::Activation::sigmoid;
    return mlp::ImageModel({}, taps,
                           network.first_network(std::ssize(taps), 1, {30}, sigmoid, sigmoid));
  }
  if (!network.hidden.empty() || !network.activations.empty()) {
    throw UsageError("a model that is fine-tuned keeps its layers");
  }
  return extract::read_page_model(settings.from);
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
  const extract::PageModel start = first_page_model(settings, network);
  mlp::Network layers = with_file_context(settings.from, [&] { return last_network(start); });
  const float threshold = settings.threshold.value_or(start.threshold());
  const auto write = [=](const io::Path& path, const mlp::Network& trained) {
    const extract::PageModel model = with_last_network(start, trained, threshold);
    if (model.graph() != nullptr) return io::write_model(path, *model.graph());
    io::write_model(path, io::MlpModel(*model.windowed()));
  };
  const std::vector<io::ImagePair> pairs =
      io::pair_images(pages, settings.masks.empty() ? pages : settings.masks);
  const extract::Sampling sampling{settings.samples, network.validation, network.options.seed};
  const auto read = [&](Index i) {
    extract::LabelledScan page = io::read_pair(pairs[i]);
    if (start.colours() == io::Colours::kept)
      page.scan = io::read_page(pairs[i].image, io::Colours::kept);
    return page;
  };
  return {extract::sample_pages(read, std::ssize(pairs), start, sampling,
                                reporter.progress("reading pages")),
          std::move(layers), write};
}

}  // namespace texelnet::jobs
