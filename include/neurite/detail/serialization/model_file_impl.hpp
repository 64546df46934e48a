// Definitions for io/model_file.hpp.
#pragma once

#include <filesystem>
#include <fstream>
#include <istream>
#include <ostream>
#include <string>

#include "neurite/detail/core/throw_error.hpp"
#include "neurite/detail/serialization/common_codecs.hpp"
#include "neurite/detail/serialization/distance_model_codecs.hpp"
#include "neurite/detail/serialization/file_format.hpp"
#include "neurite/detail/serialization/file_reader.hpp"
#include "neurite/detail/serialization/model_archive.hpp"
#include "neurite/detail/serialization/network_codecs.hpp"
#include "neurite/detail/serialization/safetensors.hpp"
#include "neurite/detail/serialization/table_codecs.hpp"
#include "neurite/io/files.hpp"
#include "neurite/io/model_file.hpp"

namespace neurite::inline NEURITE_ABI {

namespace detail {

template <class Model>
std::string serialize_model(const Model& model) {
  SafetensorsWriter file;
  write_model(OutputArchive(file), model);
  return serialize_with_checksum(file, dtype_name<typename Model::Scalar>);
}

NEURITE_OUTLINE inline void write_model_bytes(std::ostream& stream, const std::string& bytes) {
  stream.write(bytes.data(), std::ssize(bytes));
  stream.flush();
  if (!stream) throw_error("cannot write the model to the stream");
}

}  // namespace detail

template <SerializableModel Model>
void save(const Model& model, const std::filesystem::path& path) {
  replace_file(path, detail::serialize_model(model));
}

template <SerializableModel Model>
void save(const Model& model, std::ostream& stream) {
  detail::write_model_bytes(stream, detail::serialize_model(model));
}

template <SerializableModel Model>
Model load(std::istream& stream) {
  const detail::SafetensorsFile file = detail::read_and_verify(stream);
  detail::check_model_type(file, detail::Codec<Model>::kind, detail::dtype_name<typename Model::Scalar>);
  return detail::Codec<Model>::read(detail::InputArchive(file));
}

template <SerializableModel Model>
Model load(const std::filesystem::path& path) {
  return detail::read_file(path, [](std::istream& stream) {
    Model model = load<Model>(stream);
    detail::SafetensorsFile::check_end_of_stream(stream);
    return model;
  });
}

NEURITE_API ModelFileInfo read_model_info(std::istream& stream) {
  const detail::SafetensorsFile file = detail::read_and_verify(stream);
  const detail::InputArchive archive(file);
  ModelFileInfo info{
      archive.read_string("kind"), archive.read_string("scalar"), detail::read_format_version(file), {}};
  for (const auto& [name, tensor] : file.tensors) info.tensor_shapes[name] = tensor.shape;
  return info;
}

NEURITE_API ModelFileInfo read_model_info(const std::filesystem::path& path) {
  return detail::read_file(path, [](std::istream& stream) { return read_model_info(stream); });
}

NEURITE_API bool is_model_file(const std::filesystem::path& path) {
  try {
    std::ifstream stream = detail::open_input_file(path);
    return detail::has_model_format(detail::SafetensorsFile(stream));
  } catch (const Error&) {
    return false;
  }
}

#ifdef NEURITE_COMPILED
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are type and template names
#define NEURITE_INSTANTIATE(Model)                                \
  template void save(const Model&, const std::filesystem::path&); \
  template void save(const Model&, std::ostream&);                \
  template Model load<Model>(std::istream&);                      \
  template Model load<Model>(const std::filesystem::path&);
#define NEURITE_INSTANTIATE_BOTH_SCALARS(Model) NEURITE_INSTANTIATE(Model<float>) NEURITE_INSTANTIATE(Model<double>)
// NOLINTEND(bugprone-macro-parentheses)
NEURITE_FOR_EACH_SERIALIZABLE_MODEL(NEURITE_INSTANTIATE_BOTH_SCALARS)
#undef NEURITE_INSTANTIATE_BOTH_SCALARS
#undef NEURITE_INSTANTIATE
#endif

}  // namespace neurite::inline NEURITE_ABI
