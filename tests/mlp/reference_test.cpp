#include "mlp/reference.h"

#include "support/files.h"
#include "support/networks.h"

namespace texelnet::mlp {

TEST_CASE("the reference gives values worked out by hand") {
  const auto output = [](std::string_view activation, Index unit) {
    const Network network = test::make_network({2, 2}, activation)
                                .with_parameters(std::vector<float>{1, 2, -3, 0.5, 0.5, 0});
    return reference::run(network, Matrix<float>(1, 2, 0.5F)).values(0, unit);  // sums 2 and -1.25
  };
  CHECK_EQ(output("identity", 1), -1.25);
  CHECK_EQ(output("relu", 0), 2);
  CHECK_EQ(output("relu", 1), 0);
  CHECK_EQ(output("sigmoid", 0), doctest::Approx(0.880797078));
  CHECK_EQ(output("tanh", 1), doctest::Approx(-0.848283640));
  CHECK_EQ(output("softmax", 0), doctest::Approx(0.962673113));
}

TEST_CASE("a tap reads right and down, and stops at the edge") {
  const ImageModel model(
      {}, {{0, 1, 2}},
      test::make_network({1, 1}, "identity").with_parameters(std::vector<float>{1, 0}));
  GreyImage page(4, 3, 128);
  page(2, 1) = 0;
  page(3, 2) = 192;
  const Matrix<double> outputs = reference::run(model, page, {0, 0, 3, 4}).values;
  CHECK_EQ(outputs(0, 0), -1);
  CHECK_EQ(outputs(0, 1), 0);
  CHECK_EQ(outputs(3, 2), 0.5);
}

TEST_CASE("NaN and unwritten pixels never pass a comparison") {
  const reference::Outputs expected{{1, 1, 0.5}, {1, 1, 1.0}};
  CHECK_GT(reference::largest_error(Matrix<float>(1, 1, NAN), expected), 1e30);
  CHECK_EQ(reference::wrong_pixels(GreyImage(1, 1, 1), expected, 0.5F, 0.1), 1);
}

TEST_CASE("the paper's star has 41 taps within 11 x 11") {
  const ImageModel model = test::make_image_model(5, {}, "sigmoid");
  CHECK_EQ(model.taps().size(), 41);
  CHECK_EQ(model.reach(), 5);
}

TEST_CASE("layers that do not fit together are refused") {
  std::vector<Layer> layers = test::make_network({3, 4, 2}, "relu,relu").layers();
  std::swap(layers[0], layers[1]);
  test::check_mentions(test::error_of([&] { Network{layers}; }), "layer 2 takes 3 values");
}

}  // namespace texelnet::mlp
