// One suite for pages on all back ends.

#include "io/bundled.h"
#include "io/image.h"
#include "io/model_file.h"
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

 private:
  PageEngine& engine_;
  Index side_;
};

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
  for (const int reach : {29, ImageModel::max_reach}) {
    const ImageModel far({Plane::grey}, {{0, -reach, 7}, {0, 3, reach}, {0, 0, 0}},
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
    run_page(tiles, model.reach(), page, {result.first, result.second});
    return result;
  };
  const auto whole = run(150);
  for (const Index side : {23, 64, 149}) CHECK((run(side) == whole));
}

TEST_CASE_TEMPLATE("the bundled model matches the reference on the bundled page", P, ALL_PATHS) {
  const GreyImage page = io::decode_page(io::bundled_page()).grey;
  check_page(*P::open(), io::read_image_model("paper"), page.view().block({0, 0, 1152, 500}));
}

TEST_CASE_TEMPLATE("the bundled model matches the reference on a real scan [data]", P, ALL_PATHS) {
  const GreyImage page = io::read_page(test::data_folder() / "pages/huckfinn.jpg").grey;
  check_page(*P::open(), io::read_image_model("paper"), page);
}

}  // namespace texelnet::mlp
