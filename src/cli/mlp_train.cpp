#include <fmt/core.h>

#include "command.h"
#include "core/error.h"
#include "extract/page_samples.h"
#include "io/image/image_folders.h"
#include "io/model/checkpoint_file.h"
#include "io/table/table_examples.h"
#include "jobs/network_job.h"

namespace texelnet::cli {
namespace {

using mlp::Activation;

struct MlpTrainArguments : jobs::NetworkSettings {
  std::string data, output, labels, masks, task = "auto", checkpoint, from;
  io::ExampleColumns columns;
  Index radius = 5;
  float threshold = -1;
  extract::Sampling sampling;
  bool resume = false;
  backends::Request request;
};

/// The data, a network to start from, and how to make a model of the trained one.
struct Problem {
  mlp::Dataset data;
  mlp::Network start;
  std::function<io::MlpModel(const mlp::Network&)> make_model;
};

mlp::ImageModel first_image_model(const MlpTrainArguments& arguments) {
  if (arguments.from.empty()) {
    const std::vector<mlp::Tap> taps = mlp::star_taps(int(arguments.radius));
    return {{},
            taps,
            arguments.first_network(std::ssize(taps), 1, {30}, Activation::sigmoid,
                                    Activation::sigmoid)};
  }
  if (!arguments.hidden.empty() || !arguments.activations.empty()) {
    throw UsageError("a model that is fine-tuned keeps its layers");
  }
  return io::read_image_model(arguments.from);
}

Problem page_problem(const MlpTrainArguments& arguments, Console& console) {
  const mlp::ImageModel start = first_image_model(arguments);
  const float threshold = arguments.threshold < 0 ? start.threshold() : arguments.threshold;
  const auto make_model = [=](const mlp::Network& network) {
    return io::MlpModel(mlp::ImageModel(start.preprocessing(), start.taps(), network, threshold));
  };
  const std::vector<io::ImagePair> pairs =
      io::pair_images(arguments.data, arguments.masks.empty() ? arguments.data : arguments.masks);
  extract::Sampling sampling = arguments.sampling;
  sampling.seed = arguments.options.seed;
  return {extract::sample_pages([&](Index i) { return io::read_pair(pairs[i]); }, std::ssize(pairs),
                                start, sampling, console.progress("reading pages")),
          start.network(), make_model};
}

io::TableExamples read_examples(const MlpTrainArguments& arguments) {
  io::ExampleColumns columns = arguments.columns;
  const std::vector<Activation> activations = mlp::parse_activations_option(arguments.activations);
  if (arguments.task != "auto") {
    columns.task = arguments.task == "classify" ? io::Task::classify : io::Task::regress;
  } else if (!activations.empty() && activations.back() == Activation::identity) {
    columns.task = io::Task::regress;
  }
  const data::Table table = io::read_table(arguments.data);
  if (arguments.labels.empty()) return io::table_examples(table, nullptr, columns);
  const data::Table labels = io::read_table(arguments.labels);
  return io::table_examples(table, &labels, columns);
}

Problem table_problem(const MlpTrainArguments& arguments, Console& console) {
  io::TableExamples examples = read_examples(arguments);
  const bool classify = !examples.names.classes.empty();
  jobs::TableJob job = with_file_context(arguments.data, [&] {
    return jobs::TableJob(arguments, std::move(examples.inputs), std::move(examples.targets),
                          classify, arguments.sampling.validation);
  });
  console.note(classify ? fmt::format("classifying into {} classes", job.start.outputs())
                        : "regressing; --task classify treats the target as classes");
  return {std::move(job.data), job.start,
          [inputs = job.of_inputs, outputs = job.of_outputs,
           names = examples.names](const mlp::Network& network) {
            return io::MlpModel(mlp::absorb_scaling(network, inputs, outputs), names);
          }};
}

std::string in_words(const mlp::Evaluation& evaluation) {
  return fmt::format("validation loss {:.4g}", evaluation.loss) +
         (evaluation.accuracy ? fmt::format(", accuracy {:.1f}%", 100 * *evaluation.accuracy) : "");
}

mlp::Checkpoint train(mlp::Backend& backend, const mlp::TrainingTask& task,
                      const mlp::Examples& validation, const io::Path& checkpoint, bool resume,
                      Console& console) {
  std::optional<mlp::Checkpoint> resumed;
  if (resume) {
    resumed = io::read_checkpoint(checkpoint, task);
    console.note(
        fmt::format("resuming after epoch {}", resumed->state.steps / task.steps_per_epoch()));
  }
  const std::string fingerprint = io::fingerprint(task);
  Stopwatch since_saved;
  const auto after_epoch = [&](const mlp::Checkpoint& run, const mlp::Evaluation& evaluation) {
    const Index epoch = run.state.steps / task.steps_per_epoch();
    if (validation.size() > 0) console.set_status(in_words(evaluation));
    if (epoch == 1 || epoch == task.options.epochs || since_saved.seconds() > 1) {
      io::write_checkpoint(checkpoint, run, fingerprint);
      since_saved = {};
    }
  };
  return mlp::train(backend, task, validation, std::move(resumed),
                    {console.progress("training"), after_epoch});
}

void run_mlp_train(const MlpTrainArguments& arguments, Console& console) {
  const Stopwatch total;
  const io::Path checkpoint =
      arguments.checkpoint.empty() ? arguments.output + ".checkpoint" : arguments.checkpoint;
  check_outputs({arguments.data, arguments.labels, arguments.masks, arguments.from},
                {arguments.output, checkpoint});
  const bool pages =
      !arguments.masks.empty() || !arguments.from.empty() || is_directory(io::Path(arguments.data));
  const Problem problem =
      pages ? page_problem(arguments, console) : table_problem(arguments, console);
  const mlp::TrainingTask task =
      arguments.make_task(problem.start, problem.data.training(), !arguments.from.empty());
  const mlp::Examples validation = problem.data.validation();

  const auto backend = backends::open(arguments.request, backends::Job::training(task));
  const mlp::Checkpoint run =
      train(*backend, task, validation, checkpoint, arguments.resume, console);
  const mlp::Network best = task.network.with_parameters(run.best_parameters);
  io::write_model(arguments.output, problem.make_model(best));
  if (arguments.checkpoint.empty()) remove(checkpoint);

  Json result = describe(*backend);
  result.update({{"shape", best.shape()},
                 {"examples", task.examples.size()},
                 {"validation_examples", validation.size()},
                 {"epochs", run.state.steps / task.steps_per_epoch()},
                 {"best_epoch", run.best_epoch},
                 {"training_loss", mlp::evaluate(*backend, best, task.examples).loss}});
  std::string text = fmt::format("{}: {} from epoch {} of {}", arguments.output, best.shape(),
                                 run.best_epoch, result["epochs"].get<Index>());
  if (validation.size() > 0) {
    const mlp::Evaluation evaluation = mlp::evaluate(*backend, best, validation);
    result["validation_loss"] = evaluation.loss;
    if (evaluation.accuracy) result["accuracy"] = *evaluation.accuracy;
    text += "; " + in_words(evaluation);
  }
  result["seconds"] = total.seconds();
  console.summary(result,
                  fmt::format("{}; {:.1f} s on {}", text, total.seconds(), describe(*backend, "")));
}

}  // namespace

void add_mlp_train(const Command& parent) {
  const auto [command, a] =
      parent.add("train", "Train a network on a table, or on pages and masks", run_mlp_train);
  command.option("data", a.data, "A table; or a page, or a folder of pages").required();
  command.option("-o,--output", a.output, "The model").required();
  command
      .option("--target", a.columns.targets,
              "Tables: the columns to predict, by name or number (the last)")
      .comma_separated();
  command.option("--labels", a.labels, "Tables: take the targets from this file");
  command.option("--ignore", a.columns.ignored, "Tables: columns to leave out").comma_separated();
  command.option("--task", a.task, "Tables: auto classifies words, or up to 32 whole numbers")
      .one_of({"auto", "classify", "regress"});
  command.option("--masks", a.masks, "Pages: their masks (NAME_gt beside each page)");
  command.option("--from", a.from, "Pages: fine-tune the last network of this model, such as ink");
  command.option("--radius", a.radius, "Pages: taps along each of the eight directions")
      .between(0, mlp::Preprocessing::max_offset);
  command.option("--threshold", a.threshold, "Pages: text is where the output exceeds this (0.5)")
      .without_default()
      .between(0, 1);
  command.option("--samples", a.sampling.samples, "Pages: how many pixels to learn from")
      .between(1, 1e8);
  command
      .option("--hidden", a.hidden, "Units in each hidden layer; 0 for none (64,64; for pages 30)")
      .comma_separated()
      .between(0, 65536);
  command.activations_option(a.activations);
  command
      .option("--epochs", a.options.epochs,
              "Passes over the data (20, or more for little data; 4 with --from)")
      .between(1, 1e9);
  command
      .option("--batch-size", a.options.batch_size,
              "Examples in a step (128; 1024 past 100,000 examples)")
      .between(1, 1 << 20);
  command
      .option("--learning-rate", a.options.learning_rate,
              "Adam's rate at the start (0.003; 0.001 with --from)")
      .between(1e-9, 10);
  command.option("--weight-decay", a.options.weight_decay, "As in AdamW").between(0, 10);
  command
      .option("--validation", a.sampling.validation,
              "The share that is held out to pick the best epoch")
      .between(0, 0.9);
  command.option("--checkpoint", a.checkpoint,
                 "Keep the checkpoint in this file (MODEL.checkpoint, removed at the end)");
  command.flag("--resume", a.resume, "Go on from the checkpoint");
  command.option("--seed", a.options.seed, "For the first weights, the split and the order");
  command.cuda_or_cpu_option(a.request.name);
}

}  // namespace texelnet::cli
