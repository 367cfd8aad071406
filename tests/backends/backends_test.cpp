#include <map>

#include "backends/trial.h"
#include "core/error.h"
#include "support/graphs.h"
#include "support/networks.h"

namespace texelnet::backends {

TEST_CASE("auto starts a GPU only for a job that pays for the start") {
  using Names = std::vector<std::string>;
  const mlp::ImageModel model = test::make_image_model(5, {30}, "sigmoid,sigmoid");
  CHECK((ranking(Job::pages(model, 2'000'000), 4) == Names{"cpu"}));
  CHECK((ranking(Job::pages(model, 1'000'000'000), 4) == Names{"cuda", "gl-compute", "cpu"}));
  const mlp::Network large = test::make_network({784, 256, 10}, "relu,softmax");
  CHECK((ranking(Job::rows(large, 1'000'000), 4) == Names{"cuda", "cpu"}));
}

TEST_CASE(
    "auto leaves a GPU, or fp16, only if a trial shows another choice to be clearly quicker") {
  const auto choice = [](const Request& first, const std::map<std::string, double>& times) {
    const auto label = [](const Request& one) {
      return one.name + " " + std::string(mlp::name(one.precision));
    };
    return label(quickest(first, 1, [&](const Request& one) { return times.at(label(one)); }));
  };
  const Request half{"cuda", mlp::Precision::fp16};
  CHECK_EQ(choice(half, {{"cuda fp16", 0.5}}), "cuda fp16");  // No other is even tried.
  CHECK_EQ(choice(half, {{"cuda fp16", 8}, {"cuda fp32", 4}, {"cpu fp32", 30}}), "cuda fp32");
  CHECK_EQ(choice(half, {{"cuda fp16", 8}, {"cuda fp32", 7}, {"cpu fp32", 30}}), "cuda fp16");
  CHECK_EQ(choice({"gl-compute"}, {{"gl-compute fp32", 20}, {"cpu fp32", 9}}), "cpu fp32");
  CHECK_EQ(choice({"gl-compute"}, {{"gl-compute fp32", 10}, {"cpu fp32", 9}}), "gl-compute fp32");
}

TEST_CASE_TEMPLATE("a tile of a graph can be timed", P, ALL_PATHS) {
  const double seconds = time_tile(*P::open(), test::random_graph(1), 64);
  CHECK((seconds >= 0 && std::isfinite(seconds)));
}

TEST_CASE("auto never takes a software renderer") {
  CHECK_FALSE(open({}, {.multiply_adds = 1e15, .suits_compute_shaders = true})->device().software);
}

TEST_CASE("fp16 is allowed with auto, and refused by a named back end that lacks it") {
  CHECK_EQ(open({"auto", mlp::Precision::fp16})->name(), "cpu");
  CHECK_THROWS_AS(open({"cpu", mlp::Precision::fp16}), UsageError);
}

TEST_CASE_TEMPLATE("a back end that is asked for by name is the one that runs", P, ALL_PATHS) {
  const auto backend = P::open();
  CHECK_EQ(backend->name(), P::request().name);
  CHECK((backend->precision() == P::request().precision));
}

}  // namespace texelnet::backends
