cmake_minimum_required(VERSION 4.4)
project(neurite VERSION 0.1.0 DESCRIPTION "Classical neural networks over Eigen" LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16
   OR CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 22)
  message(FATAL_ERROR "neurite needs GCC 16 or Clang 22, but ${CMAKE_CXX_COMPILER} is version "
                      "${CMAKE_CXX_COMPILER_VERSION}; set CXX to a newer compiler")
endif()

option(NEURITE_IO "Define neurite::io, and find the packages that it needs" ${PROJECT_IS_TOP_LEVEL})
option(NEURITE_INSTALL "Install the headers and the CMake package" ${PROJECT_IS_TOP_LEVEL})
option(NEURITE_BUILD_TESTS "Build the tests" OFF)
option(NEURITE_BUILD_EXAMPLES "Build the examples" OFF)
option(NEURITE_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(NEURITE_NATIVE "Build this project's own programs for this machine, with threads" ON)
option(NEURITE_HEADER_ONLY "Build this project's own programs without neurite::compiled" OFF)

include(GNUInstallDirs)
include(.cmake/dependencies.cmake)

add_library(neurite INTERFACE)
add_library(neurite::neurite ALIAS neurite)
target_compile_features(neurite INTERFACE cxx_std_23)
target_include_directories(neurite INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
neurite_link_headers(neurite Eigen3 Eigen3::Eigen https://gitlab.com/libeigen/eigen.git 5.0.1 .)
if(Eigen3_VERSION AND Eigen3_VERSION VERSION_LESS 3.4)  # no version argument accepts both 3.4 and 5
  message(FATAL_ERROR "neurite needs Eigen 3.4 or later, but found ${Eigen3_VERSION}")
endif()

include(.cmake/native.cmake)

if(NEURITE_IO)
  add_library(neurite_io INTERFACE)
  add_library(neurite::io ALIAS neurite_io)
  set_target_properties(neurite_io PROPERTIES EXPORT_NAME io)
  target_link_libraries(neurite_io INTERFACE neurite)
  neurite_link_headers(neurite_io FastFloat FastFloat::fast_float https://github.com/fastfloat/fast_float.git v8.2.9 include)
  neurite_link_headers(neurite_io nlohmann_json nlohmann_json::nlohmann_json https://github.com/nlohmann/json.git v3.12.0 include)
  include(.cmake/protozero.cmake)
  neurite_link_headers(neurite_io protozero protozero::protozero https://github.com/mapbox/protozero.git v1.8.2 include)
endif()

set(neurite_include_directory ${PROJECT_SOURCE_DIR}/include)
include(.cmake/compiled.cmake)

if(NEURITE_INSTALL)
  include(.cmake/install.cmake)
endif()

if(NEURITE_BUILD_TESTS OR NEURITE_BUILD_EXAMPLES OR NEURITE_BUILD_BENCHMARKS)
  include(.cmake/programs.cmake)
endif()
if(NEURITE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(NEURITE_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(NEURITE_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
