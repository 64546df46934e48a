// A Kohonen map projects 30 measurements of tumors onto a grid. It is trained without the diagnoses, yet separates
// them.
#include <print>

#include <neurite/data/split.hpp>
#include <neurite/evaluation/classification.hpp>
#include <neurite/io/csv.hpp>
#include <neurite/models/kohonen.hpp>

#include "common/example.hpp"

int main() {
  const auto data = nr::read_csv(example::get_data_path("breast_cancer.csv"))
                        .labeled<float>("diagnosis", {"benign", "malignant"});
  const nr::Split split = nr::split_rows(data);
  const auto training = data.subset(split.training);
  const auto test = data.subset(split.test);

  const auto map = nr::KohonenMap{.grid = {8, 12}}.fit(training.x);
  const auto labeled = map.label_units(training.x, training.y);
  std::println(
      "On test rows: quantization error {:.2f}, topographic error {:.3f}, accuracy of the labeled units {:.1f}%",
      map.quantization_error(test.x), map.topographic_error(test.x),
      100 * nr::accuracy(test.y, labeled.predict(test.x)));

  std::vector<std::string> letters;
  for (const int label : labeled.unit_labels()) letters.emplace_back(label == 1 ? "M" : "b");
  example::save_svg("kohonen_map", example::render_heat_map("U-matrix; units labeled malignant (M) or benign (b)",
                                                            map.u_matrix(), letters));
}
