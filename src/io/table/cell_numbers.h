#pragma once

#include <optional>
#include <string_view>

/// What one cell of a text table says.
namespace texelnet::io {

/// A plain number, as programs write it. "nan" and "inf" count as numbers here.
std::optional<double> parse_double(std::string_view text, char decimal_mark = '.');
std::optional<float> parse_number(std::string_view text, char decimal_mark = '.');

/// A number as people and spreadsheets write it too: with separators of thousands, a typeset minus,
/// a sign of currency, as a percentage (45% is 0.45), or in brackets for a loss.
std::optional<double> parse_cell(std::string_view text, char decimal_mark);

/// With either decimal mark.
bool is_number_cell(std::string_view text);

/// Neither a number, nor empty, nor a mark for a missing value.
bool is_word_cell(std::string_view text);

/// The only decimal mark with which the cell is a number; 0 if it is one with both or neither.
char needed_decimal_mark(std::string_view text);

/// The mark in a cell such as "1.200" or "1,200", which is a thousand times greater with one
/// decimal mark than with the other; else 0.
char ambiguous_mark(std::string_view text);

/// The sign of currency in a cell, if it has one.
std::string_view currency_of(std::string_view text);

}  // namespace texelnet::io
