#include "text/extract.h"

#include <fmt/core.h>

#include <map>

#include "command.h"
#include "core/error.h"
#include "io/image.h"
#include "io/image_folders.h"
#include "io/model_file.h"
#include "io/table.h"

namespace texelnet::cli {
namespace {

struct Arguments {
  std::vector<std::string> inputs;
  std::string output, model = "paper", probability;
  backends::Request request;
};

struct Item {
  io::Path page, mask;
};

/// Settles every output's name before any work is done.
std::vector<Item> plan(const Arguments& arguments) {
  const io::Path output = arguments.output;
  const bool to_folder = arguments.inputs.size() > 1 || !output.has_filename() ||
                         is_directory(output) || is_directory(io::Path(arguments.inputs[0]));
  if (!to_folder) {
    io::require_image_extension(output);
    io::require_writable(output);
  }
  std::vector<Item> items;
  std::map<io::Path, io::Path> sources;
  for (const std::string& input : arguments.inputs) {
    for (const io::Path& page : io::list_images(input)) {
      items.push_back({page, to_folder ? output / page.stem().concat(".png") : output});
      io::require_distinct(page, items.back().mask);
      if (const auto [first, fresh] = sources.emplace(items.back().mask, page); !fresh) {
        throw FileError(page,
                        fmt::format("its mask would overwrite that of {}", first->second.string()));
      }
    }
  }
  return items;
}

void check_probability_path(const io::Path& path, const std::vector<Item>& items) {
  if (items.size() > 1) throw UsageError("--probability takes one input");
  if (io::extension(path) != ".npy") io::require_image_extension(path);
  if (weakly_canonical(absolute(path)) == weakly_canonical(absolute(items[0].mask))) {
    throw UsageError("--probability and -o name the same file");
  }
  io::require_writable(path);
  io::require_distinct(items[0].page, path);
}

void write_probability(const io::Path& path, const Matrix<float>& values,
                       io::Resolution resolution) {
  if (io::extension(path) == ".npy") {
    io::write_table(path, values);
  } else {
    io::write_grey(path, text::shade(values), resolution);
  }
}

void run(const Arguments& arguments, Console& console) {
  const Stopwatch total;
  const std::vector<Item> items = plan(arguments);
  const bool keep_probability = !arguments.probability.empty();
  if (keep_probability) check_probability_path(arguments.probability, items);
  const mlp::ImageModel model = io::read_image_model(arguments.model);

  std::unique_ptr<mlp::Backend> backend;
  std::optional<text::Extractor> extractor;
  const Progress progress = console.progress("extracting");
  double network_seconds = 0;
  Index done = 0;
  for (const Item& item : items) {
    const io::Page page = io::read_page(item.page);
    if (!backend) {  // The first page shows how large the job is.
      backend = backends::open(arguments.request,
                               backends::Job::pages(model, page.grey.size() * std::ssize(items)));
      extractor.emplace(*backend, model);
    }
    const Stopwatch watch;
    const text::Extraction result = blaming(item.page, [&] {
      return extractor->extract(page.grey, keep_probability,
                                items.size() == 1 ? progress : Progress());
    });
    network_seconds += watch.seconds();

    if (item.mask.has_parent_path()) create_directories(item.mask.parent_path());
    io::write_mask(item.mask, result.mask, page.resolution);
    if (keep_probability)
      write_probability(arguments.probability, result.probability, page.resolution);
    if (progress) progress(++done, std::ssize(items));
  }

  Json result = describe(*backend);
  result.update({{"method", extractor->method()},
                 {"pages", items.size()},
                 {"network_seconds", network_seconds},
                 {"seconds", total.seconds()}});
  console.summary(
      result,
      fmt::format("{}: {:.1f} ms on {}, {:.0f} ms in all", arguments.output, 1e3 * network_seconds,
                  describe(*backend, extractor->method()), 1e3 * total.seconds()));
}

}  // namespace

void add_extract(const Command& parent) {
  const auto [command, arguments] =
      parent.add("extract", "Lift the text out of scanned pages", run);
  command.option("input", arguments.inputs, "Images, or folders of them").required();
  command
      .option("-o,--output", arguments.output,
              "The mask (.png, .tif, .pbm, .pgm, .bmp); for several pages, a folder")
      .required();
  command.option("-m,--model", arguments.model, "A bundled model's name, or a file");
  command.option("--probability", arguments.probability,
                 "Also write the network's output: an image, or .npy for exact values");
  command.backend_options(arguments.request);
}

}  // namespace texelnet::cli
