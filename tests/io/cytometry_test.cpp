#include <cmath>

#include "io/table/fcs.h"
#include "io/table/spillover.h"
#include "support/fcs.h"
#include "support/files.h"
#include "support/maps.h"

namespace texelnet::io {
namespace {

data::Table fcs_table(const std::string& bytes, FcsFile::Values values = FcsFile::Values::linear) {
  const FcsFile file = FcsFile::in_memory(bytes);
  return file.read(0, file.cells(), values);
}

/// The root of a function that rises, by bisection.
double root_of(const std::function<double(double)>& function, double low, double high) {
  for (int round = 0; round < 80; ++round) {
    const double middle = (low + high) / 2;
    (function(middle) < 0 ? low : high) = middle;
  }
  return low;
}

/// The logicle scale as Gating-ML 2.0 defines it, for T = 262144, W = 0.5, M = 4.5 and A = 0.
double logicle_by_definition(double value) {
  const double w = 0.5 / 4.5;
  const double b = 4.5 * std::log(10.0);
  const double d = root_of([&](double x) { return 2 * std::log(x / b) + w * (b + x); }, 1e-9, b);
  const double c = std::exp(2 * w * (b + d));
  const auto shape = [&](double y) { return std::exp(b * y) - c * std::exp(-d * y); };
  const double a = 262144 / (shape(1) - shape(w));
  const double y =
      root_of([&](double x) { return a * (shape(x) - shape(w)) - std::abs(value); }, w, 4);
  return 4.5 * (value < 0 ? 2 * w - y : y);
}

}  // namespace

TEST_CASE("an FCS file may mix widths, and its data may end one too late") {
  for (const int excess : {0, 1}) {
    const std::string bytes = test::mixed_fcs(excess);
    CHECK((fcs_table(bytes, FcsFile::Values::stored).values ==
           test::matrix_of({{7, 256, 15}, {255, 512, 256}})));
    const data::Table table = fcs_table(bytes);
    CHECK((table.values == test::matrix_of({{7, 10, 15}, {255, 100, 256}})));
    CHECK_EQ(table.column("cd4|cd8"), 1);
    test::check_mentions(test::error_of([&] { table.column("CD3"); }), "Time, FL1 (CD4|CD8), FL2");
  }
  const std::string whole = test::mixed_fcs();
  test::check_mentions(test::error_of([&] { fcs_table(whole.substr(0, whole.size() - 1)); }),
                       "cut off");
}

TEST_CASE("an FCS file of doubles with equal names and no count of cells is read") {
  const std::array cells{1.5, -2.0, 3.0, 4.0};
  const data::Table table = fcs_table(test::fcs_bytes(
      "|$byteord|1,2,3,4|$datatype|D|$par|2|$p1n|A|$p1s|CD3|$p1b|64|$p2n|A|$p2s|CD3|$p2b|64|",
      {reinterpret_cast<const char*>(cells.data()), sizeof cells}));
  CHECK((table.values == test::matrix_of({{1.5, -2}, {3, 4}})));
  CHECK_EQ(table.column("A_2"), 1);
  test::check_mentions(test::error_of([&] { table.column("CD3"); }),
                       "give the name of the channel");
}

TEST_CASE("a spillover matrix compensates alike from the file and from any table") {
  const test::Scratch folder;
  const auto compensated = [](const data::Spillover& spillover) {
    data::Table table = fcs_table(test::mixed_fcs());
    compensate(table, {true, spillover});
    return table.values;
  };
  const Matrix<float> wanted = test::matrix_of({{7, 10, 10}, {255, 100, 206}});
  CHECK((compensated({}) == wanted));
  for (const char* text : {"FL1,FL2\n1,0.5\n0,1\n", "FL2,FL1,dye\n0.5,1,FL1\n1,0,FL2\n",
                           ";fl1;fl2\r\nfl2;0;100\r\nfl1;100;50\r\n",
                           "\tFL2 :: CD3\tFL1 :: CD4\nFL2 :: CD3\t1\t0\nFL1 :: CD4\t0,5\t1\n"}) {
    CHECK((compensated(read_spillover(folder.write("a.csv", text))) == wanted));
  }
  for (const auto& [text, cause] : {std::pair("FL1,FL2\n1,1\n1,1\n", "no inverse"),
                                    {"FL1,FL9\n1,0\n0,1\n", "FL9"},
                                    {"FL1,FL2\n2,0\n0,1\n", "diagonal"}}) {
    const Path path = folder.write("a.csv", text);
    test::check_mentions(test::error_of([&] { compensated(read_spillover(path)); }), cause);
  }
}

TEST_CASE("the transforms follow their definitions over the whole range") {
  Matrix<float> values(600, 1);
  for (Index i = 1; i < values.rows(); ++i)
    values(i, 0) = float((i % 2 == 0 ? 1e-4 : -1e-4) * std::pow(1.05, double(i)));
  for (const std::string_view name : {"logicle", "ArcSinh", "arcsinh:150"}) {
    Matrix<float> got = values;
    data::Transform::parse(name).apply(got.view(), std::array<Index, 1>{0});
    double worst = 0;
    for (Index i = 0; i < values.rows(); ++i) {
      const double wanted = name == "logicle"
                                ? logicle_by_definition(values(i, 0))
                                : std::asinh(values(i, 0) / (name == "ArcSinh" ? 5.0 : 150.0));
      if (const double error = std::abs(got(i, 0) - wanted); !(error <= worst)) worst = error;
    }
    CHECK_LE(worst, 1.5e-6);
  }
  for (const char* wrong : {"log", "arcsinh:0", "arcsinh:five", "logicle:1"})
    CHECK_THROWS_AS(data::Transform::parse(wrong), UsageError);
}

}  // namespace texelnet::io
