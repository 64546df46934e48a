// Built with -ffast-math, under which the compiler may assume that no number is NaN or infinite.
#include <iostream>
#include <sstream>

#include <neurite/io/csv.hpp>
#include <neurite/models/knn.hpp>
#include <neurite/models/mlp.hpp>
#include <neurite/models/pnn.hpp>

namespace nr = neurite;

template <class Call>
bool throws_with(const char* reason, const Call& call) {
  try {
    call();
  } catch (const nr::Error& error) {
    return std::string(error.what()).find(reason) != std::string::npos;
  }
  return false;
}

int main() {
  int failures = 0;
  const auto check = [&](const char* description, bool condition) {
    if (condition) return;
    std::cerr << "Not true: " << description << '\n';
    ++failures;
  };
  const nr::Matrix<float> x{{0, 0}, {0, 1}, {1, 0}, {1, 1}};
  const Eigen::VectorXi y{{0, 1, 1, 0}};
  const nr::MlpClassifier learner{.hidden = {16, 16}, .activation = {nr::Tanh{}, nr::Relu{}}};
  const auto model = learner.fit(x, y);
  check("the MLP learns", model.predict(x) == y);

  nr::Matrix<float> invalid_x = x;
  invalid_x(1, 1) = 52;  // scaled, 103
  check("the scaler soft-clips",
        std::abs(model.scaler().transform(invalid_x)(1, 1) - (3 + std::log(101.0F))) < 1e-5F);
  invalid_x(1, 1) = 1e30F;
  check("the PNN rejects an overflow",
        throws_with("overflows", [&] { nr::Pnn{.width = 1}.fit(x, y).predict(invalid_x); }));
  for (const auto& entry : {std::pair("NaN", nr::detail::make_nan<float>()),
                            std::pair("infinity", nr::detail::make_infinity<float>())}) {
    const char* name = entry.first;
    invalid_x(1, 1) = entry.second;
    check("fit rejects", throws_with(name, [&] { learner.fit(invalid_x, y); }));
    check("predict rejects", throws_with(name, [&] { model.predict(invalid_x); }));
    check("the predictor rejects", throws_with(name, [&] { model.predictor()(invalid_x.row(1)); }));
    check("the scaler rejects", throws_with(name, [&] { model.scaler().transform(invalid_x); }));
    check("the search rejects", throws_with(name, [&] { nr::NeighborIndex<float>(x).search(invalid_x, 1); }));
  }

  std::istringstream text("a,b\n1,2\n3,\n5,NA\n7,8\n");
  const nr::Table table = nr::read_csv(text);
  for (nr::Index row = 0; row < 4; ++row)
    check("missing cells stay missing", table.column("b").is_missing(row) == (row == 1 || row == 2));
  return failures;
}
