// Compiled twice, with and without AVX. Each file fits an RBF network, which uses Eigen's factorizations, and
// models made under one set of flags are used, copied and destroyed under the other. A user's struct hides the
// models' type from the linker.
#include <memory>

#include <neurite/neurite.hpp>

struct Holder {
  neurite::MlpClassifierModel<float> mlp;
  neurite::KnnClassifierModel<float> knn;
};

std::shared_ptr<Holder> make_models();

namespace {

bool fits_rbf() {
  const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(200, 0, 6);
  const Eigen::VectorXd y = x.array().sin();
  return neurite::r_squared(y, neurite::RbfRegressor{.centers = 50}.fit(x, y).predict(x)) > 0.99;
}

}  // namespace

#ifdef __AVX__
std::shared_ptr<Holder> make_models() {
  if (!fits_rbf()) std::abort();
  const neurite::Matrix<float> x{{0, 0}, {0, 1}, {1, 0}, {1, 1}};
  const Eigen::VectorXi y{{0, 1, 1, 0}};
  return std::make_shared<Holder>(
      Holder{neurite::MlpClassifier{.hidden = {21}}.fit(x, y), neurite::KnnClassifier{.k = 1}.fit(x, y)});
}
#else
int main() {
  const Holder copy = *make_models();
  return fits_rbf() && copy.mlp.predictor()({0.F, 1.F})[1] > 0.5F && copy.knn.predictor()({1.F, 1.F})[0] > 0.5F ? 0
                                                                                                                : 1;
}
#endif
