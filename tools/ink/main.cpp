// Trains the model `ink`. tools/train-ink gathers the material, and calls this.

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "../corpus.h"
#include "backends/backends.h"
#include "io/image/image_folders.h"
#include "io/model/model_file.h"
#include "training.h"

namespace texelnet::ink {
namespace {

using pages::LabelledPage;

std::vector<LabelledPage> read_scans(const io::Path& folder, const std::string& held_out) {
  std::vector<LabelledPage> scans;
  for (const io::ImagePair& pair : io::pair_images(folder, folder)) {
    if (!held_out.empty() && pair.image.filename().string().starts_with(held_out)) continue;
    auto [grey, strokes] = io::read_pair(pair);
    GreyImage zones(grey.rows(), grey.columns());
    scans.push_back({std::move(grey), std::move(strokes), std::move(zones)});
  }
  return scans;
}

/// A third get no more wear.
LabelledPage vary(const LabelledPage& scan, GreyView other_strokes, Random& random) {
  LabelledPage page = pages::cropped(scan, {896, 640}, random);
  if (random.chance(0.67F)) pages::wear(page, other_strokes, random);
  if (random.chance(0.03F)) pages::invert(page);
  return page;
}

/// Two tones lose pale text, and that on mid-tone panels. Such a page would teach nonsense.
bool keeps_text(const LabelledPage& page) {
  Index strokes = 0;
  Index lost = 0;
  for (Index i = 0; i < page.grey.size(); ++i) {
    const bool is_stroke = page.strokes.values()[i] == 0;
    const std::uint8_t zones = page.zones.values()[i];
    const bool is_ink = (page.grey.values()[i] == 0) == ((zones & pages::Zone::reversed) == 0);
    strokes += Index(is_stroke);
    lost += Index((zones & pages::Zone::paragraph) != 0 && is_stroke != is_ink);
  }
  return lost < strokes / 4;
}

LabelledPage invent(pages::Corpus& corpus, GreyView other_strokes, Random& random) {
  const glm::ivec2 size = random.chance(0.3F) ? glm::ivec2(1536, 1152) : glm::ivec2(768, 832);
  LabelledPage page =
      LabelledPage::of(pages::generate_page(corpus, size, random.bits(), pages::Style::any()));
  if (random.chance(0.04F)) {  // On its side.
    for (GreyImage* image : {&page.grey, &page.strokes, &page.zones})
      *image = transposed(image->view());
  }
  if (LabelledPage screened = page; random.chance(0.2F)) {
    pages::screen(screened, random);
    if (keeps_text(screened)) return screened;
  } else if (random.chance(0.4F)) {
    pages::wear(page, random.chance(0.5F) ? GreyImage(page.strokes) : other_strokes, random);
  }
  return page;
}

int run(int argc, char** argv) {
  CorpusFiles files;
  std::string scans_folder;
  std::string held_out;
  std::string output;
  backends::Request request;
  Index variants = 34;
  Index generated = 1900;
  float effort = 1;
  float threshold = 0.5F;
  std::uint64_t seed = 0;
  CLI::App app("Train the model ink");
  files.declare(app);
  app.add_option("--scans", scans_folder, "Real pages, each with its NAME_gt")->required();
  app.add_option("--hold-out", held_out, "Leave out the scans whose names start with this");
  app.add_option("-o,--output", output)->required();
  app.add_option("--variants", variants, "Of each scan");
  app.add_option("--generated", generated, "Pages");
  app.add_option("--effort", effort, "A factor on the epochs");
  app.add_option("--threshold", threshold);
  app.add_option("--backend", request.name);
  app.add_option("--seed", seed);
  CLI11_PARSE(app, argc, argv);

  const std::vector<LabelledPage> scans = read_scans(scans_folder, held_out);
  std::vector<LabelledPage> pages(generated + variants * scans.size());
#pragma omp parallel
  {
    pages::Corpus corpus = files.read();  // A font serves one thread.
#pragma omp for schedule(dynamic)
    for (Index i = 0; i < std::ssize(pages); ++i) {
      Random random(seed, i);
      const GreyView other = scans[random.below(std::ssize(scans))].strokes;
      pages[i] = i < generated ? invent(corpus, other, random)
                               : vary(scans[i % scans.size()], other, random);
    }
  }

  Recipe recipe(seed);
  const auto backend = backends::open(request, backends::Job::endless());
  for (int number = 0; number < std::ssize(recipe.truths); ++number) {
    train_network(*backend, recipe, number, pages, effort, seed);
  }
  io::write_model(output, io::MlpModel({recipe.preprocessing, recipe.last.taps, recipe.last.network,
                                        threshold}));
  return 0;
}

}  // namespace
}  // namespace texelnet::ink

int main(int argc, char** argv) {
  try {
    return texelnet::ink::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "train-ink: %s\n", error.what());
    return 1;
  }
}
