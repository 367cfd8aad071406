#include "texelnet/page_extractor.h"

#include "extract/clean_job.h"
#include "extract/extract_job.h"
#include "extract/page_pixels.h"
#include "extract/pipeline.h"

namespace texelnet {
namespace {

template <class AnyPage>
extract::PixelView checked_pixels(const AnyPage& page) {
  constexpr Index channels = std::is_same_v<AnyPage, ColourPage> ? 3 : 1;
  if (page.width < 1 || page.height < 1 ||
      std::ssize(page.pixels) != channels * page.width * page.height) {
    throw Error("a page needs width * height pixels, and at least one");
  }
  return extract::PixelView::interleaved(page.pixels.data(), channels, page.width, page.height);
}

template <class AnyPage>
io::Page scan_of(const AnyPage& page) {
  io::Page scan = extract::page_from_pixels(checked_pixels(page), io::Colours::kept);
  scan.resolution = {page.x_dpi, page.y_dpi};
  return scan;
}

Page page_of(const GreyImage& image, io::Resolution resolution) {
  return {int(image.columns()),
          int(image.rows()),
          {image.values().begin(), image.values().end()},
          resolution.x,
          resolution.y};
}

PageBox to_public(const Rect& box) {
  return {int(box.x), int(box.y), int(box.width), int(box.height)};
}
std::array<int, 2> to_public(const std::array<Index, 2>& point) {
  return {int(point[0]), int(point[1])};
}
PageRegion to_public(const extract::TextRegion& region);
PageWarning to_public(const extract::Warning& warning);
BookReport::PageToCheck to_public(const extract::PageToCheck& page);
CleanReport::PageChanges to_public(const extract::CleanedPage& page);

template <class T>
auto to_public(const std::vector<T>& items) {
  std::vector<decltype(to_public(items[0]))> converted;
  converted.reserve(items.size());
  for (const T& item : items) converted.push_back(to_public(item));
  return converted;
}

PageRegion to_public(const extract::TextRegion& region) {
  return {to_public(region.box), to_public(region.lines), to_public(region.outline())};
}
PageWarning to_public(const extract::Warning& warning) {
  return {warning.message, to_public(warning.places)};
}
BookReport::PageToCheck to_public(const extract::PageToCheck& page) {
  return {page.input, int(page.page + 1), to_public(page.warnings)};
}
CleanReport::PageChanges to_public(const extract::CleanedPage& page) {
  CleanReport::PageChanges changes{page.input, int(page.page + 1), std::string(name(page.result)),
                                   page.turned, page.skew};
  if (!page.corners) return changes;
  for (const auto& [x, y] : *page.corners) changes.corners.push_back({x, y});
  return changes;
}
BookReport to_public(const extract::JobReport& report) {
  return {int(report.written), int(report.skipped), report.failures,
          to_public(report.pages_to_check)};
}

extract::BatchHooks hooks_for(const std::function<void(int, int)>& progress) {
  return {.progress = [&progress](Index done, Index total) {
    if (progress) progress(int(done), int(total));
  }};
}

}  // namespace

Page read_page(const std::filesystem::path& path) {
  const io::Page page = io::read_page(path);
  return page_of(page.grey, page.resolution);
}

ColourPage read_colour_page(const std::filesystem::path& path) {
  io::Page page = io::read_page(path, io::Colours::kept);
  if (page.colour.empty()) page.colour = io::coloured(page.grey);
  const extract::PixelView pixels = extract::pixels_of(page.colour);
  return {int(pixels.width),
          int(pixels.height),
          {pixels.data, pixels.data + 3 * page.colour.size()},
          page.resolution.x,
          page.resolution.y};
}

void write_mask(const std::filesystem::path& path, const Page& mask) {
  const io::Page page = scan_of(mask);
  io::write_mask(path, page.grey, page.resolution);
}

struct __attribute__((visibility("hidden"))) PageExtractor::State {
  State(std::string model_name, const extract::PageModel& model, const std::string& backend_name)
      : name(std::move(model_name)),
        request{backend_name},
        pool(model, extract::with_default_precision(request, model, false)) {}

  Page mask_of(io::Page scan) {
    const extract::PageResult page = extract::process_page(std::move(scan), pool.runner(), {});
    return page_of(page.mask, page.scan.resolution);
  }

  ProcessedPage process(io::Page scan, const ProcessOptions& options) {
    const extract::PageResult page = extract::process_page(std::move(scan), pool.runner(),
                                                           {.guard = options.guard,
                                                            .grey = true,
                                                            .regions = true,
                                                            .probability = options.probability});
    return {page_of(page.mask, page.scan.resolution),
            page_of(page.grey, page.scan.resolution),
            {page.probability.values().begin(), page.probability.values().end()},
            to_public(page.regions),
            to_public(page.pictures),
            to_public(page.warnings)};
  }

  std::string name;
  backends::Request request;
  extract::InferencePool pool;
  std::string backend = pool.description().backend;
};

PageExtractor::PageExtractor(const std::string& model, const std::string& backend)
    : state_(std::make_unique<State>(model, extract::read_page_model(model), backend)) {}

PageExtractor::~PageExtractor() = default;
PageExtractor::PageExtractor(PageExtractor&&) noexcept = default;
PageExtractor& PageExtractor::operator=(PageExtractor&&) noexcept = default;

Page PageExtractor::extract(const Page& page) const { return state_->mask_of(scan_of(page)); }

ProcessedPage PageExtractor::process(const Page& page, const ProcessOptions& options) const {
  return state_->process(scan_of(page), options);
}

ProcessedPage PageExtractor::process(const ColourPage& page, const ProcessOptions& options) const {
  return state_->process(scan_of(page), options);
}

BookReport PageExtractor::extract_files(const std::vector<std::filesystem::path>& inputs,
                                        const std::filesystem::path& output,
                                        const BookOptions& options) const {
  const extract::JobReport report =
      extract::extract_files({.inputs = {inputs.begin(), inputs.end()},
                              .output = output,
                              .format = options.format,
                              .probability = options.probability,
                              .regions = options.regions,
                              .overlay = options.overlay,
                              .model = state_->name,
                              .grey = options.grey,
                              .keep_pictures = options.keep_pictures,
                              .guard = options.guard,
                              .resume = options.resume,
                              .dpi = options.dpi},
                             state_->request, hooks_for(options.progress));
  return to_public(report);
}

CleanReport PageExtractor::clean_files(const std::vector<std::filesystem::path>& inputs,
                                       const std::filesystem::path& output,
                                       const CleanOptions& options) const {
  const extract::CleanReport report =
      extract::clean_files({.files = {.inputs = {inputs.begin(), inputs.end()},
                                      .output = output,
                                      .model = state_->name,
                                      .resume = options.resume,
                                      .dpi = options.dpi},
                            .mode = extract::CleanMode(options.mode),
                            .language = options.language,
                            .text = options.text,
                            .report = options.report,
                            .ocr = options.ocr,
                            .turn = options.turn,
                            .deskew = options.deskew,
                            .crop = options.crop,
                            .drop_blank = options.drop_blank,
                            .pdfa = options.pdfa},
                           state_->request, hooks_for(options.progress));
  return {to_public(report), to_public(report.page_results), report.notes};
}

std::string PageExtractor::backend() const { return state_->backend; }

}  // namespace texelnet
