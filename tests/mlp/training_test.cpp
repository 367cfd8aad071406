#include "mlp/training.h"

#include "core/error.h"
#include "mlp/cpu_backend.h"
#include "mlp/dataset.h"
#include "mlp/reference.h"
#include "support/files.h"
#include "support/networks.h"

namespace texelnet::mlp {
namespace {

/// Targets that suit any output: each row is a probability distribution.
Matrix<float> soft_targets(Index rows, Index columns) {
  Matrix<float> targets(rows, columns, 0.2F / float(columns));
  for (Index row = 0; row < rows; ++row) targets(row, row % columns) += 0.8F;
  return targets;
}

/// Points inside and outside a circle: no straight line separates them.
Dataset circle() {
  Matrix<float> points = test::make_rows(1000, 2);
  Matrix<float> classes(1000, 2);
  for (Index i = 0; i < 1000; ++i)
    classes(i, std::hypot(points(i, 0), points(i, 1)) < 0.8F ? 1 : 0) = 1;
  return split_dataset(std::move(points), std::move(classes), 0.2, 0);
}

TrainingTask circle_task(const Dataset& data) {
  return {test::make_network({2, 16, 2}, "tanh,softmax"),
          data.training(),
          {.epochs = 60, .batch_size = 48, .learning_rate = 0.03F}};
}

double numerical_gradient(const Network& network, const Examples& examples, Index index) {
  std::vector<float> up = network.parameters();
  std::vector<float> down = up;
  up[index] += 1e-5F;
  down[index] -= 1e-5F;
  const auto loss = [&](const std::vector<float>& parameters) {
    return reference::loss(network.with_parameters(parameters), examples.inputs, examples.targets);
  };
  return (loss(up) - loss(down)) / (double(up[index]) - down[index]);
}

}  // namespace

TEST_CASE_TEMPLATE("gradients match finite differences", P, TRAINING_PATHS) {
  const auto backend = P::open();
  const Matrix<float> inputs = test::make_rows(150, 35);
  const Matrix<float> targets = soft_targets(150, 3);
  for (const std::string activations :
       {"sigmoid,tanh,softmax", "relu,identity,sigmoid", "softmax,relu,identity",
        "tanh,softmax,tanh", "identity,sigmoid,relu"}) {
    const TrainingTask task{
        test::make_network({35, 34, 7, 3}, activations), {inputs, targets}, {.batch_size = 150}};
    const auto trainer = backend->make_trainer(task);
    trainer->step(1);  // Adam's first mean is a known share of the gradient.
    const std::vector<float> means = trainer->state().mean_gradient;
    double largest = 0;
    for (Index i = 0; i < std::ssize(means); i += i < 1150 ? 13 : 1) {
      const double error = std::abs(means[i] / (1 - Step::beta1) -
                                    numerical_gradient(task.network, task.examples, i));
      largest = std::isnan(error) ? 1 : std::max(largest, error);
    }
    INFO(activations);
    CHECK_LT(largest, 2e-6);
  }
}

TEST_CASE_TEMPLATE("fp16 gradients match finite differences", P, test::CudaFp16) {
  struct Case {
    std::vector<Index> shape;
    std::string activations;
    Index distinct, repeats;
  };
  const auto backend = P::open();
  // The larger batches give a block 32, 64 and 128 rows, and then several turns.
  for (const Case& one :
       {Case{{35, 34, 7, 3}, "sigmoid,tanh,softmax", 150, 1}, Case{{3, 2}, "sigmoid", 5, 1},
        Case{{16, 64, 64, 3}, "relu,relu,identity", 101, 30},
        Case{{50, 48, 17, 37}, "identity,sigmoid,softmax", 37, 150},
        Case{{200, 130, 1}, "tanh,tanh", 29, 400},
        Case{{5, 20, 20, 20, 2}, "tanh,sigmoid,tanh,identity", 53, 2000}}) {
    const Matrix<float> inputs = test::make_rows(one.distinct, one.shape.front());
    const Matrix<float> targets = soft_targets(one.distinct, one.shape.back());
    const auto repeated = [&](const data::Rows& rows) {
      return rows.gather(one.distinct * one.repeats, [&](Index i) { return i % one.distinct; });
    };
    const Matrix<float> all_inputs = repeated(inputs);
    const Matrix<float> all_targets = repeated(targets);
    const TrainingTask task{test::make_network(one.shape, one.activations),
                            {all_inputs, all_targets},
                            {.batch_size = all_inputs.rows()}};
    const auto trainer = backend->make_trainer(task);
    REQUIRE(trainer->precision() == Precision::fp16);
    trainer->step(1);
    const std::vector<float> means = trainer->state().mean_gradient;
    double errors = 0;
    double squares = 0;
    for (Index i = std::ssize(means) - 1; i >= 0; i -= std::ssize(means) / 300 + 1) {
      const double wanted = numerical_gradient(task.network, {inputs, targets}, i);
      errors += std::pow(means[i] / (1 - Step::beta1) - wanted, 2);
      squares += wanted * wanted;
    }
    INFO(one.activations);
    // Rounding can move a ReLU's sum across zero, which changes that example's share outright.
    CHECK_LT(std::sqrt(errors / squares), one.activations.starts_with("relu") ? 2e-2 : 3e-3);
  }
}

TEST_CASE_TEMPLATE("fp16 training follows the CPU's steps, however they are grouped", P,
                   test::CudaFp16) {
  const Dataset data = circle();
  const TrainingTask task = circle_task(data);
  const auto backend = P::open();
  const auto cpu = make_cpu_backend();
  const auto at_once = backend->make_trainer(task);
  const auto singly = backend->make_trainer(task);
  const auto cpus = cpu->make_trainer(task);
  at_once->step(70);
  cpus->step(70);
  for (int i = 0; i < 70; ++i) singly->step(1);
  const TrainerState ours = at_once->state();
  CHECK((ours == singly->state()));
  const std::vector<float> wanted = cpus->state().parameters;
  for (std::size_t i = 0; i < wanted.size(); ++i)
    CHECK_LT(std::abs(ours.parameters[i] - wanted[i]), 0.02);
}

TEST_CASE_TEMPLATE("a network that does not suit fp16 is trained in fp32, with a note", P,
                   test::CudaFp16) {
  const Dataset data = circle();
  const TrainingTask task{
      test::make_network({2, 4, 2}, "softmax,softmax"), data.training(), {.epochs = 1}};
  std::string said;
  const Checkpoint run =
      train(*P::open(), task, {}, {}, {.note = [&](std::string_view text) { said = text; }});
  CHECK((run == train(*test::CudaFp32::open(), task, {})));
  test::check_mentions(said, "fp32");
}

TEST_CASE_TEMPLATE("Adam's first step moves each weight by the learning rate", P, TRAINING_PATHS) {
  const Dataset data = circle();
  TrainingTask task = circle_task(data);
  task.options.weight_decay = 0.5F;
  const auto backend = P::open();
  const auto trainer = backend->make_trainer(task);
  trainer->step(1);
  const TrainerState state = trainer->state();
  const std::vector<float> before = task.network.parameters();
  for (std::size_t i = 0; i < before.size(); ++i) {
    const double expected =
        before[i] * (1 - 0.03 * 0.5) - std::copysign(0.03, state.mean_gradient[i]);
    CHECK_LT(std::abs(state.parameters[i] - expected), 1e-4);
  }
}

TEST_CASE_TEMPLATE("a circle is learned, and the best epoch is kept", P, TRAINING_PATHS) {
  const auto backend = P::open();
  const Dataset data = circle();
  const TrainingTask task = circle_task(data);
  std::vector<double> losses;
  const Checkpoint run =
      train(*backend, task, data.validation(), {},
            {.after_epoch = [&](auto&, const Evaluation& e) { losses.push_back(e.loss); }});
  const Network best = task.network.with_parameters(run.best_parameters);
  const Evaluation evaluation = evaluate(*backend, best, data.validation());
  CHECK_GT(evaluation.accuracy.value_or(0), 0.95);
  CHECK_EQ(evaluation.loss, std::ranges::min(losses));
  CHECK_EQ(evaluation.loss, doctest::Approx(reference::loss(best, data.validation().inputs,
                                                            data.validation().targets)));
}

TEST_CASE_TEMPLATE("a resumed run equals an unbroken one", P, test::CudaFp16, TRAINING_PATHS) {
  const auto backend = P::open();
  const Dataset data = circle();
  const TrainingTask task = circle_task(data);
  Checkpoint saved;
  const auto save_and_stop = [&](const Checkpoint& run, const Evaluation&) {
    saved = run;
    if (run.state.steps == 7 * task.steps_per_epoch()) throw Error("stopped");
  };
  CHECK_THROWS_AS(train(*backend, task, data.validation(), {}, {.after_epoch = save_and_stop}),
                  Error);
  CHECK((train(*backend, task, data.validation(), saved) ==
         train(*backend, task, data.validation())));
}

TEST_CASE_TEMPLATE("training follows the CPU's steps", P, test::CudaFp32) {
  const Dataset data = circle();
  TrainingTask task = circle_task(data);
  task.options.epochs = 3;
  const std::vector<float> ours = train(*P::open(), task, {}).best_parameters;
  const std::vector<float> cpus = train(*make_cpu_backend(), task, {}).best_parameters;
  for (std::size_t i = 0; i < ours.size(); ++i) CHECK_LT(std::abs(ours[i] - cpus[i]), 1e-4);
}

TEST_CASE("a run that diverges says so") {
  const Matrix<float> huge(10, 1, 1e30F);
  const TrainingTask task{test::make_network({1, 4, 1}, "identity,identity"), {huge, huge}};
  test::check_mentions(test::error_of([&] { train(*make_cpu_backend(), task, {}); }), "diverged");
}

TEST_CASE("absorbed scaling gives what explicit scaling gives") {
  Matrix<float> plain = test::make_rows(50, 3);
  for (Index row = 0; row < 50; ++row) {
    plain(row, 0) = 40 + 10 * plain(row, 0);
    plain(row, 2) = 7;  // a constant column
  }
  Matrix<float> standard = plain;
  const data::Standardisation inputs = data::standardise(standard, 50);
  const Network network = test::make_network({3, 5, 1}, "tanh,identity");
  const Matrix<double> expected = reference::run(network, standard).values;
  const Matrix<double> actual =
      reference::run(absorb_scaling(network, inputs, {{100}, {3}}), plain).values;
  for (Index row = 0; row < 50; ++row)
    CHECK_EQ(actual(row, 0), doctest::Approx(100 + 3 * expected(row, 0)));
}

}  // namespace texelnet::mlp
