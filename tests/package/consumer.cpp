// A user's program: it succeeds if the library learns XOR.
#include <neurite/neurite.hpp>

int main() {
  const neurite::Matrix<float> x{{0, 0}, {0, 1}, {1, 0}, {1, 1}};
  const Eigen::VectorXi y{{0, 1, 1, 0}};
  return neurite::MlpClassifier{.hidden = {16}}.fit(x, y).predict(x) == y ? 0 : 1;
}
