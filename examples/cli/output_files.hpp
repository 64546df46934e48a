// Keeps the tool from overwriting a user's file.
#pragma once

#include "settings.hpp"

namespace cli {

/// Throws, before any work is done, if an output is also an input or another output, cannot be written, or would
/// replace a file of another kind without --force.
void check_outputs(const Settings& settings);

/// Whether the model or the report goes to standard output, which the printed results must then avoid.
bool writes_to_standard_output(const Settings& settings);

}  // namespace cli
