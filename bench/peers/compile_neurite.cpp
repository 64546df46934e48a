// The program whose compile time is measured: train a network with neurite, and predict.
#include <neurite/models/mlp.hpp>

int main() {
  const neurite::Matrix<float> x = neurite::Matrix<float>::Random(1000, 28);
  const Eigen::VectorXi labels = (x.col(0).array() > 0).cast<int>();
  const auto model = neurite::MlpClassifier{.hidden = {64}}.fit(x, labels);
  return model.predict(x) == labels ? 0 : 1;
}
