/// @file
/// The exception that the library throws, and its structured fields.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace neurite {

/// An option that would resolve an error.
struct OptionHint {
  std::string option;      ///< Its qualified C++ name, such as "CsvOptions::missing".
  std::string value = {};  ///< The value to set or add; empty if only the caller can choose it.
};

/// The parts of an error that a program can act on without parsing the message. A field that does not apply is
/// empty.
struct ErrorDetails {
  std::string parameter = {};               ///< The C++ name of the rejected argument or option.
  std::string value = {};                   ///< The rejected value or cell, as text.
  std::string file = {};                    ///< The file that was being read or written.
  std::optional<std::ptrdiff_t> line = {};  ///< The line of that file or stream, from 1.
  std::optional<std::ptrdiff_t> row = {};   ///< The row index in a matrix or table, from 0.
  std::string column = {};                  ///< The name of a table's column, or the index of a matrix's.
  std::vector<OptionHint> hints = {};       ///< Alternative options, each of which would resolve the error.
};

/// Thrown on misuse and invalid input, in every build type. It is declared outside the SIMD level's namespace, so
/// that any translation unit can catch it.
class Error : public std::runtime_error {
 public:
  /// Constructs an error whose `what()` is `message`.
  explicit Error(const std::string& message, ErrorDetails details = {})
      : std::runtime_error(message), details_(std::make_shared<const ErrorDetails>(std::move(details))) {}

  /// Returns a copy of the structured fields.
  ErrorDetails get_details() const { return details_ ? *details_ : ErrorDetails{}; }

 private:
  std::shared_ptr<const ErrorDetails> details_;  // shared, so that copying the exception cannot throw
};

}  // namespace neurite
