// The reader against the safetensors specification, through load_torch_regressor.
#include <sstream>

#include <neurite/io/torch.hpp>

#include "support/helpers.hpp"

namespace {

using namespace std::string_literals;

nr::MlpRegressorModel<float> load_bytes(const std::string& bytes) {
  std::istringstream stream(bytes);
  return nr::load_torch_regressor(stream, {.activation = nr::Linear{}});
}

std::string make_file(const std::string& header, const std::string& data) {
  const std::uint64_t length = header.size();
  return std::string(reinterpret_cast<const char*>(&length), sizeof length) + header + data;
}

std::string make_entry(const char* name, const char* dtype, const char* shape, int begin, int end) {
  return std::format(R"("{}":{{"dtype":"{}","shape":{},"data_offsets":[{},{}]}})", name, dtype, shape, begin, end);
}

float predict_at_two(const std::string& bytes) { return load_bytes(bytes).predict(Matrix<float>{{2}})(0, 0); }

}  // namespace

TEST_CASE("load_torch_regressor reads F16 and BF16 tensors, null metadata and a padded header") {
  const std::string header = "{" + make_entry("0.weight", "F16", "[1,1]", 0, 2) + "," +
                             make_entry("0.bias", "BF16", "[1]", 2, 4) + R"(,"__metadata__":null}   )";
  CHECK(predict_at_two(make_file(header, "\x00\x3E\x20\xC0"s)) == 1.5 * 2 - 2.5);
}

TEST_CASE("load_torch_regressor rejects what the safetensors specification forbids") {
  const std::string weight = make_entry("0.weight", "F16", "[1,1]", 0, 2);
  const auto check_rejected = [](const std::string& entries, std::size_t data_size, const char* message) {
    test::check_error([&] { load_bytes(make_file("{" + entries + "}", std::string(data_size, '\0'))); }, {message});
  };
  check_rejected(weight, 3, "more bytes follow");
  check_rejected(weight, 1, "truncated");
  check_rejected(weight + "," + weight, 2, "duplicate key");
  check_rejected(weight + R"(,"__metadata__":{"a":1})", 2, "__metadata__");
  check_rejected(weight + "," + make_entry("0.bias", "F16", "[1]", 0, 2), 2, "overlap");
  check_rejected(weight + "," + make_entry("0.bias", "F16", "[1]", 4, 6), 6, "gaps");
  check_rejected(weight + "," + make_entry("0.bias", "F17", "[1]", 2, 4), 4, "unknown dtype");
  check_rejected(weight + "," + make_entry("unused", "I64", "[]", 2, 4), 4, "does not fit");
  check_rejected(make_entry("0.weight", "F16", "[4294967296,4294967296]", 0, 0), 0, "does not fit");
  check_rejected(make_entry("0.weight", "F16", "[-1,-1]", 0, 2), 2, "corrupt");
  check_rejected(weight + "}\0{"s, 2, "not valid JSON");
  check_rejected(weight + ",\"\xFF\":0", 2, "not valid JSON");
}

TEST_CASE("load_torch_regressor repeats a shared module, and rejects a shared weight alone") {
  const std::string tensors =
      make_entry("0.weight", "F16", "[1,1]", 0, 2) + "," + make_entry("0.bias", "F16", "[1]", 2, 4);
  const auto make_shared_file = [&](const std::string& aliases) {
    return make_file("{" + tensors + R"(,"__metadata__":{"format":"pt",)" + aliases + "}}",
                     "\x00\x42\x00\x3C"s);  // 3 x + 1
  };
  CHECK(predict_at_two(make_shared_file(R"("2.weight":"0.weight","2.bias":"0.bias")")) == 22);
  test::check_error([&] { load_bytes(make_shared_file(R"("2.weight":"0.weight")")); },
                    {"\"2.weight\"", "shares storage"});
}

TEST_CASE("load_torch_regressor names the format of a file that is not safetensors") {
  test::check_error([] { load_bytes("PK\x03\x04\0\0\x08\x08 and the archive"s); }, {"PyTorch .pt", "save_file"});
  test::check_error([] { load_bytes("\x80\x02\x8A\x0Al\xFC\x9C\x46 and the pickle"); }, {"pickle", "save_file"});
  test::check_error([] { load_bytes("\x08\x09\x12\x07pytorch and the graph"); }, {"ONNX", "save_file"});
}
