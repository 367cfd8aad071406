#include <malloc.h>

#include "command.h"
#include "core/error.h"
#include "mpi/world.h"

namespace texelnet::cli {
namespace {

constexpr int done = 0, job_failed = 1, wrong_call = 2;

void declare_commands(const Command& root) {
  add_clean(root);
  add_extract(root);
  add_score(root);
  const Command mlp = root.group("mlp", "Run, train and convert multilayer perceptrons");
  add_mlp_run(mlp);
  add_mlp_train(mlp);
  add_mlp_import(mlp);
  add_mlp_export(mlp);
  add_mlp_info(mlp);
  add_kohonen(root.group("kohonen", "Classify with one Kohonen network for each class"));
  add_som(root.group("som", "Train, use and draw self-organising maps"));
  add_somoclu(root);
  add_gng(root.group("gng", "Turn points into graphs with Growing Neural Gas"));
  add_view(root.group("view", "Watch a network work or learn, in a window or with none"));
  add_bench(root.group("bench", "Time the back ends"));
  add_devices(root);
  add_generate(root);
}

/// By default, glibc returns each page's images to the system, and the next page's then take about
/// as long to fault in as to decode.
void keep_freed_memory() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);  // It allows no more.
  mallopt(M_TOP_PAD, 64 << 20);
}

std::optional<mpi::Failure> attempt(const std::function<void()>& work) try {
  work();
  return {};
} catch (const mpi::RankFailed&) {
  return {};
} catch (const UsageError& error) {
  return {{wrong_call, error.what()}};
} catch (const AlreadyReported&) {
  return {{job_failed, ""}};
} catch (const std::bad_alloc&) {
  return {{job_failed, "out of memory"}};
} catch (const std::exception& error) {
  return {{job_failed, error.what()}};
}

}  // namespace
}  // namespace texelnet::cli

int main(int argc, char** argv) {
  using namespace texelnet;
  cli::keep_freed_memory();
  std::unique_ptr<mpi::World> world;
  std::optional<mpi::Failure> failure = cli::attempt([&] { world = mpi::join_world(); });
  cli::Console console(world ? *world : Ranks::alone());
  if (world) {
    failure = world->end(
        cli::attempt([&] { cli::Command::run(argc, argv, console, cli::declare_commands); }));
  }
  if (!failure) return cli::done;
  if (!failure->message.empty()) console.error(failure->message);
  return failure->status;
}
