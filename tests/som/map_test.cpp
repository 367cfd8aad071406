#include "som/map.h"
#include "jobs/map_job.h"

#include "data/columns.h"
#include "data/principal_axes.h"
#include "som/reference.h"
#include "support/maps.h"

namespace texelnet::som {

using doctest::Approx;
using test::make_rows;

TEST_CASE("a hexagonal unit has six neighbours at distance 1, whichever side is longer") {
  for (const Grid grid : {Grid{11, 7, true}, Grid{7, 11, true}, Grid{7, 6, true, true}}) {
    for (int unit = 0; unit < grid.units(); ++unit) {
      const int x = unit % grid.width;
      const int y = unit / grid.width;
      const bool inner =
          grid.toroid || (x > 0 && y > 0 && x < grid.width - 1 && y < grid.height - 1);
      const std::vector<int> around = grid.neighbours(unit);
      CHECK_EQ(around.size() == 6, inner);
      for (const int other : around) CHECK_EQ(grid.squared_distance(unit, other), 1);
    }
    // Below the second unit of an even row lie the first and the second of the next.
    const int below = grid.width;
    const std::array<Match, 5> matches{
        {{1, below, 1}, {1, below + 1, 2}, {1, below + 2, 3}, {1, 3, 6}, {}}};
    CHECK_EQ(quality(grid, matches).topographic_error, 0.5);
    CHECK_EQ(quality(grid, matches).quantization_error, 3);
  }
}

TEST_CASE("the U-matrix of a toroid shows an odd corner on the opposite edges") {
  Matrix<float> units(12, 1);
  units(0, 0) = 8;
  CHECK_EQ(u_matrix({4, 3, false, true}, units),
           std::vector<float>{8, 1, 0, 1, 1, 1, 0, 1, 1, 1, 0, 1});
  CHECK_EQ(u_matrix({4, 3}, units)[3], 0);
}

TEST_CASE("cooling follows somoclu's formulas") {
  CHECK_EQ(Cooling{10, 1}.at(3, 10), 7);
  CHECK_EQ(Cooling{10, 1}.at(9, 10), 1);
  CHECK_EQ(Cooling{16, 1, true}.at(5, 10), Approx(4));
  CHECK_EQ(Neighbourhood{}.at(2).weight(4), Approx(std::exp(-2)));
  CHECK_EQ(Neighbourhood{}.at(2).weight(5), 0);
}

TEST_CASE("a PCA start is a sheet through the mean, along the two largest components") {
  const Matrix<float> noise = make_rows(400, 3);
  const Matrix<float> rows = test::changed(
      noise, [&](float v, Index y, Index x) { return 100 + (x < 2 ? 9 * noise(y, 0) : v); });
  const Matrix<float> units = pca_start(data::HostRows(rows), {3, 5});
  const std::vector<data::Column> columns = data::describe_columns(rows);
  for (Index x = 0; x < 3; ++x) CHECK_EQ(units(7, x), Approx(columns[x].mean));
  const auto step = [&](Index unit, Index x) { return units(unit, x) - units(7, x); };
  CHECK_EQ(step(10, 0), Approx(0.8 * columns[0].deviation).epsilon(0.01));  // down the longer side
  CHECK_EQ(step(10, 1), Approx(step(10, 0)).epsilon(1e-3));
  CHECK_EQ(step(8, 2), Approx(4 * columns[2].deviation / 3).epsilon(0.01));
  CHECK_LT(std::abs(step(8, 0)), 0.02);
}

TEST_CASE("fewer rows than columns have as many axes as their rank") {
  const Matrix<float> rows = make_rows(2, 50);
  const data::PrincipalAxes found = data::principal_axes(data::HostRows(rows), 2, 100);
  CHECK_EQ(2 * found.deviations[0], Approx(reference::distance(rows.row(0), rows.row(1))));
  CHECK_LT(found.deviations[1], 1e-6);
}

TEST_CASE("units take their commonest label, and fall into connected clusters") {
  const std::array<Match, 5> matches{{{0}, {0}, {0}, {2}, {}}};
  Map map{.grid = {3, 1}};
  jobs::count_labels(map, winners_of(matches), std::vector<std::string>{"a", "b", "B", "", "a"});
  CHECK((map.labels == std::vector<std::string>{"b", "", ""}));
  jobs::count_labels(map, winners_of(matches), std::vector<std::string>{"A", "", "", "c", ""});
  CHECK((map.labels == std::vector<std::string>{"a", "", "c"}));
  CHECK((map.label_counts[0] == std::map<std::string, Index>{{"a", 2}, {"b", 2}}));
  CHECK_EQ(count_hits({3, 1}, matches), std::vector<Index>{3, 0, 1});
  const Matrix<float> units = test::matrix_of({{0}, {0.2}, {5}, {5.1}, {5.3}, {0.1}});
  CHECK_EQ(cluster_units({6, 1}, units, 3), std::vector<Index>{0, 0, 1, 1, 1, 2});
  CHECK_EQ(cluster_units({6, 1, false, true}, units, 2), std::vector<Index>{0, 0, 1, 1, 1, 0});
  CHECK_EQ(cluster_units({6, 1}, units, 99).back(), 5);
}

TEST_CASE("a preparation does to new rows what it did to its own, and can be undone") {
  const Matrix<float> rows = test::changed(make_rows(60, 4), [](float v, Index, Index x) {
    return x == 3 ? 7 : 50 + v * float(1 + 20 * x);
  });
  data::AnyMatrix fitted = rows;
  data::AnyMatrix applied = rows;
  const data::Preparation steps =
      data::Preparation::fit(fitted, {.scaling = data::Scaling::standard, .components = 3});
  steps.apply(applied);
  CHECK((std::get<0>(applied) == std::get<0>(fitted)));
  double variance = 0;
  for (const data::Column& column : data::describe_columns(fitted))
    variance += column.deviation * column.deviation;
  CHECK_EQ(variance, Approx(3));
  CHECK_LT(reference::relative_error(steps.restore(std::get<0>(fitted)), rows), 1e-5);
}

TEST_CASE("scaled sparse rows stay sparse, with the distances of their dense form") {
  data::AnyMatrix sparse = test::sparse_of(make_rows(40, 6), 0.5F);
  data::AnyMatrix dense = data::Rows(sparse).to_dense();
  for (data::AnyMatrix* data : {&sparse, &dense})
    data::Preparation::fit(*data, {.scaling = data::Scaling::standard});
  REQUIRE(data::Rows(sparse).sparse() != nullptr);
  const auto gap = [](const data::AnyMatrix& data) {
    const Matrix<float> rows = data::Rows(data).to_dense();
    return reference::distance(rows.row(0), rows.row(1));
  };
  CHECK_EQ(gap(sparse), Approx(gap(dense)));
}

TEST_CASE("deskewing stands a slanted stroke upright in the middle") {
  Matrix<float> pictures(2, 25);
  for (Index i = 0; i < 5; ++i) pictures(0, 6 * i) = 1;
  data::AnyMatrix data = pictures;
  data::Preparation::fit(data, {.picture_width = 5, .deskew = true});
  for (Index i = 0; i < 25; ++i) {
    CHECK_EQ(std::get<0>(data)(0, i), Approx(i % 5 == 2 ? 1 : 0));
    CHECK_EQ(std::get<0>(data)(1, i), 0);
  }
}

}  // namespace texelnet::som
