// Groups the tensors of a PyTorch state_dict into modules, in execution order.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/cells/text.hpp"
#include "neurite/detail/core/checks.hpp"
#include "neurite/detail/core/format_text.hpp"
#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/serialization/safetensors.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// A Linear layer, or a BatchNorm in evaluation mode as an elementwise affine map.
struct TorchModule {
  std::string name;
  bool is_batch_norm;
  Matrix<double> weight;  // output_count x input_count; for a BatchNorm, one column of scale factors
  Vector<double> bias;
};

/// A module's name, split into its runs of digits and its other characters, without dots.
struct ModuleName {
  std::vector<std::pair<std::size_t, std::string>> numbers;  // (length, digits), so that 10 sorts after 2
  std::string letters;

  explicit ModuleName(std::string_view name) {
    for (std::size_t i = 0; i < name.size(); ++i) {
      if (!is_digit(name[i]) && name[i] != '.') letters += name[i];
      if (!is_digit(name[i])) continue;
      if (i == 0 || !is_digit(name[i - 1])) numbers.emplace_back();
      ++numbers.back().first;
      numbers.back().second += name[i];
    }
  }
};

/// Returns whether `second` has the index after that of `first`, in the same Sequential.
inline bool are_consecutive_modules(const std::string& first, const std::string& second) {
  const std::size_t index_offset = first.rfind('.') + 1;
  if (index_offset == first.size()) return false;
  const char* end = first.data() + first.size();
  std::uint32_t index = 0;
  const std::from_chars_result result = std::from_chars(first.data() + index_offset, end, index);
  return result.ptr == end && second == format_text("{}{}", first.substr(0, index_offset), index + 1);
}

/// The tensors of a state_dict. It tracks which have been consumed, so that none is silently ignored.
class StateDict {
 public:
  explicit StateDict(std::istream& stream) : file_(stream) {
    file_.read_data(stream);
    SafetensorsFile::check_end_of_stream(stream);
    restore_shared_tensors();
    for (const auto& [name, tensor] : file_.tensors) unused_names_.insert(name);
  }

  bool contains(const std::string& name) const { return file_.tensors.contains(name); }

  /// Returns a tensor, and marks it as consumed. Throws if it is missing or not finite.
  Matrix<double> consume_tensor(const std::string& name) {
    Matrix<double> values = file_.read_matrix<double>(name);
    check_finite_values(format_text("the tensor {}", quote(name)).c_str(), make_view(std::as_const(values)));
    unused_names_.erase(name);
    return values;
  }

  /// Consumes a tensor that must have `size` values. If it is missing, `default_value` fills the result.
  Vector<double> consume_vector(const std::string& name, Index size, std::optional<double> default_value = {}) {
    if (default_value && !contains(name)) return Vector<double>::Constant(size, *default_value);
    const Matrix<double> values = consume_tensor(name);
    if (values.size() != size)
      throw_error("the tensor {} has {} values; expected {}", quote(name), values.size(), size);
    return values.reshaped();
  }

  /// Consumes the named modules, or if `names` is empty all modules in numeric order. Throws if a tensor remains.
  std::vector<TorchModule> consume_modules(std::vector<std::string> names, double batch_norm_epsilon) {
    if (names.empty()) names = infer_module_order();
    std::vector<TorchModule> modules;
    modules.reserve(names.size());
    for (const std::string& name : names) {
      const bool is_batch_norm = contains(get_prefix(name) + "running_mean");
      modules.push_back(is_batch_norm ? consume_batch_norm(name, batch_norm_epsilon) : consume_linear(name));
    }
    if (!unused_names_.empty()) {
      throw_error("the tensor{} {} cannot be part of a stack of Linear and BatchNorm layers",
                  unused_names_.size() > 1 ? "s" : "", format_list({unused_names_.begin(), unused_names_.end()}));
    }
    return modules;
  }

