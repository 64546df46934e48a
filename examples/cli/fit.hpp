// From the options to a learner.
#pragma once

#include <neurite/tabular/table_plan.hpp>

#include "cli/settings.hpp"

namespace cli {

/// Whether that model calls the progress callback, and so can be stopped.
inline bool reports_progress(const LearnerSettings& settings) {
  return settings.model == "mlp" || settings.model == "perceptron" || settings.model == "auto";
}

neurite::TableModel<float> fit(const neurite::TablePlan& plan, std::span<const neurite::Index> rows,
                               const LearnerSettings& settings, const neurite::ProgressCallback& on_progress);

}  // namespace cli
