// This file fails to compile when a released declaration disappears, or changes so that a program
// written against it would not compile. A release adds lines, and none is ever changed.

#include <texelnet/page_extractor.h>
#include <texelnet/texture_extractor.h>

#include <concepts>

namespace texelnet::released {

template <class P>
concept IsPage = requires(P page, const std::filesystem::path& path) {
  P{1, 1, std::vector<std::uint8_t>{0}};
  { page.width } -> std::same_as<int&>;
  { page.height } -> std::same_as<int&>;
  { page.pixels } -> std::same_as<std::vector<std::uint8_t>&>;
  { read_page(path) } -> std::same_as<P>;
  write_mask(path, page);
};

template <class E>
concept IsPageExtractor = std::movable<E> && requires(const E extractor, const std::string& name) {
  E();
  E(name);
  E(name, name);
  { extractor.extract(Page()) } -> std::same_as<Page>;
  { extractor.backend() } -> std::same_as<std::string>;
};

template <class E>
concept IsTextureExtractor = std::movable<E> && std::same_as<typename E::Function, void (*)()> &&
    std::same_as<typename E::Loader, TextureExtractor::Function (*)(const char*)> &&
    requires(E extractor, TextureExtractor::Loader loader, const std::string& model) {
  E(loader);
  E(loader, model);
  E(loader, model, E::FirstRow::top);
  E(loader, model, E::FirstRow::bottom);
  { extractor.extract(0U) } -> std::same_as<unsigned>;
};

static_assert(IsPage<Page>);
static_assert(IsPageExtractor<PageExtractor>);
static_assert(IsTextureExtractor<TextureExtractor>);

}  // namespace texelnet::released
