#include <fmt/core.h>

#include "command.h"
#include "extract/extract_job.h"
#include "interrupt.h"

namespace texelnet::cli {
namespace {

struct ExtractArguments {
  extract::Options options;
  backends::Request request;
  bool no_guard = false;
};

std::string summarise_extraction(const extract::JobReport& report, const Ranks& ranks) {
  std::string words;
  if (report.written != 1 || report.skipped > 0 || !report.failures.empty()) {
    words = fmt::format("{} written, {} done before, {} failed; ", report.written, report.skipped,
                        report.failures.size());
  }
  if (!report.pages_to_check.empty())
    words += fmt::format("{} to check; ", report.pages_to_check.size());
  if (const auto& used = report.network) {
    words += fmt::format(
        "{:.1f} ms on {}{}{} ({}; {}), ", 1e3 * used->busy_seconds, ranks_of(ranks), used->backend,
        used->precision == mlp::Precision::fp16 ? " fp16" : "", used->device.name, used->method);
  }
  return fmt::format("{}{:.0f} ms in all", words, 1e3 * report.seconds);
}

void run_extract(const ExtractArguments& arguments, Console& console) {
  extract::Options options = arguments.options;
  options.guard = !arguments.no_guard;
  const Interrupt interrupt;
  const extract::JobReport report = extract::extract_files(
      options, arguments.request,
      {.progress = Interrupt::watching(console.progress("extracting")),
       .failed = [&](const std::string& message) { console.error(message); },
       .warned = [&](const std::string& message) { console.error("warning: " + message); }},
      console.ranks());
  if (report.written + report.skipped > 0) {
    console.summary(to_json(report),
                    options.output + ": " + summarise_extraction(report, console.ranks()));
  }
  if (!report.failures.empty()) throw AlreadyReported();
}

}  // namespace

void add_extract(const Command& parent) {
  const auto [command, arguments] =
      parent.add("extract", "Lift the text out of scanned pages (binarisation)", run_extract,
                 Command::Runs::on_ranks);
  extract::Options& options = arguments.options;
  command
      .option("input", options.inputs,
              "The scans to read: images, TIFFs and PDFs, or folders of them")
      .required();
  command
      .option("-o,--output", options.output,
              "Where to write: a .png, .pbm, .pgm or .bmp for one page, a .tif or .pdf for any "
              "number of pages, or a folder")
      .required();
  command
      .option("--format", options.format,
              "The format of the files that are written to a folder (png by default)")
      .one_of({"png", "tif", "pdf"});
  command.option("-m,--model", options.model,
                 "The model to use: ink (the default), paper, or a model's file");
  command.flag("--grey", options.grey, "Keep the soft edges of letters, which OCR prefers");
  command.flag("--keep-pictures", options.keep_pictures, "Paste the page's pictures back in");
  command.flag("--no-guard", arguments.no_guard,
               "Let the network drop strokes that are as deep as the page's own ink");
  command.option("--regions", options.regions,
                 "Also write the text's regions and lines in reading order, as .json or PAGE .xml");
  command.option("--overlay", options.overlay,
                 "Also write a picture of the mask, regions and warnings over the scan");
  command.option("--probability", options.probability,
                 "Also write the network's output, as an image or, for exact values, as .npy");
  command
      .option("--dpi", options.dpi,
              "The resolution at which to read a PDF (by default, that of its scans)")
      .between(10, 10'000);
  command.flag("--resume", options.resume, "Skip the outputs that are already done");
  command.backend_options(arguments.request);
}

}  // namespace texelnet::cli
