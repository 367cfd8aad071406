#include "jobs/map_checkpoints.h"

#include <fmt/core.h>

#include "io/model/map_checkpoint.h"
#include "jobs/settings.h"

namespace texelnet::jobs {

Index MapCheckpoints::restore(som::MapTask& task, Reporter& reporter) {
  const Ranks& ranks = task.ranks();
  io::MapCheckpoint found;
  used_ = ranks.rank() == 0 && exists(file_);
  if (used_) found = io::read_checkpoint(file_, task);
  const Index steps = ranks.join(std::vector{found.steps}, Ranks::To::all)[0];
  const std::span units = found.units.values();
  std::ranges::copy(ranks.join(std::vector(units.begin(), units.end()), Ranks::To::all),
                    task.start.values().begin());
  reporter.note(
      used_ ? fmt::format("resuming after {} {}", task.options.online ? "row" : "epoch", steps)
            : starting_afresh(file_));
  return steps;
}

Matrix<float> MapCheckpoints::train(som::Backend& backend, som::MapTask& task, bool resume,
                                    Reporter& reporter) {
  const std::string fingerprint = io::fingerprint(task);
  task.ranks().require_same(fingerprint + backend.name());
  const Index steps_done = resume ? restore(task, reporter) : 0;
  const auto trainer = backend.make_trainer(task);
  trainer->resume_after(steps_done);

  const Progress bar = reporter.progress("training");
  Stopwatch since_saved;
  double pause = kept_ ? 0 : 1;  // Saving takes a twentieth of the time at most.
  return trainer->finish([&](Index done, Index total) {
    if (bar) bar(done, total);
    if (task.ranks().rank() > 0 || !(done == total ? kept_ : since_saved.seconds() >= pause))
      return;
    const io::MapCheckpoint checkpoint{trainer->units(), done};
    const double seconds =
        wall_clock([&] { io::write_checkpoint(file_, checkpoint, fingerprint); });
    pause = std::max(20 * seconds, 1.0);
    since_saved = {};
    used_ = true;
  });
}

void MapCheckpoints::clear_up() const {
  if (used_ && !kept_) remove(file_);
}

}  // namespace texelnet::jobs
