#include "extract/score.h"

#include <fmt/core.h>

#include "command.h"
#include "io/image/image_folders.h"

namespace texelnet::cli {
namespace {

struct ScoreArguments {
  std::string mask, truth;
};

Json to_json(const extract::Score& score) {
  return {{"f_measure", score.f_measure},
          {"precision", score.precision},
          {"recall", score.recall},
          {"psnr", score.psnr},
          {"drd", score.drd}};
}

std::string to_text(const extract::Score& score, std::string_view name) {
  return fmt::format(
      "F-measure {:6.2f}  precision {:6.2f}  recall {:6.2f}  PSNR {:5.2f}  DRD {:5.2f}  {}\n",
      score.f_measure, score.precision, score.recall, score.psnr, score.drd, printable(name));
}

void run_score(const ScoreArguments& arguments, Console& console) {
  const std::vector<io::ImagePair> pairs = io::pair_images(arguments.mask, arguments.truth);
  const auto count = double(pairs.size());
  extract::Score mean;
  Json pages = Json::array();
  std::string text;
  for (const io::ImagePair& pair : pairs) {
    const auto [mask, truth] = io::read_pair(pair);
    const extract::Score score = extract::score(mask, truth);
    mean.f_measure += score.f_measure / count;
    mean.precision += score.precision / count;
    mean.recall += score.recall / count;
    mean.psnr += score.psnr / count;
    mean.drd += score.drd / count;
    pages.push_back(to_json(score));
    pages.back()["mask"] = pair.image.string();
    text += to_text(score, pair.image.string());
  }
  if (pairs.size() > 1) text += to_text(mean, fmt::format("mean of {} pages", pairs.size()));
  Json result = to_json(mean);
  result["pages"] = pages;
  console.result(result, text);
}

}  // namespace

void add_score(const Command& parent) {
  const auto [command, arguments] = parent.add(
      "score", "Compare masks with their ground truth, as the DIBCO contests do", run_score);
  command.option("mask", arguments.mask, "The mask to score, or a folder of masks").required();
  command
      .option("truth", arguments.truth,
              "The ground truth, or a folder that holds NAME or NAME_gt for each mask")
      .required();
}

}  // namespace texelnet::cli
