#include <CLI/CLI.hpp>

#include "command.h"
#include "core/error.h"

namespace texelnet::cli {
namespace {

constexpr int done = 0, failed = 1, wrong_call = 2;

int run(int argc, char** argv, Console& console) {
  CLI::App app("Small neural networks at the limit of the GPU", "texelnet");
  app.set_version_flag("--version", "texelnet " TEXELNET_VERSION);
  app.require_subcommand(1);

  const Command root(app, console);
  add_extract(root);
  add_score(root);
  const Command mlp = root.group("mlp", "Run, train and convert multilayer perceptrons");
  add_mlp_run(mlp);
  add_mlp_train(mlp);
  add_mlp_import(mlp);
  add_mlp_export(mlp);
  add_mlp_info(mlp);
  const Command kohonen = root.group("kohonen", "Classify with one Kohonen network for each class");
  add_kohonen_train(kohonen);
  add_kohonen_test(kohonen);
  const Command som = root.group("som", "Train, use and draw self-organising maps");
  add_som_train(som);
  add_som_map(som);
  add_som_plot(som);
  add_somoclu(root);
  const Command gng = root.group("gng", "Turn points into graphs with Growing Neural Gas");
  add_gng_fit(gng);
  add_gng_track(gng);
  add_view(root.group("view", "Watch a network work or learn, in a window or with none"));
  add_bench(root.group("bench", "Time the back ends"));
  add_devices(root);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    // CLI11 reports a misspelt command as a missing one.
    const std::vector<std::string> unknown = app.remaining(true);
    throw UsageError((unknown.empty() ? error.what() : "unexpected " + unknown[0]) +
                     "; see --help");
  }
  return done;
}

}  // namespace
}  // namespace texelnet::cli

int main(int argc, char** argv) {
  using namespace texelnet;
  cli::Console console;
  try {
    return cli::run(argc, argv, console);
  } catch (const UsageError& error) {
    console.error(error.what());
    return cli::wrong_call;
  } catch (const cli::AlreadyReported&) {
    return cli::failed;
  } catch (const std::bad_alloc&) {
    console.error("out of memory");
  } catch (const std::exception& error) {
    console.error(error.what());
  }
  return cli::failed;
}
