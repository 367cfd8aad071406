#include "extract/extract_job.h"

#include <cstring>
#include <utility>

#include "extract/page_writers.h"
#include "extract/pipeline.h"

namespace texelnet::extract {
namespace {

/// All of a packed page but its bytes, which it follows in a payload.
struct PackedPageTrailer {
  io::PackedPage::Kind kind;
  Index width, height;
  io::Resolution resolution;
};

std::string to_payload(io::PackedPage page) {
  const PackedPageTrailer trailer{page.kind, page.width, page.height, page.resolution};
  page.bytes.append(reinterpret_cast<const char*>(&trailer), sizeof trailer);
  return std::move(page.bytes);
}

io::PackedPage from_payload(const std::string& payload) {
  PackedPageTrailer trailer{};
  const std::size_t size = payload.size() - sizeof trailer;
  std::memcpy(&trailer, &payload[size], sizeof trailer);
  return {trailer.kind, trailer.width, trailer.height, trailer.resolution, payload.substr(0, size)};
}

class ExtractJob final : public BatchJob {
 public:
  ExtractJob(Options options, io::Colours colours, RunNetwork network)
      : options_(std::move(options)), colours_(colours), network_(std::move(network)) {}

  PageOutcome process(const Task& task) const override {
    PageResult page = process_page(task.document->read(task.page, colours_), network_,
                                   {.guard = options_.guard,
                                    .grey = options_.grey,
                                    .regions = !task.regions.empty() || !task.overlay.empty(),
                                    .probability = !task.probability.empty()});
    write_side_files(task, page);
    PageOutcome outcome{.warnings = page.warnings};
    if (auto packed = write_page(task.output, std::move(page), options_.keep_pictures))
      outcome.payload = to_payload(std::move(*packed));
    return outcome;
  }

  void collect(const Task& task, const PageOutcome& outcome) override {
    if (outcome.payload.empty()) return;
    if (!book_) book_ = io::Book::create(task.output);
    book_->add(from_payload(outcome.payload));
  }

  void finish_output(const Task& /*last*/) override {
    if (book_) std::exchange(book_, nullptr)->finish();
  }

 private:
  Options options_;
  io::Colours colours_;
  RunNetwork network_;
  std::unique_ptr<io::Book> book_;
};

}  // namespace

std::unique_ptr<BatchJob> make_extract_job(const Options& options, const PageModel& model,
                                           const RunNetwork& network) {
  if (options.keep_pictures && !model.finds_pictures())
    throw Error("this model does not find pictures; ink does");
  return std::make_unique<ExtractJob>(
      options, options.keep_pictures ? io::Colours::kept : model.colours(), network);
}

JobReport extract_files(const Options& options, const backends::Request& request,
                        const BatchHooks& hooks, const Ranks& ranks) {
  return run_job(options, request, std::bind_front(make_extract_job, options), hooks, ranks);
}

}  // namespace texelnet::extract
