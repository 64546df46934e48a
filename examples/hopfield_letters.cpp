// A Hopfield network recalls letters from noisy copies. Letters share many pixels, which defeats Hebb's rule but
// not the projection rule.
#include <print>

#include <neurite/models/hopfield.hpp>

#include "common/example.hpp"

namespace {

constexpr nr::Index letter_count = 5;
constexpr nr::Index side_length = 9;
constexpr std::array<std::string_view, side_length> font{
    "...###... ########. .######## ##.....## #########", "..##.##.. ##.....## ##....... ###....## ...###...",
    ".##...##. ##.....## ##....... ####...## ...###...", "##.....## ##.....## ##....... ##.##..## ...###...",
    "##.....## ########. ##....... ##..##.## ...###...", "######### ##.....## ##....... ##...#### ...###...",
    "##.....## ##.....## ##....... ##....### ...###...", "##.....## ##.....## ##....... ##.....## ...###...",
    "##.....## ########. .######## ##.....## ...###..."};

void print_patterns(const char* title, const nr::Matrix<float>& patterns) {
  std::println("{}", title);
  for (nr::Index row = 0; row < side_length; ++row) {
    for (const auto letter : patterns.rowwise()) {
      for (const float pixel : letter.segment(row * side_length, side_length))
        std::print("{}", pixel > 0 ? "#" : ".");
      std::print("  ");
    }
    std::println("");
  }
}

}  // namespace

int main() {
  const nr::Matrix<float> clean = nr::Matrix<float>::NullaryExpr(
      letter_count, side_length * side_length, [](nr::Index letter, nr::Index pixel) {
        return font[pixel / side_length][letter * (side_length + 1) + pixel % side_length] == '#' ? 1.0F : -1.0F;
      });
  nr::Random random(1);
  const nr::Matrix<float> noisy =
      clean.unaryExpr([&](float pixel) { return random.uniform() < 0.2 ? -pixel : pixel; });
  print_patterns("With a fifth of the pixels flipped:", noisy);

  for (const nr::HopfieldRule rule : {nr::HopfieldRule::hebb, nr::HopfieldRule::projection}) {
    const auto memory = nr::Hopfield{.rule = rule}.fit(clean);
    nr::Matrix<float> recalled = noisy;
    for (auto letter : recalled.rowwise()) letter = memory.recall(letter).state;
    const nr::Index error_count = (recalled.array() != clean.array()).count();
    print_patterns(std::format("\nRecalled by {}, with {} pixels wrong:",
                               rule == nr::HopfieldRule::hebb ? "Hebb's rule" : "the projection rule", error_count)
                       .c_str(),
                   recalled);
  }
}
