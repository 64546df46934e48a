// Recognizes file formats by their first bytes, so that an error message can name the format of a rejected file.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "neurite/detail/core/config.hpp"

namespace neurite::inline NEURITE_ABI::detail {

struct FileSignature {
  std::string_view prefix;
  std::string_view description;  // the format, and how to convert it
};

/// Returns the description of the first signature that `first_bytes` starts with.
template <std::size_t Count>
std::optional<std::string_view> find_signature(std::string_view first_bytes,
                                               const std::array<FileSignature, Count>& signatures) {
  for (const FileSignature& signature : signatures) {
    if (first_bytes.starts_with(signature.prefix)) return signature.description;
  }
  return std::nullopt;
}

/// Formats that are mistaken for safetensors.
inline constexpr auto model_file_signatures = std::to_array<FileSignature>({
    {"PK\x03\x04",
     "a ZIP archive, such as a PyTorch .pt or .pth checkpoint; write the weights with "
     "safetensors.torch.save_file(model.state_dict(), path)"},
    {"\x80",
     "a Python pickle, such as a PyTorch .pt checkpoint or a scikit-learn model; load it in Python and write the "
     "weights with safetensors' save_file"},
    {"\x08",
     "an ONNX model; write the original network's weights with safetensors.torch.save_file(model.state_dict(), "
     "path)"},
    {"\x89HDF", "an HDF5 file, such as a Keras model; write its weights with safetensors.numpy.save_file"},
    {"\x93NUMPY", "a NumPy array; write the weights with safetensors.numpy.save_file"},
    {"\x1F\x8B", "a gzip archive; decompress it with gunzip"},
    {"version ", "a Git LFS pointer; fetch the file with git lfs pull"},
});

}  // namespace neurite::inline NEURITE_ABI::detail
