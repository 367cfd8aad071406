// Lifts the text out of one page, with the installed library.

#include <texelnet/page_extractor.h>

#include <iostream>

int main(int argc, char** argv) try {
  if (argc < 3) {
    std::cerr << "usage: extract-page PAGE MASK [MODEL]\n";
    return 2;
  }
  const texelnet::PageExtractor extractor(argc > 3 ? argv[3] : "ink");
  const texelnet::ProcessedPage page = extractor.process(texelnet::read_colour_page(argv[1]));
  texelnet::write_mask(argv[2], page.mask);
  for (const texelnet::PageWarning& warning : page.warnings) std::cerr << warning.message << '\n';
  std::cout << argv[2] << ": made on " << extractor.backend() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
