#include "jobs/network_training.h"

#include <fmt/core.h>

#include "backends/backends.h"
#include "io/file/outputs.h"
#include "io/model/checkpoint_file.h"
#include "jobs/sample_source.h"

namespace texelnet::jobs {
namespace {

io::TableExamples read_examples(const NetworkTraining& training, io::ExampleColumns columns) {
  const std::vector<mlp::Activation> activations =
      mlp::parse_activations_option(training.settings.activations);
  if (columns.task == io::Task::automatic && !activations.empty() &&
      activations.back() == mlp::Activation::identity) {
    columns.task = io::Task::regress;
  }
  const data::Table table = io::read_table(training.data, training.format);
  if (training.labels.empty()) return io::table_examples(table, nullptr, columns);
  const data::Table labels = io::read_table(training.labels);
  return io::table_examples(table, &labels, columns);
}

TrainingProblem table_problem(const NetworkTraining& training, const io::ExampleColumns& columns,
                              Reporter& reporter) {
  io::TableExamples examples = read_examples(training, columns);
  reporter.account(examples.account);
  const bool classify = !examples.names.classes.empty();
  TableJob job = with_file_context(training.data, [&] {
    return TableJob(training.settings, std::move(examples.inputs), std::move(examples.targets),
                    classify);
  });
  examples.notes.push_back(classify
                               ? fmt::format("classifying into {} classes", job.start.outputs())
                               : "regressing; --task classify treats the target as classes");
  const auto write = [inputs = job.of_inputs, outputs = job.of_outputs, names = examples.names](
                         const io::Path& path, const mlp::Network& trained) {
    io::write_model(path, io::MlpModel(mlp::absorb_scaling(trained, inputs, outputs), names));
  };
  return {std::move(job.data), job.start, write, examples.notes};
}

mlp::TrainingTask task_of(const NetworkTraining& training, const TrainingProblem& problem) {
  return training.settings.make_task(problem.start, problem.data.training(),
                                     !training.pages.from.empty());
}

/// A checkpoint keeps its columns: one that learnt from ids or labels too goes on doing so.
TrainingProblem resumed_table_problem(const NetworkTraining& training, const io::Path& checkpoint,
                                      Reporter& reporter) {
  io::ExampleColumns every_column = training.columns;
  every_column.takes_every_column = true;
  try {
    TrainingProblem problem = table_problem(training, every_column, reporter);
    io::read_checkpoint(checkpoint, task_of(training, problem));
    return problem;
  } catch (const FileError&) {
    return table_problem(training, training.columns, reporter);
  }
}

mlp::TrainingHooks saving_hooks(const mlp::TrainingTask& task, bool validates,
                                const io::Path& checkpoint, Reporter& reporter) {
  auto after_epoch = [=, &task, &reporter, fingerprint = io::fingerprint(task),
                      since_saved = Stopwatch()](const mlp::Checkpoint& run,
                                                 const mlp::Evaluation& evaluation) mutable {
    const Index epoch = run.state.steps / task.steps_per_epoch();
    if (validates) reporter.set_status(in_words(evaluation));
    if (epoch == 1 || epoch == task.options.epochs || since_saved.seconds() > 1) {
      io::write_checkpoint(checkpoint, run, fingerprint);
      since_saved = {};
    }
  };
  return {reporter.progress("training"), after_epoch,
          [&reporter](std::string_view text) { reporter.note(text); }};
}

}  // namespace

void NetworkTraining::declare(SettingList& list) {
  list.option("data", data, "A table, a page, or a folder of pages").required();
  list.option("-o,--output", output, "The file to write the model to").required();
  list.option("--target", columns.targets,
              "For tables: the columns to predict, by name or number (the labels, or the last)")
      .comma_separated();
  list.option("--labels", labels, "For tables: take the targets from this file");
  jobs::declare(list, columns.columns);
  format.declare(list);
  list.choice("--task", columns.task, {"auto", "classify", "regress"},
              "For tables: auto classifies words, or up to 32 whole numbers, and else regresses");
  pages.declare(list);
  settings.declare(list);
  checkpoint.declare(list);
}

NetworkResult train_network(const NetworkTraining& training, Reporter& reporter) {
  const PageTrainingSettings& pages = training.pages;
  const io::Path checkpoint = training.checkpoint.path(training.output);
  io::check_outputs({training.data, training.labels, pages.masks, pages.from},
                    {training.output, checkpoint});
  const bool resumes = training.checkpoint.resume && exists(checkpoint);
  const bool on_pages =
      !pages.masks.empty() || !pages.from.empty() || is_directory(io::Path(training.data));
  const TrainingProblem problem =
      on_pages  ? page_problem(training.data, pages, training.settings, reporter)
      : resumes ? resumed_table_problem(training, checkpoint, reporter)
                : table_problem(training, training.columns, reporter);
  reporter.notes(problem.notes);
  note_if_named_as_table(training.output, "mlp run", reporter);
  const mlp::TrainingTask task = task_of(training, problem);
  const mlp::Examples validation = problem.data.validation();
  const auto backend = backends::open({training.settings.backend, training.settings.precision},
                                      backends::Job::training(task));

  std::optional<mlp::Checkpoint> resumed;
  if (resumes) resumed = io::read_checkpoint(checkpoint, task);
  if (training.checkpoint.resume) {
    reporter.note(resumed ? fmt::format("resuming after epoch {}",
                                        resumed->state.steps / task.steps_per_epoch())
                          : starting_afresh(checkpoint));
  }
  const mlp::Checkpoint run =
      mlp::train(*backend, task, validation, std::move(resumed),
                 saving_hooks(task, validation.size() > 0, checkpoint, reporter));
  const mlp::Network best = task.network.with_parameters(run.best_parameters);
  problem.write(training.output, best);
  if (training.checkpoint.file.empty()) remove(checkpoint);

  NetworkResult result{.backend = *backend,
                       .shape = best.shape(),
                       .examples = task.examples.size(),
                       .validation_examples = validation.size(),
                       .epochs = run.state.steps / task.steps_per_epoch(),
                       .best_epoch = run.best_epoch,
                       .training_loss = mlp::evaluate(*backend, best, task.examples).loss};
  if (validation.size() > 0) result.validation = mlp::evaluate(*backend, best, validation);
  return result;
}

std::string in_words(const mlp::Evaluation& validation) {
  return fmt::format("validation loss {:.4g}", validation.loss) +
         (validation.accuracy ? fmt::format(", accuracy {:.1f}%", 100 * *validation.accuracy) : "");
}

}  // namespace texelnet::jobs
