#include <fmt/core.h>

#include "command.h"
#include "extract/batch.h"
#include "extract/inference_pool.h"
#include "interrupt.h"
#include "io/model/model_file.h"

namespace texelnet::cli {
namespace {

struct ExtractArguments {
  extract::Options options;
  std::string model;
  backends::Request request;
};

/// No rank may write before all have seen which outputs are done.
void require_same_plan(const extract::Plan& plan, const Ranks& ranks) {
  std::string names;
  for (const extract::Task& task : plan.tasks) names += task.name() + task.output.string();
  ranks.require_same(names);
}

/// Adds what was used to `result`, and says it in words.
std::string report(const extract::InferencePool::Description& used, const Ranks& ranks,
                   Json& result) {
  result.update({{"backend", used.backend},
                 {"precision", name(used.precision)},
                 {"device", used.device.name},
                 {"method", used.method},
                 {"network_seconds", used.busy_seconds}});
  return fmt::format("{:.1f} ms on {}{}{} ({}; {}), ", 1e3 * used.busy_seconds, ranks_of(ranks),
                     used.backend, used.precision == mlp::Precision::fp16 ? " fp16" : "",
                     used.device.name, used.method);
}

void run_extract(const ExtractArguments& arguments, Console& console) {
  const Stopwatch total;
  const char* usual_model = arguments.request.passes.paper_arrangement ? "paper" : "ink";
  const std::string name = arguments.model.empty() ? usual_model : arguments.model;
  extract::Options options = arguments.options;
  if (!io::is_bundled_model(name)) options.also_read.push_back(name);
  const extract::Plan plan = extract::make_plan(options);
  const Ranks& ranks = console.ranks();
  require_same_plan(plan, ranks);
  const mlp::ImageModel model = io::read_image_model(name);
  if (options.keep_pictures && model.preprocessing().pictures < 0) {
    throw FileError(name, "this model does not find pictures; ink does");
  }

  Json result{{"ranks", ranks.count()},
              {"pages", 0},
              {"skipped", plan.skipped},
              {"failures", Json::array()}};
  const auto failed = [&](const std::string& message) {
    console.error(message);
    result["failures"].push_back(message);
  };
  if (ranks.rank() == 0) std::ranges::for_each(plan.failures, failed);
  std::string words;
  if (!plan.tasks.empty()) {
    Index pixels = 0;
    for (const extract::Task& task : plan.tasks) pixels += std::min(task.pixels(), io::max_pixels);
    const Interrupt interrupt;
    backends::Request request =
        extract::with_default_precision(arguments.request, model, !options.probability.empty());
    request.gpu = ranks.local_rank();
    // Each rank chooses a back end as one alone would, so that the masks are the same.
    extract::InferencePool pool(model, request, std::ssize(plan.tasks), pixels);
    result["pages"] = extract::run_tasks(
        plan.tasks, options,
        {std::bind_front(&extract::InferencePool::extract, &pool), [&] { pool.wait(); },
         Interrupt::watching(console.progress("extracting")), failed},
        ranks);
    words = report(pool.description(), ranks, result);
  }

  const Index pages = result["pages"];
  const std::size_t failures = result["failures"].size();
  result["seconds"] = total.seconds();
  if (pages != 1 || plan.skipped > 0 || failures > 0) {
    words = fmt::format("{} written, {} done before, {} failed; {}", pages, plan.skipped, failures,
                        words);
  }
  if (pages + plan.skipped > 0) {
    console.summary(result, fmt::format("{}: {}{:.0f} ms in all", options.output, words,
                                        1e3 * total.seconds()));
  }
  if (failures > 0) throw AlreadyReported();
}

}  // namespace

void add_extract(const Command& parent) {
  const auto [command, arguments] = parent.add("extract", "Lift the text out of scanned pages",
                                               run_extract, Command::Runs::on_ranks);
  extract::Options& options = arguments.options;
  command.option("input", options.inputs, "Images, TIFFs and PDFs, or folders of them").required();
  command
      .option("-o,--output", options.output,
              "A .png, .pbm, .pgm or .bmp for one page; a .tif or .pdf for any number; or a folder")
      .required();
  command.option("--format", options.format, "Of the files in a folder (png)")
      .one_of({"png", "tif", "pdf"});
  command.option("-m,--model", arguments.model, "ink (the default), paper, or a file");
  command.flag("--grey", options.grey, "Keep the soft edges of letters, which OCR prefers");
  command.flag("--keep-pictures", options.keep_pictures, "Paste the pictures back in");
  command.option("--regions", options.regions,
                 "Also write the boxes of text: .json, or .xml for PAGE");
  command.option("--overlay", options.overlay, "Also write a picture to check by eye");
  command.option("--probability", options.probability,
                 "Also write the network's output: an image, or .npy for exact values");
  command.option("--dpi", options.dpi, "At which to read a PDF (that of its scans)")
      .between(10, 10'000);
  command.flag("--resume", options.resume, "Skip the outputs that are done");
  command.backend_options(arguments.request);
}

}  // namespace texelnet::cli
