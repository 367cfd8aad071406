#pragma once

#include <nlohmann/json_fwd.hpp>

#include "extract/batch.h"
#include "extract/book_output.h"
#include "extract/inference_pool.h"

/// A whole command on files of pages, as the program, Python and the C++ library all run it.
namespace texelnet::extract {

struct JobReport : BatchReport {
  int ranks = 1;
  double seconds = 0;
  std::optional<InferencePool::Description> network;  ///< empty if no page was tried
};

/// Makes a command's job. It may refuse the model by throwing. The first two arguments
/// outlive the job.
using MakeJob = std::function<std::unique_ptr<BatchJob>(const PageModel& model,
                                                        const RunNetwork& network, Note note)>;

/// Plans the outputs, loads `options.model`, starts the back end, and runs the batch.
JobReport run_job(Options options, backends::Request request, const MakeJob& make_job,
                  BatchHooks hooks = {}, const Ranks& ranks = Ranks::alone());

/// The object that `--json` prints.
nlohmann::ordered_json to_json(const JobReport& report);

}  // namespace texelnet::extract
