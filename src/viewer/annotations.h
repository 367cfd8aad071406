#pragma once

#include "viewer/scene.h"

/// Words, legends and widgets, between `Interface::begin` and `end`. Users' text is only ever
/// drawn.
namespace texelnet::viewer {

/// The height of a line of text.
float em();

/// `anchor` is the part of the words that lies at `at`: (0, 0) their top left corner.
void label(glm::vec2 at, const std::string& words, glm::vec2 anchor = {0, 0});

/// Cut to about this many letters, with a full stop to show it.
std::string shortened(const std::string& words, std::size_t letters);

/// Over `area`, and cut to its width.
void caption(const Area& area, const std::string& words);

void outline(const Area& area);

/// A bar of the colour scale, from its share `first` on, between the values at its ends.
void legend(const Area& line, const std::string& low, const std::string& high, float first = 0);
void legend(const Area& line, glm::vec2 range, float first = 0);

/// Squares of colour, each before its name, from `at` to the right.
void swatches(glm::vec2 at, const std::vector<std::pair<glm::vec4, std::string>>& keys);

// These go into the panel.

void say(const std::string& words);
void hint(const std::string& words);
void heading(const std::string& words);

/// Whether it was clicked, or its key typed.
bool button(const char* name, const Input& input, char key);

/// Radio buttons, which the keys from 1 on also choose.
void choice(int& chosen, std::span<const std::string> names, const Input& input);

/// Errors against steps, on a logarithmic scale.
void curve(const std::string& name, std::span<const glm::vec2> points, const std::string& unit,
           float last_step);

}  // namespace texelnet::viewer
