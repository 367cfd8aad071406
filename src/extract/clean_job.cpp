#include "extract/clean_job.h"

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>

#include "clean/layers.h"
#include "core/strings.h"
#include "extract/book_output.h"
#include "extract/clean_report.h"
#include "extract/pipeline.h"
#include "io/pdf/source.h"

namespace texelnet::extract {
namespace {

using Replaces = io::PackedPage::Replaces;

/// What a worker makes of a page.
struct CleanPayload {
  PageChanges changes;
  std::string text;
  io::PackedPage page;

  /// The changes as they lie in memory, the text, a zero byte, and the page.
  std::string encode() const {
    std::string plain = text;
    std::erase(plain, '\0');
    return std::string(reinterpret_cast<const char*>(&changes), sizeof changes) + plain + '\0' +
           io::pdf::serialise(page);
  }

  static CleanPayload decode(const std::string& bytes) {
    CleanPayload payload{.text = &bytes[sizeof(PageChanges)]};
    std::memcpy(&payload.changes, bytes.data(), sizeof(PageChanges));
    payload.page = io::pdf::deserialise(
        std::string_view(bytes).substr(sizeof(PageChanges) + payload.text.size() + 1));
    return payload;
  }
};

/// An image is like a PDF page that has nothing but its scan.
io::pdf::PageFacts facts_for(const Task& task) {
  const io::pdf::Source* source = task.document->pdf();
  return source != nullptr ? source->pages()[task.page]
                           : io::pdf::PageFacts{.is_scan = true, .is_bare = true};
}

class CleanJob final : public BatchJob {
 public:
  CleanJob(const CleanOptions& options, PageOptions steps, RunNetwork network, Note note,
           std::vector<CleanedPage>& results, const io::PendingFile* text_file)
      : options_(options),
        steps_(steps),
        network_(std::move(network)),
        books_(std::move(note), options.pdfa),
        results_(results),
        text_file_(text_file) {}

  PageOutcome process(const Task& task) const override {
    const io::pdf::PageFacts facts = facts_for(task);
    if (!facts.damage.empty()) throw Error(facts.damage);
    PageOutcome outcome;
    CleanPayload payload{{PageChanges::Result::kept}, {}, {.replaces = Replaces::nothing}};
    const bool needs_text = options_.ocr && facts.scan_bytes > 0 && !facts.is_searchable;
    if (facts.is_scan || needs_text) {
      PageResult page = process_page(task.document->read_scan(task.page, io::Colours::kept),
                                     network_, steps_for(facts));
      outcome.warnings = std::move(page.warnings);
      payload = pack(std::move(page), facts);
    }
    if (payload.changes.result == PageChanges::Result::kept)
      payload.changes.bytes = facts.scan_bytes;
    if (payload.changes.result == PageChanges::Result::dropped)
      outcome.warnings = {{"it is blank, and was dropped"}};
    if (facts.is_searchable && !options_.text.empty())
      payload.text = task.document->read_text(task.page);
    outcome.payload = payload.encode();
    return outcome;
  }

  void collect(const Task& task, const PageOutcome& outcome) override {
    for (const std::string& side_file : {options_.text, options_.report})
      io::require_distinct(task.input, side_file);
    if (!outcome.failure.empty()) return;
    const CleanPayload payload = CleanPayload::decode(outcome.payload);
    results_.push_back({payload.changes, task.input, task.output, task.page, books_.pages()});
    if (payload.changes.result == PageChanges::Result::dropped) return;
    books_.add(task, payload.page);
    if (text_file_ != nullptr) text_file_->append(payload.text + '\f');
  }

  void finish_output(const Task& /*last*/) override { books_.finish(); }

 private:
  PageOptions steps_for(const io::pdf::PageFacts& facts) const {
    PageOptions steps = steps_;
    if (!facts.is_bare || !facts.is_scan) steps.geometry = {};
    if (!facts.is_scan) steps.layers.reset();
    if (facts.is_searchable) steps.ocr = nullptr;
    return steps;
  }

  CleanPayload pack(PageResult page, const io::pdf::PageFacts& facts) const {
    const clean::Geometry& geometry = page.geometry;
    if (options_.drop_blank && facts.is_bare && page.pictures.empty() &&
        clean::is_blank(page.scan, page.mask))
      return {{PageChanges::Result::dropped}};
    io::PackedPage packed = io::empty_page(page.scan);
    packed.layers = std::move(page.layers);
    packed.words = std::move(page.text.words);
    packed.replaces = Replaces::scan;
    PageChanges changes{
        PageChanges::Result::cleaned, geometry.turned, geometry.skew, geometry.corners,
        std::ssize(packed.words),     packed.bytes()};
    const bool looks_the_same =
        (options_.mode == CleanMode::layers || page.is_one_bit) && !geometry.corners;
    if (!facts.is_scan ||
        (looks_the_same && facts.scan_bytes > 0 && packed.bytes() >= facts.scan_bytes)) {
      changes.result = PageChanges::Result::kept;
      packed.layers.clear();
      packed.replaces = Replaces::nothing;
      if (geometry.changes_page()) packed.place = placement(geometry);
    }
    return {changes, std::move(page.text.plain), std::move(packed)};
  }