 private:
  /// Returns the prefix of a module's tensor names. The root module has an empty name.
  static std::string get_prefix(const std::string& module_name) {
    return module_name.empty() ? module_name : module_name + ".";
  }

  TorchModule consume_linear(const std::string& name) {
    const std::string prefix = get_prefix(name);
    Matrix<double> weight = consume_tensor(prefix + "weight");
    if (file_.tensors.at(prefix + "weight").shape.size() != 2)
      throw_error("the module {} is neither Linear nor a BatchNorm with running statistics", quote(name));
    Vector<double> bias = consume_vector(prefix + "bias", weight.rows(), 0);
    return {name, false, std::move(weight), std::move(bias)};
  }

  /// y = scale x + (bias - scale mean), where scale = weight / sqrt(variance + epsilon).
  TorchModule consume_batch_norm(const std::string& name, double epsilon) {
    const std::string prefix = get_prefix(name);
    const Vector<double> mean = consume_tensor(prefix + "running_mean").reshaped();
    const Vector<double> variance = consume_vector(prefix + "running_var", mean.size());
    const Vector<double> weight = consume_vector(prefix + "weight", mean.size(), 1);
    const Vector<double> bias = consume_vector(prefix + "bias", mean.size(), 0);
    unused_names_.erase(prefix + "num_batches_tracked");
    const Vector<double> scale = weight.array() / (variance.array() + epsilon).sqrt();
    return {name, true, scale, bias - scale.cwiseProduct(mean)};
  }

  /// safetensors.torch.save_model stores a shared tensor once, and maps its other names to it in the metadata. It
  /// does not record whether they were transposed views, so only a module shared with its bias is unambiguous.
  void restore_shared_tensors() {
    std::map<std::string, std::string> aliases = file_.metadata;
    std::erase_if(aliases, [&](const auto& entry) {
      return contains(entry.first) || !contains(entry.second) || !entry.first.contains('.');
    });
    const auto get_bias_name = [](const std::string& name) { return name.substr(0, name.rfind('.') + 1) + "bias"; };
    for (const auto& [alias, stored_name] : aliases) {
      const auto shared_bias = aliases.find(get_bias_name(alias));
      if (shared_bias == aliases.end() || shared_bias->second != get_bias_name(stored_name)) {
        throw_error(
            "the tensor {} shares storage with {}, and the file does not record its layout; save a clone() of each "
            "tensor with save_file",
            quote(alias), quote(stored_name));
      }
      file_.tensors[alias] = file_.tensors[stored_name];
    }
  }

  /// Returns the module names sorted by their numbers. Throws unless they differ in those numbers alone.
  std::vector<std::string> infer_module_order() const {
    std::set<std::string> unique_names;
    for (const std::string& name : unused_names_) {
      const std::size_t dot_offset = name.rfind('.');
      const std::string suffix = name.substr(dot_offset + 1);
      if (suffix == "weight" || suffix == "running_mean")
        unique_names.insert(dot_offset == std::string::npos ? "" : name.substr(0, dot_offset));
    }
    std::vector<std::string> names(unique_names.begin(), unique_names.end());
    std::stable_sort(names.begin(), names.end(),
                     [](const auto& a, const auto& b) { return ModuleName(a).numbers < ModuleName(b).numbers; });
    for (std::size_t i = 1; i < names.size(); ++i) {
      const ModuleName previous(names[i - 1]);
      const ModuleName current(names[i]);
      if (previous.letters != current.letters || previous.numbers.empty() || previous.numbers == current.numbers) {
        throw_detailed_error(
            {.parameter = "modules", .hints = {{.option = "TorchOptions::modules"}}},
            "the names of the modules {} do not determine their order; list them in TorchOptions::modules",
            format_list(names));
      }
    }
    return names;
  }

  SafetensorsFile file_;
  std::set<std::string> unused_names_;
};

}  // namespace neurite::inline NEURITE_ABI::detail
