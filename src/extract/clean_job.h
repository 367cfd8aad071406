#pragma once

#include "core/settings.h"
#include "extract/clean_steps.h"
#include "extract/job.h"

/// The job of `texelnet clean`: from scans and photographs to small, straight, searchable PDFs.
namespace texelnet::extract {

/// docs/clean.md explains these.
struct CleanOptions {
  Options files;  ///< of these, the inputs, output, model, dpi and resume
  CleanMode mode = CleanMode::layers;
  std::string language = "eng";
  std::string text, report;  ///< further files to write
  bool ocr = true, turn = true, deskew = true, crop = true;
  bool drop_blank = false, pdfa = false;

  /// All but the inputs and the output.
  void declare(SettingList& list);
};

/// What was done to a page.
struct PageChanges {
  enum class Result { cleaned, kept, dropped };

  Result result = Result::cleaned;
  int turned = 0;
  double skew = 0;
  std::optional<clean::Quad> corners;
  Index words = 0;  ///< that OCR has added
  Index bytes = 0;  ///< of its images in the output
};

struct CleanedPage : PageChanges {
  io::Path input, output;
  Index page = 0, output_page = 0;  ///< from 0
};

struct CleanReport : JobReport {
  std::vector<CleanedPage> page_results;
};

CleanReport clean_files(const CleanOptions& options, const backends::Request& request,
                        const BatchHooks& hooks = {}, const Ranks& ranks = Ranks::alone());

std::string_view name(PageChanges::Result result);

/// The object that `--json` prints.
nlohmann::ordered_json to_json(const CleanReport& report);

}  // namespace texelnet::extract
