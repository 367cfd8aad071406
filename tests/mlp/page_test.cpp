// One suite for pages on all back ends.

#include "io/file/bundled.h"
#include "io/image/image.h"
#include "io/model/model_file.h"
#include "mlp/tiling.h"
#include "support/files.h"
#include "support/networks.h"

namespace texelnet::mlp {
namespace {

using test::check_page;
using test::make_image_model;
using test::make_noise;

/// Makes any engine work in small tiles.
class SmallTiles final : public PageEngine {
 public:
  SmallTiles(PageEngine& engine, Index side) : engine_(engine), side_(side) {}
  std::string method() const override { return engine_.method(); }
  Index max_side() const override { return side_; }
  void upload(GreyView tile) override {
    CHECK_LE(std::max(tile.rows(), tile.columns()), side_);
    engine_.upload(tile);
  }
  void run(bool keep_probability) override { engine_.run(keep_probability); }
  void download(const Rect& part, const PageOutputs& outputs) override {
    engine_.download(part, outputs);
  }
  void publish(Target& target) override { engine_.publish(target); }
  void share_contrast(std::optional<int> contrast) override { engine_.share_contrast(contrast); }

 private:
  PageEngine& engine_;
  Index side_;
};

/// Every operation, two stages, and taps on finer and coarser planes.
ImageModel make_staged_model(std::vector<Index> hidden = {20, 9}) {
  using enum Operation;
  Preprocessing made;
  made.planes = {{},
                 {contrast, Plane::page_level},
                 {mean, 2, {0, -1, -1}, 1},
                 {least, 3, {2, -1, -1}},
                 {greatest, 1, {0, -1, -1}, 2},
                 {sum, 2, {4, 3, -1}, 0, -0.5F},
                 {quotient, 0, {0, 2, 1}, 0, 0.1F},
                 {network, 1},
                 {network, 1},
                 {quotient, 1, {8, -1, 5}, 0, 0.5F},
                 {network, 3}};
  made.stages.push_back({{{6, 1, 0}, {6, -1, 2}, {5, 0, -1}, {4, 2, 2}, {1}},
                         test::make_network({5, 70, 2}, "tanh,sigmoid")});
  made.stages.push_back({{{9, 3, 1}, {7}, {3, 1, 1}}, test::make_network({3, 1}, "sigmoid")});
  made.pictures = 10;
  std::vector<Tap> taps{{10}, {10, -1, 0}, {9, 0, 1}, {7, -2, -2}, {1}, {3}};
  for (const Tap& tap : star_taps(2)) taps.push_back({6, tap.x, tap.y});
  hidden.insert(hidden.begin(), std::ssize(taps));
  hidden.push_back(1);
  return {made, taps, test::make_network(hidden, "relu,tanh,sigmoid")};
}

}  // namespace

TEST_CASE_TEMPLATE("pages of any size match the reference", P, ALL_PATHS) {
  const auto backend = P::open();
  const ImageModel model = make_image_model(5, {30}, "sigmoid,sigmoid");
  for (const auto& [width, height] :
       {std::pair{1, 1}, {3, 200}, {200, 3}, {129, 67}, {32, 64}, {9001, 2}}) {
    check_page(*backend, model, make_noise(width, height));
  }
}

TEST_CASE_TEMPLATE("image models of any shape match the reference", P, ALL_PATHS) {
  const auto backend = P::open();
  const GreyImage page = make_noise(75, 43);
  check_page(*backend, make_image_model(0, {3}, "tanh,identity"), page);
  check_page(*backend, make_image_model(2, {}, "sigmoid"), page);
  check_page(*backend, make_image_model(3, {50, 21}, "relu,tanh,sigmoid"), page);
  check_page(*backend, make_image_model(1, {100}, "relu,tanh"), page);
  check_page(*backend, make_image_model(2, {200, 9}, "tanh,relu,sigmoid"), page);
  check_page(*backend, make_image_model(1, {300, 5}, "sigmoid,softmax,identity"), page);
  for (const int reach : {29, Preprocessing::max_offset}) {
    const ImageModel far({}, {{0, -reach, 7}, {0, 3, reach}, {0, 0, 0}},
                         test::make_network({3, 4, 1}, "tanh,sigmoid"));
    check_page(*backend, far, page);
  }
}

TEST_CASE_TEMPLATE("tiles of any size leave no seam", P, ALL_PATHS) {
  const auto backend = P::open();
  const ImageModel model = make_image_model(5, {30}, "sigmoid,sigmoid");
  const auto engine = backend->load(model);
  const GreyImage page = make_noise(150, 101);
  const auto run = [&](Index side) {
    SmallTiles tiles(*engine, side);
    std::pair result{GreyImage(101, 150), Matrix<float>(101, 150)};
    run_page(tiles, model, page, {result.first, result.second});
    return result;
  };
  const auto whole = run(150);
  for (const Index side : {23, 64, 149}) CHECK((run(side) == whole));
}

TEST_CASE_TEMPLATE("staged models match the reference on pages of any size", P, ALL_PATHS) {
  const auto backend = P::open();
  for (const auto& [width, height] : {std::pair{1, 1}, {3, 200}, {261, 67}}) {
    check_page(*backend, make_staged_model(), make_noise(width, height));
  }
  check_page(*backend, make_staged_model({300, 30}), make_noise(37, 21));
}

TEST_CASE_TEMPLATE("a page with a wide black border gives the same mask for any tile size", P,
                   ALL_PATHS) {
  const auto backend = P::open();
  const ImageModel model = make_staged_model();
  const auto engine = backend->load(model);
  GreyImage page(211, 333);
  copy(make_noise(150, 101), page.view().block({170, 100, 150, 101}));
  const auto run = [&](Index side) {
    SmallTiles tiles(*engine, side);
    std::tuple result{GreyImage(211, 333), Matrix<float>(211, 333), Matrix<float>(27, 42, NAN)};
    run_page(tiles, model, page, {get<0>(result), get<1>(result), get<2>(result)});
    return result;
  };
  const auto whole = run(333);
  for (const Index side : {130, 201, 332}) CHECK((run(side) == whole));
}

TEST_CASE("a staged model comes back from its file, and an unsound one is refused") {
  const ImageModel model = make_staged_model();
  CHECK((io::decode_model(io::encode_model(io::MlpModel(model))).image == model));
  const auto refusal = [&](int number, const Plane& plane) {
    Preprocessing made = model.preprocessing();
    made.planes[number] = plane;
    return test::error_of([&] { ImageModel(made, model.taps(), model.network()); });
  };
  test::check_mentions(refusal(2, {Operation::mean, 2, {2, -1, -1}}), "does not come before");
  test::check_mentions(refusal(2, {Operation::mean, 6, {0, -1, -1}}), "cells a side");
  test::check_mentions(refusal(2, {Operation::mean, 40, {0, -1, -1}}), "level");
  test::check_mentions(refusal(6, {Operation::quotient, 0, {0, 2, 1}}), "weight");
  test::check_mentions(refusal(8, {}), "outputs of the stages");
}

TEST_CASE_TEMPLATE("paper matches the reference on the bundled page", P, ALL_PATHS) {
  const GreyImage page = io::decode_page(io::bundled_page()).grey;
  check_page(*P::open(), io::read_image_model("paper"), page.view().block({0, 0, 1152, 500}));
}

TEST_CASE_TEMPLATE("paper matches the reference on a real scan [data]", P, ALL_PATHS) {
  const GreyImage page = io::read_page(test::data_folder() / "pages/huckfinn.jpg").grey;
  check_page(*P::open(), io::read_image_model("paper"), page);
}

}  // namespace texelnet::mlp
