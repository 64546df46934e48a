set(BENCHMARK_ENABLE_TESTING OFF)
neurite_find_or_build(benchmark https://github.com/google/benchmark.git v1.9.5)

add_library(bench_support INTERFACE)
target_include_directories(bench_support INTERFACE .)
target_link_libraries(bench_support INTERFACE neurite_program_options benchmark::benchmark_main)

add_executable(neurite-bench classical.cpp files.cpp machine_peak.cpp neighbors.cpp networks.cpp second_order.cpp stock_eigen.cpp)
target_link_libraries(neurite-bench PRIVATE bench_support)

add_executable(neurite-wide wide.cpp)
target_link_libraries(neurite-wide PRIVATE bench_support)

add_executable(neurite-fashion fashion_accuracy.cpp)
target_link_libraries(neurite-fashion PRIVATE neurite_program_options)

add_executable(neurite-accuracy accuracy.cpp)
target_link_libraries(neurite-accuracy PRIVATE neurite_program_options)

add_custom_target(benchmarks DEPENDS neurite-bench neurite-wide neurite-fashion neurite-accuracy)

set(NEURITE_PEERS_PREFIX "" CACHE PATH "The conda environment that holds mlpack; set it to build the peers")
if(NEURITE_PEERS_PREFIX)
  add_executable(neurite-peers peers/fann.cpp peers/mlpack.cpp peers/nanoflann.cpp)
  add_executable(neurite-sweep peers/sweep.cpp)
  add_dependencies(benchmarks neurite-peers neurite-sweep)
  target_link_libraries(neurite-sweep PRIVATE neurite_program_options)
  target_include_directories(neurite-sweep PRIVATE .)
  # After the system's headers, so that the environment supplies only what they lack.
  target_compile_options(neurite-peers PRIVATE -idirafter ${NEURITE_PEERS_PREFIX}/include)
  # The rapidjson inside Debian's cereal has errors in templates that are never instantiated.
  target_compile_options(neurite-peers PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-template-body>)
  target_compile_definitions(neurite-peers PRIVATE ARMA_DONT_USE_WRAPPER)
  target_link_libraries(neurite-peers PRIVATE bench_support floatfann ${NEURITE_PEERS_PREFIX}/lib/libmkl_rt.so)
endif()
