#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

// Failures throw std::runtime_error, with one line that is written for the user.
namespace texelnet {

/// Eight-bit grey, row by row from the top; 0 is black.
struct Page {
  int width = 0, height = 0;
  std::vector<std::uint8_t> pixels;
  int x_dpi = 0, y_dpi = 0;  ///< 0 if unknown
};

/// Red, green and blue for each pixel, row by row from the top.
struct ColourPage {
  int width = 0, height = 0;
  std::vector<std::uint8_t> pixels;
  int x_dpi = 0, y_dpi = 0;  ///< 0 if unknown
};

/// A file of one page, in any format that `texelnet extract` reads.
__attribute__((visibility("default"))) Page read_page(const std::filesystem::path& path);

/// The same in colour, which `ink` uses: with it, results are those of the program.
__attribute__((visibility("default"))) ColourPage read_colour_page(
    const std::filesystem::path& path);

/// One bit a pixel, as .png, .tif, .pbm or .bmp. The file is either whole or as it was.
__attribute__((visibility("default"))) void write_mask(const std::filesystem::path& path,
                                                       const Page& mask);

/// In pixels, from the page's top left corner.
struct PageBox {
  int x = 0, y = 0, width = 0, height = 0;
};

/// A paragraph, a heading or a caption.
struct PageRegion {
  PageBox box;
  std::vector<PageBox> lines;               ///< from top to bottom
  std::vector<std::array<int, 2>> polygon;  ///< clockwise around the lines, as x and y
};

/// A reason for a person to look at a page, such as text that may have been lost.
struct PageWarning {
  std::string message;
  std::vector<PageBox> places;  ///< empty if it concerns the whole page
};

/// All that is found in one page.
struct ProcessedPage {
  Page mask;                        ///< black text on white
  Page grey;                        ///< the same with the scan's soft edges, which OCR prefers
  std::vector<float> probability;   ///< the network's output for each pixel, if it was asked for
  std::vector<PageRegion> regions;  ///< in reading order
  std::vector<PageBox> pictures;
  std::vector<PageWarning> warnings;
};

struct ProcessOptions {
  bool guard = true;  ///< keep strokes as deep as the page's own ink, whatever the network says
  bool probability = false;
};

/// The options of `texelnet extract` that have these names. Empty paths are not written.
struct BookOptions {
  std::string format;
  std::filesystem::path regions, overlay, probability;
  bool grey = false, keep_pictures = false, guard = true, resume = false;
  int dpi = 0;
  /// Called on the caller's thread as pages are done. Throwing from it stops the job.
  std::function<void(int done, int total)> progress;
};

struct BookReport {
  struct PageToCheck {
    std::filesystem::path input;
    int page = 1;  ///< in the input, from 1
    std::vector<PageWarning> warnings;
  };

  int pages = 0;                      ///< that were written
  int skipped = 0;                    ///< that `resume` found done
  std::vector<std::string> failures;  ///< one line for each bad file or page
  std::vector<PageToCheck> pages_to_check;
};

/// The options of `texelnet clean` that have these names. Empty paths are not written.
struct CleanOptions {
  enum class Mode { layers, whiten, grey, mask };

  Mode mode = Mode::layers;
  std::string language = "eng";
  std::filesystem::path text, report;
  bool ocr = true, turn = true, deskew = true, crop = true;
  bool drop_blank = false, pdfa = false, resume = false;
  int dpi = 0;
  /// Called on the caller's thread as pages are done. Throwing from it stops the job.
  std::function<void(int done, int total)> progress;
};

struct CleanReport : BookReport {
  struct PageChanges {
    std::filesystem::path input;
    int page = 1;                                ///< in the input, from 1
    std::string result;                          ///< "cleaned", "kept" or "dropped"
    int turned = 0;                              ///< degrees clockwise
    double skew = 0;                             ///< further degrees clockwise
    std::vector<std::array<double, 2>> corners;  ///< of the sheet in a photograph; else empty
  };

  std::vector<PageChanges> page_results;
  std::vector<std::string> notes;  ///< such as what could not be kept of a PDF
};

/// Lifts the text out of scanned pages. Make it once, and use it from any number of threads. It
/// leaves the caller's OpenGL and CUDA contexts alone.
class __attribute__((visibility("default"))) PageExtractor {
 public:
  /// `model` is a bundled model's name, or the path of a file. `backend` is one of the program's;
  /// "auto" takes a GPU if there is one.
  explicit PageExtractor(const std::string& model = "ink", const std::string& backend = "auto");
  ~PageExtractor();
  PageExtractor(PageExtractor&&) noexcept;
  PageExtractor& operator=(PageExtractor&&) noexcept;

  /// Black text on white, at the page's size and resolution.
  Page extract(const Page& page) const;

  /// The mask with all else that is found, the warnings about lost text among it.
  ProcessedPage process(const Page& page, const ProcessOptions& options = {}) const;
  ProcessedPage process(const ColourPage& page, const ProcessOptions& options = {}) const;

  /// Images, TIFFs, PDFs and folders to a book or a folder, on all cores, as `texelnet extract`
  /// does it. A bad page is named in the report, and the others go on.
  BookReport extract_files(const std::vector<std::filesystem::path>& inputs,
                           const std::filesystem::path& output,
                           const BookOptions& options = {}) const;

  /// The same inputs to a small, straight, searchable PDF, or a folder of them, as `texelnet clean`
  /// does it.
  CleanReport clean_files(const std::vector<std::filesystem::path>& inputs,
                          const std::filesystem::path& output,
                          const CleanOptions& options = {}) const;

  /// The back end that was taken.
  std::string backend() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace texelnet
