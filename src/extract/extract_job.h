#pragma once

#include "extract/job.h"

namespace texelnet::extract {

/// The job of `texelnet extract`: a mask or a grey page for each page, and its side files.
std::unique_ptr<BatchJob> make_extract_job(
    const Options& options, const PageModel& model, const RunNetwork& network,
    Note note = [](const std::string&) {});

/// Runs that job on all the inputs.
JobReport extract_files(const Options& options, const backends::Request& request,
                        const BatchHooks& hooks = {}, const Ranks& ranks = Ranks::alone());

}  // namespace texelnet::extract
