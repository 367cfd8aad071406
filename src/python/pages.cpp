#include <nanobind/stl/filesystem.h>
#include <unistd.h>

#include "extract/clean_page.h"
#include "extract/inference_pool.h"
#include "io/image/image.h"
#include "io/model/model_file.h"
#include "loaded.h"
#include "mlp/tiling.h"

namespace texelnet::python {
namespace {

using Channels = nb::ndarray<const std::uint8_t, nb::ndim<3>, nb::c_contig, nb::device::cpu>;

/// From grey and alpha, RGB, or RGBA, as files are read.
GreyImage grey_of(const Channels& image) {
  const auto channels = Index(image.shape(2));
  GreyImage grey(Index(image.shape(0)), Index(image.shape(1)));
#pragma omp parallel for
  for (Index i = 0; i < grey.size(); ++i) {
    const std::uint8_t* pixel = image.data() + i * channels;
    const auto tone = [&](Index channel) {
      return channels == 3 ? pixel[channel] : io::over_white(pixel[channel], pixel[channels - 1]);
    };
    grey.values()[i] = channels == 2 ? std::uint8_t(tone(0)) : io::luma(tone(0), tone(1), tone(2));
  }
  return grey;
}

class Extractor {
 public:
  /// An empty `precision` was not named.
  Extractor(const io::Path& model, const std::string& backend, const std::string& precision,
            bool probability)
      : model_(io::read_image_model(model)), probability_(probability) {
    const auto wanted = precision == "fp16" ? mlp::Precision::fp16 : mlp::Precision::fp32;
    request_ = extract::with_default_precision({backend, wanted, {}, !precision.empty()}, model_,
                                               probability);
  }

  /// A forked process has none of the pool's threads, and must not wait for them.
  ~Extractor() {
    if (process_ != getpid())
      static_cast<void>(pool_.release());  // NOLINT(bugprone-unused-return-value)
  }
  Extractor(const Extractor&) = delete;
  Extractor& operator=(const Extractor&) = delete;

  nb::object on_host(const HostArray<std::uint8_t>& array, bool grey, nb::handle report) {
    const GreyView page = view_of(array);
    io::require_within_limit(page.columns(), page.rows());
    extract::Extraction result = without_gil([&] {
      std::call_once(started_,
                     [&] { pool_ = std::make_unique<extract::InferencePool>(model_, request_); });
      extract::Extraction found = pool_->extract_watched(page, probability_, watching(report));
      if (grey) found.mask = extract::clean_page(page, found.mask);
      return found;
    });
    return probability_ ? to_numpy(std::move(result.probability))
                        : to_numpy(std::move(result.mask));
  }

  /// `probability` is None unless it was asked for. Returns false for a page that needs the host:
  /// the tiles of a staged model share a contrast that is measured there.
  bool on_gpu(nb::handle page, nb::handle mask, nb::handle probability) {
    backends::Request request = request_;
    request.name = "cuda";
    request.gpu = gpu_of(page);
    return loaded_.use(model_, request, {}, [&](mlp::PageEngine& engine, void* stream) {
      const auto grey = borrow<const std::uint8_t>(page, stream);
      if (!model_.is_plain() && Index(std::max(grey.shape(0), grey.shape(1))) > engine.max_side())
        return false;
      const auto marks = borrow<std::uint8_t>(mask, nullptr);
      const auto values = probability_ ? borrow<float>(probability, nullptr) : Array<float>();
      const GilRelease scope;
      mlp::run_page(engine, model_, view_of(grey),
                    {view_of(marks), probability_ ? view_of(values) : MatrixView<float>()});
      return true;
    });
  }

 private:
  mlp::ImageModel model_;
  bool probability_;
  pid_t process_ = getpid();
  backends::Request request_;
  std::once_flag started_;
  std::unique_ptr<extract::InferencePool> pool_;
  Loaded<mlp::PageEngine> loaded_;
};

}  // namespace

void bind_pages(nb::module_& module) {
  module.def("read_page", [](const io::Path& path) {
    return to_numpy(without_gil([&] { return io::read_page(path).grey; }));
  });
  module.def("grey_of", [](const Channels& image) {
    return to_numpy(without_gil([&] { return grey_of(image); }));
  });
  nb::class_<Extractor>(module, "Extractor")
      .def(nb::init<const io::Path&, const std::string&, const std::string&, bool>())
      .def("on_host", &Extractor::on_host)
      .def("on_gpu", &Extractor::on_gpu, nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace texelnet::python