  const CleanOptions& options_;
  PageOptions steps_;
  RunNetwork network_;
  BookOutput books_;
  std::vector<CleanedPage>& results_;
  const io::PendingFile* text_file_;  ///< may be null
};

/// Refuses what cannot be done, before any work.
Options checked_files(const CleanOptions& options) {
  Options files = options.files;
  const io::Path output = files.output;
  if (!output.has_extension() || is_directory(output)) {
    files.output = output / "";
    files.format = "pdf";
  } else if (io::extension(output) != ".pdf") {
    throw UsageError(files.output + ": the output must be a .pdf or a folder");
  }
  if (!options.text.empty() && !options.ocr)
    throw UsageError("--text needs OCR, which --no-ocr turns off");
  if (!options.text.empty() && files.resume)
    throw UsageError("--text would lack the pages that --resume skips; pdftotext reads them all");
  if (!options.report.empty() && io::extension(options.report) != ".html")
    throw UsageError(options.report + ": the report's name must end in .html");
  if (!options.text.empty() && io::Path(options.text) == options.report)
    throw UsageError(options.text + " is named for two outputs");
  for (const std::string& side_file : {options.text, options.report}) {
    if (side_file.empty()) continue;
    io::require_writable(side_file);
    files.also_read.push_back(side_file);
  }
  files.further_settings =
      fmt::format("clean {} {} {}{}{}{}{}{}", int(options.mode), options.language, options.ocr,
                  options.turn, options.deskew, options.crop, options.drop_blank, options.pdfa);
  return files;
}

}  // namespace

void CleanOptions::declare(SettingList& list) {
  list.choice("--mode", mode, {"layers", "whiten", "grey", "mask"},
              "How pages look: like the paper (layers), with white paper (whiten), or as soft "
              "(grey) or one-bit (mask) text on white");
  list.option("--language", language, "Tesseract's languages for the text, such as eng+deu");
  list.flag("--no-ocr", ocr, "Add no searchable text");
  list.flag("--no-turn", turn, "Do not turn pages upright");
  list.flag("--no-deskew", deskew, "Do not level the lines of text");
  list.flag("--no-crop", crop,
            "Do not crop a photograph to its sheet, nor correct its perspective");
  list.flag("--drop-blank", drop_blank, "Leave out blank pages, and name them");
  list.flag("--pdfa", pdfa, "Write PDF/A-2b, for archives");
  list.option("--text", text, "Also write the text to this file, with a form feed after each page");
  list.option("--report", report, "Also write an .html file that shows each page before and after");
  list.option("-m,--model", files.model,
              "The model that finds the ink: ink (the default), or a model's file");
  list.option("--dpi", files.dpi,
              "The resolution at which to read a PDF (by default, that of its scans)")
      .between(10, 10'000);
  list.flag("--resume", files.resume, "Skip the outputs that are already done");
}

CleanReport clean_files(const CleanOptions& options, const backends::Request& request,
                        const BatchHooks& hooks, const Ranks& ranks) {
  const Options files = checked_files(options);
  std::optional<ocr::Tesseract> reader;
  std::optional<clean::OrientationFinder> orientation;
  if (options.ocr || options.turn) reader.emplace(options.language);
  if (options.turn) orientation.emplace(*reader);
  const PageOptions steps{
      .regions = options.mode == CleanMode::mask,
      .geometry = {options.crop, options.deskew, orientation ? &*orientation : nullptr},
      .ocr = options.ocr ? &*reader : nullptr,
      .layers = options.mode};
  std::optional<io::PendingFile> text_file;
  if (!options.text.empty() && ranks.rank() == 0) text_file.emplace(options.text);

  std::vector<CleanedPage> results;
  const auto make_job = [&](const PageModel& /*model*/, const RunNetwork& network, Note note) {
    return std::make_unique<CleanJob>(options, steps, network, std::move(note), results,
                                      text_file ? &*text_file : nullptr);
  };
  CleanReport report{run_job(files, request, make_job, hooks, ranks)};
  report.page_results = std::move(results);
  const Index blank =
      std::ranges::count(report.page_results, PageChanges::Result::dropped, &CleanedPage::result);
  report.written -= blank;
  report.account.withdraw("blank", blank);
  if (report.page_results.empty()) return report;
  if (text_file) text_file->commit();
  if (!options.report.empty()) write_html_report(options.report, report);
  return report;
}

std::string_view name(PageChanges::Result result) {
  return std::array{"cleaned", "kept", "dropped"}.at(std::size_t(result));
}

nlohmann::ordered_json to_json(const CleanReport& report) {
  nlohmann::ordered_json pages = nlohmann::ordered_json::array();
  for (const CleanedPage& page : report.page_results) {
    nlohmann::ordered_json corners;
    for (const auto& [x, y] :
         page.corners ? std::span(*page.corners) : std::span<const clean::Point>())
      corners.push_back({std::lround(x), std::lround(y)});
    pages.push_back({{"input", valid_utf8(page.input.string())},
                     {"page", page.page + 1},
                     {"output", valid_utf8(page.output.string())},
                     {"result", name(page.result)},
                     {"turned", page.turned},
                     {"skew", page.skew},
                     {"corners", corners},
                     {"words", page.words},
                     {"bytes", page.bytes}});
  }
  nlohmann::ordered_json result = to_json(static_cast<const JobReport&>(report));
  result["page_results"] = std::move(pages);
  return result;
}

}  // namespace texelnet::extract
