#include <hwy/targets.h>

#include "som/cpu_backend.h"
#include "som/reference.h"
#include "support/maps.h"

namespace texelnet::som {
namespace {

using test::changed;
using test::make_rows;

template <class P>
void check_search(const data::Rows& rows, const Matrix<float>& units) {
  for (const auto& backend : test::som_backends<P>()) {
    INFO(rows.rows(), " x ", rows.columns(), " against ", units.rows());
    CHECK_LE(reference::search_error(rows, units, backend->search(rows, units, euclidean)),
             reference::search_tolerance);
  }
}

}  // namespace

TEST_CASE_TEMPLATE("the search finds the reference's units at any size", P, TRAINING_PATHS) {
  for (const auto [rows, columns, units] : std::vector<std::array<Index, 3>>{{1, 1, 1},
                                                                             {5, 1, 2},
                                                                             {300, 2, 33},
                                                                             {257, 3, 700},
                                                                             {500, 12, 256},
                                                                             {130, 13, 257},
                                                                             {600, 32, 1024},
                                                                             {90, 61, 100},
                                                                             {150, 130, 520},
                                                                             {70, 784, 300},
                                                                             {9, 3001, 5}}) {
    check_search<P>(make_rows(rows, columns), make_rows(units, columns, 7));
  }
}

TEST_CASE_TEMPLATE("the search is exact for rows far from all units, and for large copies", P,
                   TRAINING_PATHS) {
  const Matrix<float> units = make_rows(70, 9, 7);
  check_search<P>(
      changed(make_rows(600, 9), [](float v, Index y, Index) { return v * float(1 + y); }), units);
  if (backends::capabilities(P::open()->name()).on_host) return;
  // These pass through the whole ring of pinned buffers, with and without padding.
  for (const Index columns : {15, 16}) {
    const Matrix<float> rows = make_rows(400'000, columns);
    const Matrix<float> few = make_rows(3, columns, 7);
    CHECK_LE(reference::search_error(rows, few,
                                     test::som_backends<P>()[0]->search(rows, few, euclidean)),
             reference::search_tolerance);
  }
}

TEST_CASE_TEMPLATE("the search is exact far from the origin, and at mixed scales", P,
                   TRAINING_PATHS) {
  using Change = float (*)(float, Index, Index);
  for (const Change change : std::initializer_list<Change>{
           [](float v, Index, Index) { return 1e6F + 10 * v; },
           [](float v, Index, Index x) { return v * std::pow(10.0F, float(x % 9 - 3)); },
           [](float v, Index y, Index x) { return x == 0 ? 1e5F * float(y % 2) : v; },
           [](float v, Index y, Index) { return y == 11 ? 1e9F * v : v; },
           [](float v, Index, Index) { return 1e-12F * v; },
           [](float v, Index, Index) { return 1e15F * v; }}) {
    check_search<P>(changed(make_rows(300, 20), change), changed(make_rows(1300, 20, 7), change));
  }
}

TEST_CASE_TEMPLATE("the search tells apart units that fp16 cannot", P, TRAINING_PATHS) {
  const Matrix<float> centres = make_rows(8, 40, 5);
  for (const float spread : {1e-2F, 1e-3F, 1e-4F, 1e-5F}) {
    const auto around = [&](float size) {
      return [&, size](float v, Index y, Index x) { return centres(y / 37 % 8, x) + size * v; };
    };
    const Matrix<float> units = changed(make_rows(900, 40, 7), around(spread));
    check_search<P>(changed(make_rows(300, 40), around(spread)), units);
    check_search<P>(changed(make_rows(300, 40), around(0.3F)), units);
  }
}

TEST_CASE_TEMPLATE("of equal units the first wins, at distance 0 even when offset by 1e4", P,
                   TRAINING_PATHS) {
  const Matrix<float> rows =
      changed(make_rows(3, 5), [](float v, Index, Index) { return v + 1e4F; });
  const Matrix<float> units = data::Rows(rows).gather(2000, [](Index i) { return i % 3; });
  for (const auto& backend : test::som_backends<P>()) {
    const std::vector<Match> matches = backend->search(rows, units, euclidean);
    for (int row = 0; row < 3; ++row) {
      CHECK_EQ(matches[row].unit, row);
      CHECK_EQ(matches[row].second, row + 3);
      CHECK_EQ(matches[row].distance, 0);
    }
  }
}

TEST_CASE_TEMPLATE("missing cells are left out of the distance", P, TRAINING_PATHS) {
  check_search<P>(test::with_holes(make_rows(200, 5)), make_rows(150, 5, 7));
  check_search<P>(test::with_holes(make_rows(50, 200)), make_rows(70, 200, 7));
  const auto matches =
      test::som_backends<P>()[0]->search(test::matrix_of({{1, NAN, 3}, {NAN, NAN, NAN}}),
                                         test::matrix_of({{0, 0, 0}, {1, 99, 5}}), euclidean);
  CHECK_EQ(matches[0].unit, 1);
  CHECK_EQ(matches[0].distance, 2);
  CHECK_EQ(matches[1].unit, -1);
}

TEST_CASE_TEMPLATE("sparse rows find the units of their dense form", P, TRAINING_PATHS) {
  check_search<P>(test::sparse_of(make_rows(200, 90), 0.9F), make_rows(50, 90, 7));
}

TEST_CASE_TEMPLATE("many rows go through every block's pipeline several times", P, TRAINING_PATHS) {
  const Matrix<float> rows = make_rows(70'001, 6);
  const Matrix<float> units = make_rows(300, 6, 7);
  const auto matches = test::som_backends<P>()[0]->search(rows, units, euclidean);
  CHECK_LE(reference::search_error(rows, units, matches), reference::search_tolerance);
}

TEST_CASE("the search is right in every instruction set") {
  const Matrix<float> rows = make_rows(100, 75);
  const Matrix<float> units = make_rows(40, 75, 7);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    CHECK_LE(
        reference::search_error(rows, units, make_cpu_backend()->search(rows, units, euclidean)),
        reference::search_tolerance);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("the reference measures in any norm, and notices a wrong match") {
  const Matrix<float> rows = test::matrix_of({{0, 0}});
  const Matrix<float> units = test::matrix_of({{3, 4}, {0, 5.5}, {3.9, 3.9}});
  CHECK_EQ(reference::search(rows, units)[0].distance, 5);
  CHECK_EQ(reference::search(rows, units, 1)[0].unit, 1);
  CHECK_EQ(reference::search(rows, units, INFINITY)[0].unit, 2);
  CHECK_GT(reference::search_error(rows, units, std::array{Match{0, 2, 5}}), 1e-3);
  CHECK_GT(reference::search_error(rows, units, std::array{Match{0, 1, NAN}}), 1);
}

}  // namespace texelnet::som
