#pragma once

#include "pages/generator.h"

namespace texelnet {

/// What the tools make pages from.
struct CorpusFiles {
  std::vector<std::string> fonts, texts, photographs;

  /// Adds the options to a CLI::App.
  template <class App>
  void declare(App& app) {
    app.add_option("--fonts", fonts)->required();
    app.add_option("--texts", texts, "UTF-8, one script in each")->required();
    app.add_option("--photographs", photographs)->required();
  }

  pages::Corpus read() const;
};

}  // namespace texelnet
