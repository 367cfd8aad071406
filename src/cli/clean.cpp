#include <fmt/core.h>

#include "command.h"
#include "extract/clean_job.h"

namespace texelnet::cli {
namespace {

struct CleanArguments {
  extract::CleanOptions options;
  backends::Request request;
};

void run_clean(const CleanArguments& arguments, Console& console) {
  const extract::CleanReport report = extract::clean_files(
      arguments.options, arguments.request,
      {.progress = console.interruptible_progress("cleaning"),
       .failed = [&](const std::string& message) { console.error(message); },
       .warned = [&](const std::string& message) { console.error("warning: " + message); }},
      console.ranks());
  if (!report.page_results.empty() || report.skipped > 0) {
    console.summary(
        to_json(report),
        fmt::format("{}: {} written, {} done before, {} failed; {} to check; {:.1f} s",
                    arguments.options.files.output, report.written, report.skipped,
                    report.failures.size(), report.pages_to_check.size(), report.seconds));
  }
  if (!report.failures.empty()) throw AlreadyReported();
}

}  // namespace

void add_clean(const Command& parent) {
  const auto [command, arguments] =
      parent.add("clean", "Turn scans and photographs into a small, straight, searchable PDF",
                 run_clean, Command::Runs::on_ranks);
  extract::Options& files = arguments.options.files;
  command
      .option("input", files.inputs,
              "The pages to read: images, TIFFs and PDFs, or folders of them")
      .required();
  command
      .option("-o,--output", files.output,
              "Where to write: one .pdf, or a folder that gets a PDF for each input")
      .required();
  arguments.options.declare(command);
  command.backend_options(arguments.request);
}

}  // namespace texelnet::cli
