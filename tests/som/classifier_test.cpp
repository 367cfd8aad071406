#include "som/classifier.h"

#include "som/reference.h"
#include "support/maps.h"

namespace texelnet::som {
namespace {

/// Three overlapping classes of very different sizes.
ByClass make_classes(Index columns) {
  std::vector<Index> labels(700);
  for (Index y = 0; y < 700; ++y) labels[y] = y == 5 ? 2 : Index(y % 5 == 0);
  const Matrix<float> rows = test::changed(
      test::make_rows(700, columns),
      [&](float v, Index y, Index x) { return x < 3 ? v + float(labels[y]) : v / float(x); });
  return sort_by_class(rows, labels, 3);
}

constexpr std::array<Index, 3> counts{19, 4, 2};

}  // namespace

TEST_CASE("the paper's rate runs from 0.6 until it would fall below 0.02") {
  const PaperRule rule;
  CHECK_GE(rule.rate(rule.epochs - 1), 0.02F);
  CHECK_LT(rule.rate(rule.epochs), 0.02F);
}

TEST_CASE_TEMPLATE("cluster counts equal the reference's", P, TRAINING_PATHS) {
  const auto backend = backends::open_som(P::request().name);
  for (const Index columns : {1, 7, 150}) {
    const ByClass rows = make_classes(columns);
    for (const Index cap : {1, 12, 50, 1000}) {
      CHECK_EQ(backend->load(rows)->count_clusters(cap), reference::count_clusters(rows, cap));
    }
  }
  // The squared diameter is 100. Only from 10% on does the first row cover the second.
  const ByClass line{test::matrix_of({{0}, {3}, {10}, {4}, {4}}), {0, 3, 5}};
  CHECK_EQ(backend->load(line)->count_clusters(3), std::vector<Index>{3, 1});
  CHECK_EQ(backend->load(line)->count_clusters(2), std::vector<Index>{2, 1});
}

TEST_CASE_TEMPLATE("the sequential and parallel schedules follow the reference", P,
                   TRAINING_PATHS) {
  const auto backend = backends::open_som(P::request().name);
  for (const Index columns : {2, 21, 1100}) {
    const ByClass rows = make_classes(columns);
    const ByClass start = random_prototypes(rows, counts, 1);
    CHECK_EQ(start.counts(), std::vector<Index>{19, 4, 1});
    for (const Index block : {1, 37, 300, 5000}) {
      INFO(columns, " columns in blocks of ", block);
      const PaperRule rule{.epochs = 2, .block = block};
      CHECK_LE(reference::relative_error(backend->load(rows)->make_trainer(start, rule)->finish(),
                                         reference::train(rows, start, rule)),
               1e-5);
    }
  }
}

TEST_CASE_TEMPLATE("GLVQ follows the reference, and classifies better", P, TRAINING_PATHS) {
  const auto backend = backends::open_som(P::request().name);
  const ByClass rows = make_classes(21);
  ByClass prototypes = random_prototypes(rows, counts, 1);
  const auto loaded = backend->load(rows);
  const Glvq short_run{.epochs = 2, .batch = 300, .seed = 4};
  CHECK_LE(reference::relative_error(loaded->make_trainer(prototypes, short_run)->finish(),
                                     reference::train(rows, prototypes, short_run)),
           1e-4);
  const auto wrong = [&] {
    const std::vector<Index> found = classify(*backend, prototypes, rows.vectors);
    Index count = 0;
    for (Index row = 0; row < 700; ++row) count += Index(found[row] != rows.class_of(row));
    return count;
  };
  prototypes.vectors = loaded->make_trainer(prototypes, PaperRule{})->finish();
  const Index before = wrong();
  prototypes.vectors = loaded->make_trainer(prototypes, fitted({}, rows, prototypes))->finish();
  CHECK_LT(wrong(), before);
}

TEST_CASE_TEMPLATE("racing threads bring each prototype among its rows", P, test::CudaFp32) {
  const ByClass rows = make_classes(3);
  const ByClass start{Matrix<float>(3, 3, 40), {0, 1, 2, 3}};
  const auto backend = backends::open_som(P::request().name);
  const Matrix<float> trained =
      backend->load(rows)->make_trainer(start, PaperRule{.racing = true})->finish();
  for (Index i = 0; i < 9; ++i) CHECK_LE(std::abs(trained(i / 3, i % 3) - float(Index{i / 3})), 1);
}

TEST_CASE("precision, recall and F come from the confusion matrix") {
  const Confusion confusion(std::array<Index, 5>{0, 0, 0, 0, 1},
                            std::array<Index, 5>{0, 0, 0, 1, 1}, 3);
  CHECK_EQ(confusion.counts()(0, 1), 1);
  CHECK_EQ(confusion.accuracy(), 0.8);
  CHECK_EQ(confusion.precision(1), 0.5);
  CHECK_EQ(confusion.recall(0), 0.75);
  CHECK_EQ(confusion.f_measure(1), doctest::Approx(2.0 / 3));
  CHECK_EQ(confusion.f_measure(2), 0);
}

}  // namespace texelnet::som
