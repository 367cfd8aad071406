#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <thread>

#include "backends/backends.h"
#include "extract/extractor.h"

namespace texelnet::extract {

/// In fp32, a graph makes the GPU slower than the decoders, and its masks hardly differ in
/// fp16. So that is what "auto" takes, unless a precision is named or the probability is wanted.
backends::Request with_default_precision(backends::Request request, const PageModel& model,
                                         bool keeps_probability);

/// A model on a back end, for any number of threads to use. The engines live on threads of their
/// own, as a GL context must. CUDA gets several, so that one's copies overlap another's kernels.
class InferencePool {
 public:
  struct Description {
    std::string backend, method;
    mlp::Precision precision;
    DeviceInfo device;
    double busy_seconds = 0;  ///< during which any engine was at work
  };

  /// Returns at once; the back end starts while the first pages are read.
  InferencePool(PageModel model, backends::Request request, Index pages, Index pixels);

  /// For pages without end, one at a time: start-up does not count.
  InferencePool(PageModel model, backends::Request request)
      : InferencePool(std::move(model), std::move(request), 1, Index{1} << 40) {}
  ~InferencePool();
  InferencePool(const InferencePool&) = delete;
  InferencePool& operator=(const InferencePool&) = delete;

  /// Waits for the back end, and throws if it could not start.
  void wait() const;

  /// Once no page is at work.
  Description description();

  /// `progress` is called on the caller's thread, with the tiles that are done.
  Extraction extract(const io::Page& page, bool keep_probability, const Progress& progress = {});

  /// The same as a function, for `process_page`. It must not outlive the pool.
  RunNetwork runner(const Progress& progress = {}) {
    return [this, progress](const io::Page& page, bool keep_probability) {
      return extract(page, keep_probability, progress);
    };
  }

 private:
  using InferenceRequest = std::packaged_task<void(Extractor&)>;

  void start(backends::Request request, Index pages, Index pixels);
  void serve(Extractor& extractor);

  PageModel model_;
  int cpu_threads_ = cpu_threads();  ///< those of the thread that made this
  std::promise<Description> starting_;
  std::shared_future<Description> started_ = starting_.get_future();

  std::mutex mutex_;  ///< for all that follows
  std::condition_variable requested_, idle_;
  std::deque<InferenceRequest> requests_;
  bool closing_ = false;
  std::string method_;  ///< of the last page
  int busy_engines_ = 0;
  Stopwatch since_idle_;
  double busy_seconds_ = 0;

  std::thread thread_;
};

}  // namespace texelnet::extract
