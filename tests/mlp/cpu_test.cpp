#include <hwy/targets.h>
#include <omp.h>

#include "mlp/cpu_backend.h"
#include "mlp/training.h"
#include "support/networks.h"

namespace texelnet::mlp {

TEST_CASE("every instruction set that this CPU has matches the reference") {
  const auto backend = make_cpu_backend();
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    INFO(backend->device().driver);
    test::check_rows(*backend, test::make_network({13, 23, 9, 7, 4}, "relu,tanh,sigmoid,softmax"),
                     test::make_rows(300, 13));
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("training gives the same weights on any number of threads") {
  const Matrix<float> inputs = test::make_rows(1500, 6);
  const Matrix<float> targets = test::make_rows(1500, 2, 9);
  const TrainingTask task{test::make_network({6, 9, 2}, "tanh,identity"),
                          {inputs, targets},
                          {.epochs = 3, .batch_size = 700}};
  const int threads = cpu_threads();
  std::vector<Checkpoint> runs;
  for (const int count : {1, 3}) {
    omp_set_num_threads(count);
    runs.push_back(train(*make_cpu_backend(), task, {}));
  }
  omp_set_num_threads(threads);
  CHECK((runs[0] == runs[1]));
}

}  // namespace texelnet::mlp
