#pragma once

#include <optional>

#include "extract/plan.h"

/// What `--resume` goes by. A finished output is stamped with a hash of all that it was made from.
/// The stamp is an extended attribute, so it changes no byte, adds no file, and goes with its file.
namespace texelnet::extract {

/// Of the model and the options that change a result.
std::size_t hash_of_options(const Options& options);

/// Of that, and the file's name, size and times. Any replacement changes it, even by an older file.
std::size_t hash_of_input(const io::Path& input, std::size_t options_hash);

/// `tasks` are all those of one output. `warnings` has an entry for each.
void stamp_outputs(std::span<const Task> tasks, std::span<const std::vector<Warning>> warnings);

/// The warnings of each of the tasks, if their outputs are there and were made as they would be
/// now. A file system without extended attributes leaves only the files' times to go by.
std::optional<std::vector<std::vector<Warning>>> earlier_warnings(std::span<const Task> tasks);

bool can_be_stamped(const io::Path& output);

/// For a stamp, and for the way to another rank.
std::string encode_warnings(std::span<const Warning> warnings);
std::vector<Warning> decode_warnings(std::string_view bytes);

}  // namespace texelnet::extract
