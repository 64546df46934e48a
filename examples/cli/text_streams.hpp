// Turning a file's bytes into normalized UTF-8 text, through zlib, iconv and utf8proc.
#pragma once

#include <iconv.h>
#include <unistd.h>
#include <utf8proc.h>
#include <zlib.h>

#include <array>
#include <cstring>
#include <format>
#include <istream>
#include <memory>

#include <neurite/core/error.hpp>
#include <neurite/tabular/name_format.hpp>

#include "settings.hpp"

namespace cli {

namespace nr = neurite;

/// Returns the text in Unicode normalization form C, so that an accent is the same however it was typed.
inline std::string normalize_unicode(std::string_view text) {
  utf8proc_uint8_t* normalized = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &normalized,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(normalized, &std::free);
  return size < 0 ? std::string(text) : std::string(reinterpret_cast<const char*>(normalized), size);
}

/// The bytes of a file or, for "-", of standard input. zlib decompresses gzip data, and passes any other through.
class GzipBuffer : public std::streambuf {
 public:
  explicit GzipBuffer(const std::string& path)
      : file_(path == "-" ? gzdopen(::dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb"), &gzclose) {
    if (!file_) throw nr::Error(std::format("cannot open the file: {}", std::generic_category().message(errno)));
  }

 private:
  int_type underflow() override {
    const int size = gzread(file_.get(), buffer_.data(), static_cast<unsigned>(buffer_.size()));
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO)
      throw nr::Error(std::format("cannot read the file: {}", std::generic_category().message(errno)));
    if (status != Z_OK) throw nr::Error("the gzip data is truncated or corrupt");
    setg(buffer_.data(), buffer_.data(), buffer_.data() + size);
    return size == 0 ? traits_type::eof() : traits_type::to_int_type(buffer_[0]);
  }

  std::unique_ptr<gzFile_s, decltype(&gzclose)> file_;
  std::array<char, 1U << 16U> buffer_{};
};

/// Converts a stream from another encoding to UTF-8.
class TranscodingBuffer : public std::streambuf {
 public:
  TranscodingBuffer(std::istream& source, const std::string& encoding)
      : source_(source), encoding_(encoding), converter_(iconv_open("UTF-8", encoding.c_str())) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1)
      throw UsageError(std::format("the encoding {} is unknown; iconv -l lists the names", nr::quote(encoding)));
  }
  TranscodingBuffer(const TranscodingBuffer&) = delete;
  TranscodingBuffer& operator=(const TranscodingBuffer&) = delete;
  ~TranscodingBuffer() override { iconv_close(converter_); }

 private:
  int_type underflow() override {
    source_.read(input_buffer_.data() + pending_byte_count_,
                 static_cast<std::streamsize>(input_buffer_.size() - pending_byte_count_));
    pending_byte_count_ += source_.gcount();
    if (pending_byte_count_ == 0) return traits_type::eof();
    char* input = input_buffer_.data();
    char* output = output_buffer_.data();
    std::size_t output_capacity = output_buffer_.size();
    const bool is_complete =
        iconv(converter_, &input, &pending_byte_count_, &output, &output_capacity) != static_cast<std::size_t>(-1);
    if (!is_complete && output == output_buffer_.data())
      throw nr::Error(std::format("the text is not valid {}", encoding_));
    std::memmove(input_buffer_.data(), input, pending_byte_count_);
    setg(output_buffer_.data(), output_buffer_.data(), output);
    return output == output_buffer_.data() ? traits_type::eof() : traits_type::to_int_type(output_buffer_[0]);
  }

  std::istream& source_;
  std::string encoding_;
  iconv_t converter_;
  std::array<char, 1U << 14U> input_buffer_{};
  std::array<char, 1U << 16U> output_buffer_{};
  std::size_t pending_byte_count_ = 0;
};

}  // namespace cli
