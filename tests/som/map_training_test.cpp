#include <omp.h>

#include "som/cpu_backend.h"
#include "som/cpu_smoothing.h"
#include "som/map.h"
#include "som/reference.h"
#include "support/maps.h"

namespace texelnet::som {
namespace {

using test::make_rows;

MapTask task_for(const data::Rows& rows, Grid grid, Index epochs = 3) {
  return {rows,
          make_rows(grid.units(), rows.columns(), 7),
          {.grid = grid, .radius = {default_radius(grid), 1}, .epochs = epochs}};
}

/// Compares each stretch of steps from the back end's own units, so that a tie that fell the other
/// way cannot grow.
template <class P>
void check_training(const MapTask& given, double tolerance = 2e-5) {
  for (const auto& backend : test::som_backends<P>()) {
    MapTask task = given;
    const auto trainer = backend->make_trainer(task);
    const Index stretch = task.options.online ? 50 : 1;
    for (Index first = 0; first < task.steps(); first += stretch) {
      INFO("step ", first, " of ", task.options.grid.width, "x", task.options.grid.height);
      const Matrix<float> wanted =
          reference::train(task, first, std::min(stretch, task.steps() - first));
      trainer->step(stretch);
      task.start = trainer->units();
      CHECK_LE(reference::relative_error(task.start, wanted), tolerance);
    }
  }
}

}  // namespace

TEST_CASE("smoothing by columns gives the weighted sums on every grid and neighbourhood") {
  for (unsigned variant = 0; variant < 48; ++variant) {
    CAPTURE(variant);
    const auto has = [&](unsigned bit) { return (variant & bit) != 0; };
    const Grid grid{9, variant % 3 == 0 ? 7 : 8, has(1), has(2)};
    const auto weights = Neighbourhood{has(4), has(8)}.at(has(16) ? 2 : 4.5F);
    const Matrix<float> sums = make_rows(grid.units(), 1);
    std::vector<char> has_won(grid.units());
    for (int unit = 0; unit < grid.units(); ++unit) has_won[unit] = char(unit % 5 != 0);
    const cpu::Smoothing smoothing(grid, weights, sums, has_won);
    double worst = 0;
    for (int unit = 0; unit < grid.units(); ++unit) {
      double wanted = 0;
      for (int other = 0; other < grid.units(); ++other) {
        wanted += 1.0 * has_won[other] * weights.weight(grid.squared_distance(unit, other)) *
                  sums(other, 0);
      }
      const double error =
          std::abs(smoothing.column(unit % grid.width)(unit / grid.width, 0) - wanted);
      if (!(error <= worst)) worst = error;
    }
    CHECK_LE(worst, 2e-5);
  }
}

TEST_CASE_TEMPLATE("training follows the reference on every grid and neighbourhood", P,
                   TRAINING_PATHS) {
  const Matrix<float> rows = make_rows(200, 5);
  for (unsigned variant = 0; variant < 24; ++variant) {
    CAPTURE(variant);
    const auto has = [&](unsigned bit) { return (variant & bit) != 0; };
    MapTask task = task_for(rows, {11, variant % 3 == 0 ? 7 : 6, has(1), has(2)}, 2);
    task.options.online = has(4);
    task.options.neighbourhood = {.bubble = has(8), .cut_off = !has(16)};
    task.options.radius.exponential = task.options.rate.exponential = variant % 5 == 0;
    check_training<P>(task);
  }
}

TEST_CASE_TEMPLATE("training follows the reference for wide, sparse, holed and cosine rows", P,
                   TRAINING_PATHS) {
  const Matrix<float> wide = make_rows(150, 203);
  const data::SparseMatrix sparse = test::sparse_of(wide, 0.8F);
  const Matrix<float> holed = test::with_holes(make_rows(150, 9));
  const Matrix<float> narrow_holed = test::with_holes(make_rows(150, 3));
  data::AnyMatrix on_sphere = make_rows(150, 6);
  data::Preparation::fit(on_sphere, {.unit_length = true});
  for (const bool online : {false, true}) {
    for (const data::Rows& rows : {data::Rows(wide), data::Rows(sparse), data::Rows(holed),
                                   data::Rows(narrow_holed), data::Rows(on_sphere)}) {
      MapTask task = task_for(rows, {17, 16}, online ? 1 : 2);
      task.options.online = online;
      task.options.spherical = rows.columns() == 6;
      INFO(rows.columns(), " columns, online ", online);
      check_training<P>(task, 1e-4);
    }
  }
}

TEST_CASE("the CPU follows the reference for rows with weights") {
  const Matrix<float> dense = make_rows(150, 9);
  const data::SparseMatrix sparse = test::sparse_of(dense, 0.3F);
  const Matrix<float> holed = test::with_holes(dense);
  std::vector<float> weights(150);
  for (int row = 0; row < 150; ++row) weights[row] = float(row % 5) / 4;
  for (const bool online : {false, true}) {
    for (const data::Rows& rows : {data::Rows(dense), data::Rows(sparse), data::Rows(holed)}) {
      MapTask task = task_for(rows, {5, 4}, 1);
      task.options.online = online;
      task.weights = weights;
      const auto backend = make_cpu_backend();
      const auto trainer = backend->make_trainer(task);
      trainer->step(task.steps());
      CHECK_LE(reference::relative_error(trainer->units(), reference::train(task, 0, task.steps())),
               2e-5);
    }
  }
}

TEST_CASE_TEMPLATE("tall maps follow the reference", P, TRAINING_PATHS) {
  const Matrix<float> rows = make_rows(300, 5);
  for (const Grid grid : {Grid{3, 301}, Grid{2, 259, true, true}, Grid{5, 130, false, true}}) {
    check_training<P>(task_for(rows, grid, 2));
  }
}

TEST_CASE_TEMPLATE("data near 1e6 trains as well as fp32 can hold it", P, TRAINING_PATHS) {
  const auto far = [](float v, Index, Index) { return 1e6F + 100 * v; };
  const Matrix<float> rows = test::changed(make_rows(3000, 4), far);
  MapTask task = task_for(rows, {5, 4});
  task.start = test::changed(task.start, far);
  check_training<P>(task, 5e-4);
}

TEST_CASE_TEMPLATE("odd shapes train to finite units", P, TRAINING_PATHS) {
  const Matrix<float> one = test::matrix_of({{2}});
  const Matrix<float> few = make_rows(4, 3);
  const Matrix<float> copies = data::Rows(few).gather(30, [](Index) { return 0; });
  for (const data::Rows rows : {data::Rows(one), data::Rows(few), data::Rows(copies)}) {
    for (const Grid grid : {Grid{1, 1}, Grid{1, 9, true}, Grid{9, 1, false, true}, Grid{6, 6}}) {
      for (const bool online : {false, true}) {
        MapTask task = task_for(rows, grid, 1);
        task.options.online = online;
        check_training<P>(task);
        task.start = pca_start(data::HostRows(rows), grid);
        const Matrix<float> units = test::som_backends<P>()[0]->make_trainer(task)->finish();
        CHECK(std::ranges::all_of(units.values(), [](float v) { return std::isfinite(v); }));
      }
    }
  }
}

TEST_CASE_TEMPLATE("one epoch uses the first radius, and a column of zeros trains to 0", P,
                   TRAINING_PATHS) {
  const Matrix<float> rows = test::matrix_of({{0, 0}, {4, 0}});
  const MapTask task{
      rows,
      test::matrix_of({{1, 1}, {3, 1}, {9, 1}, {20, 1}}),
      {.grid = {4, 1}, .neighbourhood = {.bubble = true}, .radius = {1, 0.1F}, .epochs = 1}};
  // The last unit is out of reach, and keeps its vector.
  CHECK((test::som_backends<P>()[0]->make_trainer(task)->finish() ==
         test::matrix_of({{2, 0}, {2, 0}, {4, 0}, {20, 1}})));
}

TEST_CASE_TEMPLATE("training twice gives the same bits", P, TRAINING_PATHS) {
  const Matrix<float> rows = make_rows(6000, 10);
  const MapTask task = task_for(rows, {12, 12}, 4);
  const auto backend = backends::open_som(P::request().name);
  CHECK((backend->make_trainer(task)->finish() == backend->make_trainer(task)->finish()));
}

TEST_CASE("a map is the same on any number of threads") {
  const Matrix<float> rows = make_rows(500, 210);
  const int threads = cpu_threads();
  for (const bool online : {false, true}) {
    std::vector<Matrix<float>> runs;
    for (const int count : {1, 2}) {
      omp_set_num_threads(count);
      MapTask task = task_for(rows, {16, 16}, 2);
      task.start = pca_start(data::HostRows(rows), task.options.grid);
      task.options.online = online;
      runs.push_back(make_cpu_backend()->make_trainer(task)->finish());
    }
    CHECK((runs[0] == runs[1]));
  }
  omp_set_num_threads(threads);
}

TEST_CASE_TEMPLATE("a trainer places its rows as a search does", P, test::CudaFp32) {
  P::open();  // It reports the skip where there is no GPU.
  Matrix<float> rows = test::make_rows(9000, 5);
  std::ranges::fill(rows.row(3), NAN);
  rows(8, 1) = NAN;
  for (const Grid& grid : {Grid{6, 5, true}, Grid{100, 90}, Grid{1, 1}}) {
    const MapTask task{
        rows, test::make_rows(grid.units(), 5, 7), {.grid = grid, .radius = {2, 1}, .epochs = 2}};
    const auto backend = backends::open_som("cuda", {}, {.chunk_rows = 5000});
    const auto trainer = backend->make_trainer(task);
    const std::vector<Match> matches = backend->search(rows, trainer->finish(), euclidean);
    const Placement placement = trainer->place_rows().value_or(Placement{});
    CHECK((placement.winners == winners_of(matches)));
    CHECK((placement.hits == count_hits(grid, matches)));
    CHECK_EQ(placement.quality.quantization_error,
             doctest::Approx(quality(grid, matches).quantization_error));
    CHECK_EQ(placement.quality.topographic_error,
             doctest::Approx(quality(grid, matches).topographic_error));
  }
}

TEST_CASE_TEMPLATE("rows on the GPU give the host's PCA start", P, test::CudaFp32) {
  const auto backend = std::move(test::som_backends<P>()[0]);
  for (const Index columns : {1, 7, 64}) {
    Matrix<float> rows = test::changed(test::make_rows(2500, columns), [](float v, Index, Index x) {
      return 5 + v / float(1 + x);
    });
    rows(4, 0) = NAN;
    const Matrix<float> wanted = pca_start(data::HostRows(rows), {5, 4});
    const Matrix<float> found = pca_start(*backend->upload(rows), {5, 4});
    for (Index i = 0; i < wanted.size(); ++i)
      CHECK_LT(std::abs(found.values()[i] - wanted.values()[i]), 1e-5);
  }
}

}  // namespace texelnet::som
