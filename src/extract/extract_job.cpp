#include "extract/extract_job.h"

#include "extract/page_writers.h"
#include "extract/pipeline.h"
#include "io/pdf/source.h"

namespace texelnet::extract {
namespace {

/// Whether the scan has already been through JPEG, so that its pictures may be stored so again.
bool was_jpeg(const Task& task) {
  const io::pdf::Source* source = task.document->pdf();
  return source != nullptr ? source->pages()[task.page].is_lossy : io::is_jpeg_name(task.input);
}

class ExtractJob final : public BatchJob {
 public:
  ExtractJob(Options options, io::Colours colours, RunNetwork network, Note note)
      : options_(std::move(options)),
        colours_(colours),
        network_(std::move(network)),
        books_(std::move(note)) {}

  PageOutcome process(const Task& task) const override {
    PageResult page = process_page(
        task.document->read(task.page, colours_), network_,
        {.guard = options_.guard,
         .grey = options_.grey,
         .regions = !task.regions.empty() || !task.overlay.empty() || options_.keep_pictures,
         .probability = !task.probability.empty()});
    write_side_files(task, page);
    PageOutcome outcome{.warnings = page.warnings};
    if (auto packed =
            write_page(task.output, std::move(page), options_.keep_pictures, was_jpeg(task)))
      outcome.payload = io::pdf::serialise(*packed);
    return outcome;
  }

  void collect(const Task& task, const PageOutcome& outcome) override {
    if (!outcome.failure.empty()) return;
    books_.note_losses(task);
    if (!outcome.payload.empty()) books_.add(task, io::pdf::deserialise(outcome.payload));
  }

  void finish_output(const Task& /*last*/) override { books_.finish(); }

 private:
  Options options_;
  io::Colours colours_;
  RunNetwork network_;
  BookOutput books_;
};

}  // namespace

std::unique_ptr<BatchJob> make_extract_job(const Options& options, const PageModel& model,
                                           const RunNetwork& network, Note note) {
  if (options.keep_pictures && !model.finds_pictures())
    throw Error("this model does not find pictures; ink does");
  return std::make_unique<ExtractJob>(options,
                                      options.keep_pictures ? io::Colours::kept : model.colours(),
                                      network, std::move(note));
}

JobReport extract_files(const Options& options, const backends::Request& request,
                        const BatchHooks& hooks, const Ranks& ranks) {
  return run_job(options, request, std::bind_front(make_extract_job, options), hooks, ranks);
}

}  // namespace texelnet::extract
