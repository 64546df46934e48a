// Logic gates from single neurons, and XOR from three of them.
#include <print>

#include <neurite/neurons/neurons.hpp>

#include "common/example.hpp"

int main() {
  using Gate = nr::M1Neuron<double, nr::Step, 2>;
  const Gate and_gate{{1, 1}, -1.5};
  const Gate or_gate{{1, 1}, -0.5};
  const Gate nand_gate{{-1, -1}, 1.5};

  std::println("a b | AND OR NAND XOR | majority of a, b and 1");
  for (const double a : {0, 1}) {
    for (const double b : {0, 1}) {
      const double xor_output = and_gate({or_gate({a, b}), nand_gate({a, b})});
      std::println("{:g} {:g} | {:3g} {:2g} {:4g} {:3g} | {}", a, b, and_gate({a, b}), or_gate({a, b}),
                   nand_gate({a, b}), xor_output, nr::MajorityNeuron{}(std::array{a, b, 1.0}));
    }
  }

  std::println("\nA noisy AND gate gives +1 for (1, 1) with the probability");
  for (const double temperature : {0.0, 0.2, 1.0, 5.0}) {
    const nr::ProbabilisticNeuron<double, 2> noisy{and_gate.weights, and_gate.bias, temperature};
    std::println("  {:.3f} at temperature {:g}", noisy.probability({1, 1}), temperature);
  }
}
