// The code that hands work from thread to thread. texelnet-thread-tests runs these tests with that
// code compiled for ThreadSanitizer.

#include "extract/batch.h"
#include "extract/inference_pool.h"
#include "gng/cpu_backend.h"
#include "gng/tracking.h"
#include "support/files.h"
#include "viewer/training_thread.h"

namespace texelnet::threads {
namespace {

/// Sends each page through a shared pool, and notes the order in which they come back.
class PooledJob final : public extract::BatchJob {
 public:
  extract::PageOutcome process(const extract::Task& task) const override {
    const GreyImage mask = pool_.extract({GreyImage(16, 16, 200)}, false).mask;
    io::write_file(task.output, std::to_string(mask.size()));
    return {.payload = task.input.stem()};
  }
  void collect(const extract::Task& /*task*/, const extract::PageOutcome& outcome) override {
    order.push_back(std::stoi(outcome.payload));
  }
  void finish_output(const extract::Task& /*last*/) override {}

  std::vector<int> order;

 private:
  mutable extract::InferencePool pool_{extract::read_page_model("paper"), {"cpu"}};
};

TEST_CASE("a batch's threads share a pool, and hand their pages over in order") {
  const test::Scratch folder;
  extract::Options options{.output = folder / "masks"};
  for (int page = 10; page < 50; ++page) {
    io::write_file(options.inputs.emplace_back(folder / (std::to_string(page) + ".pgm")),
                   "P5 1 1 255\nx");
  }
  const extract::Plan plan = extract::make_plan(options);
  create_directories(folder / "masks");
  PooledJob job;
  CHECK_EQ(extract::run_batch(plan, job, {}).written, 40);
  CHECK_EQ(job.order.size(), 40);
  CHECK(std::ranges::is_sorted(job.order));
}

/// Twenty frames of two points.
struct CountedStream final : gng::Stream {
  std::optional<gng::Cloud> next() override {
    if (read++ >= 20) return {};
    gng::Cloud frame{{2, 2}};
    frame.points(1, 0) = read;
    return frame;
  }
  void learnt(const gng::Cloud& frame, const gng::Points& /*points*/,
              const gng::Model& /*model*/) override {
    in_order += int(frame.points(1, 0) == in_order + 1);
  }

  int read = 0, in_order = 0;
};

TEST_CASE("tracking's threads hand each stream its frames in order") {
  std::array<CountedStream, 12> streams;
  std::vector<gng::Stream*> pointers;
  pointers.reserve(streams.size());
  for (CountedStream& stream : streams) pointers.push_back(&stream);
  const gng::OpenBackend open = gng::make_cpu_backend;
  gng::track(pointers, {&open, 1}, {.max_nodes = 4, .lambda = 5}, gng::Search::indexed, 20);
  for (const CountedStream& stream : streams) CHECK_EQ(stream.in_order, 20);
}

/// Its members are plain, so that calls which overlap are a race.
struct CountingTrainer final : viewer::SteppableTrainer {
  void restart() override { steps = 0; }
  Index advance(Index wanted) override {
    const Index taken = std::min(wanted, 5000 - steps);
    steps += taken;
    return taken;
  }
  void save() override { saved = steps; }
  void publish() override { back = steps; }
  void flip() override { front = back; }

  Index steps = 0, saved = 0, back = 0, front = 0;
};

TEST_CASE("the training thread publishes while the renderer flips") {
  CountingTrainer trainer;
  viewer::TrainingThread thread(trainer, 0);
  viewer::TrainingThread::Status status;
  thread.pause(false);
  while (!status.finished) {
    if (thread.take(status)) REQUIRE_EQ(trainer.front, status.steps);
    std::this_thread::yield();
  }
  thread.save();
  CHECK_EQ(trainer.saved, status.steps);
  CHECK_EQ(status.steps, 5000);
}

}  // namespace
}  // namespace texelnet::threads
