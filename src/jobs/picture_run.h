#pragma once

#include "jobs/graph_job.h"
#include "jobs/network_run.h"

/// The parts of `run_network` that take pictures to pictures.
namespace texelnet::jobs {

RunResult run_on_image(const mlp::GraphModel& model, const RunSettings& settings,
                       Reporter& reporter);

/// Each output has its input's name. A file that fails does not stop the others.
RunResult run_on_folder(const mlp::GraphModel& model, const RunSettings& settings,
                        Reporter& reporter);

RunResult run_on_video(const mlp::GraphModel& model, const RunSettings& settings,
                       Reporter& reporter);

RunResult result_of(const GraphRunner& runner, std::string unit, const mlp::BatchSize& output);

}  // namespace texelnet::jobs
