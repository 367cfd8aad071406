#include <nanobind/stl/filesystem.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "extract/clean_job.h"
#include "extract/extract_job.h"
#include "extract/page_pixels.h"
#include "extract/pipeline.h"
#include "extract/region_files.h"
#include "loaded.h"
#include "mlp/tiling.h"

namespace texelnet::python {
namespace {

using Channels = nb::ndarray<const std::uint8_t, nb::ndim<3>, nb::c_contig, nb::device::cpu>;

/// An empty `precision` was not named.
backends::Request page_request(const std::string& backend, const std::string& precision) {
  return {backend,
          precision == "fp16" ? mlp::Precision::fp16 : mlp::Precision::fp32,
          {},
          !precision.empty()};
}

class Extractor {
 public:
  Extractor(const io::Path& model, const std::string& backend, const std::string& precision,
            bool probability)
      : model_(extract::read_page_model(model)),
        probability_(probability),
        request_(extract::with_default_precision(page_request(backend, precision), model_,
                                                 probability)) {}

  /// A forked process has none of the pool's threads, and must not wait for them.
  ~Extractor() {
    if (process_ != getpid())
      static_cast<void>(pool_.release());  // NOLINT(bugprone-unused-return-value)
  }
  Extractor(const Extractor&) = delete;
  Extractor& operator=(const Extractor&) = delete;

  /// `image` is a path or an array of channels. Returns the mask, the grey page, the probability,
  /// and the regions, pictures and warnings as JSON.
  nb::tuple on_host(nb::handle image, bool guard, bool grey, bool regions, nb::handle report) {
    Channels array;
    const io::Path path = nb::try_cast(image, array, false) ? "" : nb::cast<io::Path>(image);
    extract::PageResult page = without_gil([&] {
      std::call_once(started_,
                     [&] { pool_ = std::make_unique<extract::InferencePool>(model_, request_); });
      return extract::process_page(
          array.is_valid() ? page_of(array) : io::read_page(path, model_.colours()),
          pool_->runner(watching(report)),
          {.guard = guard, .grey = grey, .regions = regions, .probability = probability_});
    });
    const nlohmann::ordered_json layout{{"regions", extract::to_json(page.regions)},
                                        {"pictures", extract::to_json(page.pictures)},
                                        {"warnings", extract::to_json(page.warnings)}};
    return nb::make_tuple(to_numpy(std::move(page.mask)), to_numpy(std::move(page.grey)),
                          to_numpy(std::move(page.probability)), layout.dump());
  }

  /// Other models need the host, for their guard or their preprocessing.
  bool stays_on_gpu() const { return model_.is_plain(); }

  /// `probability` is None unless it was asked for.
  void on_gpu(nb::handle page, nb::handle mask, nb::handle probability) {
    backends::Request request = request_;
    request.name = "cuda";
    request.gpu = gpu_of(page);
    const mlp::ImageModel& model = *model_.windowed();
    loaded_.use(model, request, {}, [&](mlp::PageEngine& engine, void* stream) {
      const auto grey = borrow<const std::uint8_t>(page, stream);
      const auto marks = borrow<std::uint8_t>(mask, nullptr);
      const auto values = probability_ ? borrow<float>(probability, nullptr) : Array<float>();
      const GilRelease scope;
      mlp::run_page(engine, model, view_of(grey),
                    {view_of(marks), probability_ ? view_of(values) : MatrixView<float>()});
    });
  }

 private:
  io::Page page_of(const Channels& array) const {
    return extract::page_from_pixels(
        extract::PixelView::interleaved(array.data(), Index(array.shape(2)), Index(array.shape(1)),
                                        Index(array.shape(0))),
        model_.colours());
  }

  extract::PageModel model_;
  bool probability_;
  backends::Request request_;
  pid_t process_ = getpid();
  std::once_flag started_;
  std::unique_ptr<extract::InferencePool> pool_;
  Loaded<mlp::PageEngine> loaded_;
};

/// Returns the report as JSON.
std::string extract_page_files(const std::vector<io::Path>& inputs, const nb::dict& given,
                               nb::handle report) {
  const auto text = [&](const char* name) {
    return given[name].is_none() ? std::string() : nb::cast<io::Path>(given[name]).string();
  };
  extract::Options options{.inputs = {inputs.begin(), inputs.end()},
                           .output = text("output"),
                           .format = text("format"),
                           .probability = text("probability"),
                           .regions = text("regions"),
                           .overlay = text("overlay"),
                           .model = text("model")};
  const Parameters parameters(given);
  parameters.flag("grey", options.grey);
  parameters.flag("keep_pictures", options.keep_pictures);
  parameters.flag("guard", options.guard);
  parameters.flag("resume", options.resume);
  parameters.number("dpi", options.dpi, 10, 10'000);
  const backends::Request request = page_request(text("backend"), text("precision"));
  return without_gil([&] {
    return to_json(extract::extract_files(options, request, {.progress = watching(report)}))
        .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  });
}

/// Returns the report as JSON.
std::string clean_page_files(const std::vector<io::Path>& inputs, const io::Path& output,
                             const nb::dict& given, nb::handle report) {
  auto options = Parameters(given).settings<extract::CleanOptions>();
  options.files.inputs = {inputs.begin(), inputs.end()};
  options.files.output = output;
  const backends::Request request = page_request(nb::cast<std::string>(given["backend"]), "");
  return without_gil([&] {
    return to_json(extract::clean_files(options, request, {.progress = watching(report)}))
        .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  });
}

}  // namespace

void bind_pages(nb::module_& module) {
  module.def("read_page", [](const io::Path& path) {
    return to_numpy(without_gil([&] { return io::read_page(path).grey; }));
  });
  module.def("clean_files", clean_page_files);
  module.def("extract_files", extract_page_files);
  nb::class_<Extractor>(module, "Extractor")
      .def(nb::init<const io::Path&, const std::string&, const std::string&, bool>())
      .def("on_host", &Extractor::on_host)
      .def("stays_on_gpu", &Extractor::stays_on_gpu)
      .def("on_gpu", &Extractor::on_gpu, nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace texelnet::python
