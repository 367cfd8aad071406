#include "bench/network_bench.h"
#include "support/files.h"
#include "support/networks.h"

namespace texelnet::bench {

TEST_CASE("a timing leaves out the warm-up, and divides by the repeats") {
  int runs = 0;
  int samples = 0;
  const Clock clock = [&](const Work& work) {
    const int before = runs;
    work();
    return (samples++ == 0 ? 1e-4 : 1e-5) * (runs - before);
  };
  const Timing timing = measure(
      clock, [&] { ++runs; }, 0);
  CHECK_EQ(timing.median, doctest::Approx(1e-5).scale(0));
  CHECK_EQ(runs, 21);
}

TEST_CASE("a report gives the same rows as text, CSV and JSON") {
  Report report("Title", {{"path", "path"}, {"seconds", "ms", "{:.1f}", 1e3}});
  report.add_row({{"path", "a,b"}, {"seconds", 0.25}});
  Json wrong{{"path", "wrong"}};
  CHECK_FALSE(report.check(wrong, 2e-5, mlp::Precision::fp32));
  report.add_row(wrong);
  test::check_mentions(report.text(), "| a,b   | 250.0 |\n| wrong |       |\n");
  test::check_mentions(report.text(), "was not timed");
  CHECK_EQ(report.csv(), "path,seconds\n\"a,b\",0.25\nwrong,\n");
  CHECK_EQ(report.json()["results"][0]["seconds"].get<double>(), 0.25);
}

TEST_CASE_TEMPLATE("the network benchmarks check and time a back end", P, ALL_PATHS) {
  const Options options{{P::request().name}, 0};
  for (const Report& report : {bench_extract(test::make_image_model(1, {4}, "sigmoid,sigmoid"),
                                             test::make_noise(50, 40), options),
                               bench_mlp({{5, 7, 2}}, 100, options)}) {
    CHECK(report.failures().empty());
    REQUIRE_FALSE(report.rows().empty());
    CHECK_GT(report.rows()[0].at("seconds").template get<double>(), 0);
    CHECK_EQ(report.text().find("software") != std::string::npos, P::open()->device().software);
  }
}

}  // namespace texelnet::bench
