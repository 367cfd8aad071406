#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <thread>

#include "backends/backends.h"
#include "text/extract.h"

namespace texelnet::books {

/// A model on a back end, for any number of threads to use. The engines live on threads of their
/// own, as a GL context must. CUDA gets several, so that one's copies overlap another's kernels.
class Station {
 public:
  struct Description {
    std::string backend, method;
    mlp::Precision precision;
    DeviceInfo device;
    double busy_seconds = 0;  ///< during which any engine was at work
  };

  /// Returns at once; the back end starts while the first pages are read.
  Station(mlp::ImageModel model, backends::Request request, Index pages, Index pixels);
  ~Station();
  Station(const Station&) = delete;
  Station& operator=(const Station&) = delete;

  /// Waits for the back end, and throws if it could not start.
  void wait() const;

  /// Once no page is at work.
  Description description();

  text::Extraction extract(GreyView page, bool keep_probability);

 private:
  using Order = std::packaged_task<text::Extraction(text::Extractor&)>;

  void start(backends::Request request, Index pages, Index pixels);
  void serve(text::Extractor& extractor);

  mlp::ImageModel model_;
  std::promise<Description> starting_;
  std::shared_future<Description> started_ = starting_.get_future();

  std::mutex mutex_;  ///< for all that follows
  std::condition_variable ordered_, rested_;
  std::deque<Order> orders_;
  bool closing_ = false;
  std::string method_;  ///< of the last page
  int at_work_ = 0;
  Stopwatch since_idle_;
  double busy_seconds_ = 0;

  std::thread thread_;
};

}  // namespace texelnet::books
