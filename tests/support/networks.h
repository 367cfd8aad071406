#pragma once

#include <doctest/doctest.h>

#include "backends/backends.h"

namespace texelnet::test {

/// Stands for one of `backends::paths()` in a test that runs on several.
template <int Number>
struct Path {
  static const backends::Request& request() { return backends::paths().at(Number).request; }
  static std::unique_ptr<mlp::Backend> open() { return backends::open(request()); }
};
using GlPasses = Path<0>;
using GlFragment = Path<1>;
using GlCompute = Path<2>;
using CudaFp32 = Path<3>;
using CudaFp16 = Path<4>;
using Cpu = Path<5>;

#define GL_PATHS test::GlPasses, test::GlFragment, test::GlCompute
#define TRAINING_PATHS test::CudaFp32, test::Cpu
#define ALL_PATHS GL_PATHS, test::CudaFp16, TRAINING_PATHS

/// With biases that are not zero. `activations` is a list such as "relu,softmax".
mlp::Network make_network(const std::vector<Index>& sizes, std::string_view activations,
                          std::uint64_t seed = 1);

/// Uniform from -1 to 1.
Matrix<float> make_rows(Index rows, Index columns, std::uint64_t seed = 2);

GreyImage make_noise(Index width, Index height, std::uint64_t seed = 3);

/// A star of taps, and a threshold that about half of a noisy page exceeds.
mlp::ImageModel make_image_model(int radius, std::vector<Index> hidden,
                                 std::string_view activations);

/// Outputs start as NaN, so that one never written shows.
Matrix<float> run(mlp::RowEngine& engine, const mlp::Network& network, const Matrix<float>& rows);

// These check a back end against the reference, at the tolerance of its precision.
void check_rows(mlp::Backend& backend, const mlp::Network& network, const Matrix<float>& rows);
void check_page(mlp::Backend& backend, const mlp::ImageModel& model, GreyView page);

}  // namespace texelnet::test

TYPE_TO_STRING_AS("gl-passes", texelnet::test::GlPasses);
TYPE_TO_STRING_AS("gl-fragment", texelnet::test::GlFragment);
TYPE_TO_STRING_AS("gl-compute", texelnet::test::GlCompute);
TYPE_TO_STRING_AS("cuda-fp32", texelnet::test::CudaFp32);
TYPE_TO_STRING_AS("cuda-fp16", texelnet::test::CudaFp16);
TYPE_TO_STRING_AS("cpu", texelnet::test::Cpu);
