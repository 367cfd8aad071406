#include "extract/job.h"

#include <nlohmann/json.hpp>

#include "core/strings.h"
#include "extract/region_files.h"
#include "io/model/model_file.h"

namespace texelnet::extract {
namespace {

/// No rank may write before all have seen which outputs are done.
void require_same_plan(const Plan& plan, const Ranks& ranks) {
  std::string names;
  for (const Task& task : plan.tasks) names += task.name() + task.output.string();
  ranks.require_same(names);
}

nlohmann::ordered_json describe_page(const PageToCheck& page) {
  return {{"input", valid_utf8(page.input.string())},
          {"page", page.page + 1},
          {"output", valid_utf8(page.output.string())},
          {"warnings", to_json(page.warnings)}};
}

}  // namespace

JobReport run_job(Options options, backends::Request request, const MakeJob& make_job,
                  BatchHooks hooks, const Ranks& ranks) {
  const Stopwatch total;
  if (options.inputs.empty()) throw UsageError("no input was given");
  if (options.model.empty()) options.model = request.passes.paper_arrangement ? "paper" : "ink";
  if (!io::is_bundled_model(options.model)) options.also_read.push_back(options.model);
  const Plan plan = make_plan(options);
  require_same_plan(plan, ranks);

  const PageModel model = read_page_model(options.model);
  std::optional<InferencePool> pool;
  const RunNetwork network = [&](const io::Page& page, bool keep_probability) {
    return pool->extract(page, keep_probability);
  };
  std::vector<std::string> notes;
  const Note note = [&](const std::string& message) {
    notes.push_back(message);
    if (hooks.warned) hooks.warned(message);
  };
  const std::unique_ptr<BatchJob> job =
      with_file_context(options.model, [&] { return make_job(model, network, note); });
  if (!plan.tasks.empty()) {
    Index pixels = 0;
    for (const Task& task : plan.tasks) pixels += std::min(task.pixels(), io::max_pixels);
    request = with_default_precision(request, model, !options.probability.empty());
    request.gpu = ranks.local_rank();
    // Each rank chooses a back end as one alone would, so that the masks are the same.
    pool.emplace(model, request, std::ssize(plan.tasks), pixels);
    hooks.begun = [&] { pool->wait(); };
  }
  JobReport report{run_batch(plan, *job, hooks, ranks), ranks.count()};
  report.notes.insert(report.notes.end(), notes.begin(), notes.end());
  if (pool) report.network = pool->description();
  report.seconds = total.seconds();
  return report;
}

nlohmann::ordered_json to_json(const JobReport& report) {
  nlohmann::ordered_json result{{"ranks", report.ranks},
                                {"pages", report.written},
                                {"skipped", report.skipped},
                                {"failures", report.failures},
                                {"notes", report.notes},
                                {"account", report.account},
                                {"pages_to_check", nlohmann::ordered_json::array()}};
  for (const PageToCheck& page : report.pages_to_check)
    result["pages_to_check"].push_back(describe_page(page));
  if (const auto& used = report.network) {
    result.update({{"backend", used->backend},
                   {"precision", name(used->precision)},
                   {"device", used->device.name},
                   {"method", used->method},
                   {"network_seconds", used->busy_seconds}});
  }
  result["seconds"] = report.seconds;
  return result;
}

}  // namespace texelnet::extract
