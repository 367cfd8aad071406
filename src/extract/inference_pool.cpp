#include "extract/inference_pool.h"

#include "backends/trial.h"

namespace texelnet::extract {
namespace {

constexpr Index cuda_engines = 3, pages_an_engine = 8;

/// Larger pages get one engine, whose planes then fill much of a small card.
constexpr Index largest_shared_page = 20'000'000;

}  // namespace

backends::Request with_default_precision(backends::Request request, const PageModel& model,
                                         bool keeps_probability) {
  if (request.name == "auto" && !request.precision_was_named && model.graph() != nullptr &&
      !keeps_probability) {
    request.precision = mlp::Precision::fp16;
  }
  return request;
}

InferencePool::InferencePool(PageModel model, backends::Request request, Index pages, Index pixels)
    : model_(std::move(model)),
      thread_(&InferencePool::start, this, std::move(request), pages, pixels) {}

InferencePool::~InferencePool() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  requested_.notify_all();
  thread_.join();
}

void InferencePool::start(backends::Request request, Index pages, Index pixels) {
  set_cpu_threads(cpu_threads_);
  std::unique_ptr<mlp::Backend> backend;
  std::optional<Extractor> extractor;
  try {
    const backends::Job job = model_.job(pixels);
    const auto load = [&](mlp::Backend& opened) { extractor.emplace(opened, model_); };
    backend = model_.graph() != nullptr
                  ? backends::open_for(model_.graph()->graph, request, job, load)
                  : backends::open(request, job, load);
    starting_.set_value(
        {backend->name(), extractor->method(), backend->precision(), backend->device()});
  } catch (...) {
    return starting_.set_exception(std::current_exception());
  }
  request.name = backend->name();
  request.precision = backend->precision();
  const bool shares =
      backends::capabilities(request.name).concurrent && pixels / pages < largest_shared_page;
  std::vector<std::future<void>> others(shares ? std::min(pages / pages_an_engine, cuda_engines - 1)
                                               : 0);
  for (std::future<void>& other : others) {
    // If one of these cannot start, the first does its share.
    other = std::async(std::launch::async, [&] {
      set_cpu_threads(1);
      const std::unique_ptr<mlp::Backend> own = backends::open(request);
      Extractor own_extractor(*own, model_);
      serve(own_extractor);
    });
  }
  if (!others.empty()) set_cpu_threads(1);  // The pages are the parallel work.
  serve(*extractor);
}

void InferencePool::serve(Extractor& extractor) {
  std::unique_lock lock(mutex_);
  while (requested_.wait(lock, [&] { return closing_ || !requests_.empty(); }),
         !requests_.empty()) {
    InferenceRequest request = std::move(requests_.front());
    requests_.pop_front();
    if (busy_engines_++ == 0) since_idle_ = {};
    lock.unlock();
    request(extractor);
    lock.lock();
    if (--busy_engines_ == 0) busy_seconds_ += since_idle_.seconds();
    method_ = extractor.method();
    idle_.notify_all();
  }
}

void InferencePool::wait() const { std::shared_future(started_).get(); }

InferencePool::Description InferencePool::description() {
  Description found = started_.get();
  std::unique_lock lock(mutex_);
  idle_.wait(lock, [&] { return busy_engines_ == 0; });
  found.busy_seconds = busy_seconds_;
  if (!method_.empty()) found.method = method_;
  return found;
}

Extraction InferencePool::extract(const io::Page& page, bool keep_probability,
                                  const Progress& progress) {
  PageRun page_run(model_, page, keep_probability);
  wait();
  std::atomic<Index> done = 0;
  std::atomic<Index> tiles = 1;
  std::atomic<bool> stopped = false;
  InferenceRequest request([&](Extractor& extractor) {
    extractor.run(page_run, [&](Index count, Index total) {
      if (stopped) throw Error("stopped");
      tiles = total;
      done = count;
    });
  });
  std::future<void> result = request.get_future();
  {
    const std::scoped_lock lock(mutex_);
    requests_.push_back(std::move(request));
  }
  requested_.notify_one();
  try {
    while (progress &&
           result.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
      progress(done, tiles);
    }
  } catch (...) {
    stopped = true;
    result.wait();
    throw;
  }
  result.get();
  return std::move(page_run).finish();
}

}  // namespace texelnet::extract
