// Accessors of temporaries, use after a move, and use after fork.
#include <sys/wait.h>
#include <unistd.h>

#include <neurite/neurite.hpp>

#include "support/conformance.hpp"
#include "support/tables.hpp"

namespace {

template <class Value>
concept OwnsItsData =
    !std::is_reference_v<Value> && (!nr::Dense<Value> || std::derived_from<Value, Eigen::PlainObjectBase<Value>>);

}  // namespace

// Checks that an accessor returns a view on an lvalue, and a copy on a temporary.
#define CHECK_ACCESSOR(Class, call)                                          \
  STATIC_REQUIRE(!OwnsItsData<decltype(std::declval<const Class&>().call)>); \
  STATIC_REQUIRE(OwnsItsData<decltype(std::declval<Class>().call)>)

TEST_CASE("model accessors return a view from an lvalue and a copy from a temporary") {
  CHECK_ACCESSOR(nr::MlpClassifierModel<float>, classes());
  CHECK_ACCESSOR(nr::MlpClassifierModel<float>, class_factors());
  CHECK_ACCESSOR(nr::MlpClassifierModel<float>, report());
  CHECK_ACCESSOR(nr::MlpClassifierModel<float>, network().weights(0));
  CHECK_ACCESSOR(nr::MlpClassifierModel<float>, network().bias(0));
  CHECK_ACCESSOR(nr::MlpClassifierModel<float>, network().activation(0));
  CHECK_ACCESSOR(nr::MlpRegressorModel<float>, target_scaler().factor());
  CHECK_ACCESSOR(nr::PerceptronModel<float>, bias());
  CHECK_ACCESSOR(nr::RbfClassifierModel<float>, front().widths());
  CHECK_ACCESSOR(nr::KnnClassifierModel<float>, classes());
  CHECK_ACCESSOR(nr::KnnClassifierModel<float>, index().options());
  CHECK_ACCESSOR(nr::KnnRegressorModel<float>, targets());
  CHECK_ACCESSOR(nr::PnnModel<float>, priors());
  CHECK_ACCESSOR(nr::GrnnModel<float>, targets());
  CHECK_ACCESSOR(nr::KMeansModel<float>, scaler());
  CHECK_ACCESSOR(nr::KohonenModel<float>, grid());
  CHECK_ACCESSOR(nr::KohonenClassifierModel<float>, classes());
  CHECK_ACCESSOR(nr::HebbianModel<float>, weights());
  CHECK_ACCESSOR(nr::HopfieldModel<float>, weights());
  CHECK_ACCESSOR(nr::ElmanModel<float>, network());
  CHECK_ACCESSOR(nr::AverageClassifierModel<float>, ranking());
  CHECK_ACCESSOR(nr::TableModel<float>, classes());
  CHECK_ACCESSOR(nr::TablePlan, roles());
  CHECK_ACCESSOR(nr::Table, column("x"));
  STATIC_REQUIRE(std::same_as<decltype(std::declval<nr::ElmanPredictor<float>>().state()), std::vector<float>>);
}

TEST_CASE("the result of an accessor outlives its temporary model") {
  const auto data = test::make_blobs<float>(40, 3, 2);
  const auto model = nr::Perceptron{}.fit(data);
  const auto classes = nr::Perceptron{}.fit(data).classes();
  const auto weights = nr::Perceptron{}.fit(data).weights();
  const auto offset = nr::Scaler<float>::fit(Eigen::Vector2f(1, 3)).offset();
  CHECK(classes == Eigen::Vector2i(0, 1));
  CHECK(weights == model.weights());
  CHECK(offset[0] == 2);
}

// NOLINTBEGIN(bugprone-use-after-move)
TEST_CASE("a moved-from Scaler, Network, Table, OnlineMlp or NeighborIndex is safe to use") {
  const auto data = test::make_blobs<float>(40, 3, 2);
  const auto move_from = [](auto& source) { [[maybe_unused]] const auto destination = std::move(source); };
  auto scaler = nr::Scaler<float>::fit(data.x);
  nr::Network<float> network(3, {{1}});
  nr::Table table = test::make_loans(5);
  nr::OnlineMlp online(nr::MlpClassifier{.hidden = {2}}.fit(data, nr::Adam{.epochs = 1}));
  nr::NeighborIndex<float> index(data.x);
  move_from(scaler);
  move_from(network);
  move_from(table);
  move_from(online);
  move_from(index);
  CHECK_THROWS_AS(scaler.transform(data.x), nr::Error);
  CHECK_THROWS_AS(nr::MlpRegressorModel<float>(network), nr::Error);
  CHECK_THROWS_AS(nr::TablePlan(table, {.targets = {"outcome"}}), nr::Error);
  CHECK_THROWS_AS(online.learn(data.x.row(0), 0), nr::Error);
  CHECK(index.search(data.x.row(7), 1).indices(0, 0) == 7);
}
// NOLINTEND(bugprone-use-after-move)

TEST_CASE("predict_proba runs on several threads in a forked child") {
  const auto data = test::make_blobs<float>(600, 3, 2);
  const auto model = nr::MlpClassifier{.hidden = {8}}.fit(data, nr::Adam{.epochs = 1});
  const auto predict = [&] { return test::run_in_parallel([&] { return model.predict_proba(data.x); }); };
  const Matrix<float> expected = predict();
  const pid_t child = ::fork();
  if (child == 0) {
    constexpr unsigned timeout_seconds = 20;
    ::alarm(timeout_seconds);
    ::_exit(predict() == expected ? 0 : 1);
  }
  int status = -1;
  REQUIRE(::waitpid(child, &status, 0) == child);
  CHECK(status == 0);
  CHECK(predict() == expected);
}
