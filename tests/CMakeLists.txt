neurite_find_or_build(Catch2 https://github.com/catchorg/Catch2.git v3.16.0)
if(catch2_SOURCE_DIR)
  list(APPEND CMAKE_MODULE_PATH ${catch2_SOURCE_DIR}/extras)
else()
  list(APPEND CMAKE_MODULE_PATH ${Catch2_DIR})
endif()
include(Catch)

add_library(test_support OBJECT support/allocations.cpp support/main.cpp)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC neurite_program_options Catch2::Catch2)
target_compile_options(test_support PRIVATE -O0) # Catch2's runner is large, and its speed is irrelevant
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_compile_definitions(test_support PUBLIC NEURITE_WRAP_MALLOC)
  target_link_options(test_support PUBLIC LINKER:--wrap=malloc)
endif()

file(GLOB sources CONFIGURE_DEPENDS */*_test.cpp)
add_executable(neurite-tests ${sources})
target_link_libraries(neurite-tests PRIVATE test_support)
target_compile_definitions(neurite-tests PRIVATE NEURITE_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
if(NEURITE_HEADER_ONLY)
  # Every unit would instantiate the same kernels, so a few large units build much faster than many small ones.
  set_target_properties(neurite-tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 24)
else()
  target_precompile_headers(neurite-tests PRIVATE <neurite/detail/core/precompiled.hpp> support/catch.hpp)
  set_target_properties(neurite-tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 3)
  # The hot code is in the library, so the tests need no optimization. The library is linked first, so that the linker
  # keeps its optimized copy of each inline function.
  target_compile_options(neurite-tests PRIVATE $<$<BOOL:${NEURITE_NATIVE}>:-O0>)
  target_link_options(neurite-tests PRIVATE "$<$<AND:$<BOOL:${NEURITE_NATIVE}>,$<PLATFORM_ID:Linux>>:LINKER:--whole-archive,$<TARGET_FILE:neurite_compiled_native>,--no-whole-archive>")
endif()
set(NEURITE_TEST_SPEC "" CACHE STRING "The tests to run, such as ~[long] to exclude the slowest")
catch_discover_tests(neurite-tests TEST_SPEC ${NEURITE_TEST_SPEC} PROPERTIES SKIP_REGULAR_EXPRESSION "NEURITE_DATA_DIR is unset")

add_test(NAME "headers follow the layer order, and examples name no internals"
         COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/package/check_layering.cmake)

# Every C++ block of the README and the docs must compile.
file(GLOB pages CONFIGURE_DEPENDS ../README.md ../docs/*.md)
add_custom_command(OUTPUT docs.cpp DEPENDS ${pages} package/extract_doc_code.cmake
                   COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=docs.cpp -P
                           ${CMAKE_CURRENT_SOURCE_DIR}/package/extract_doc_code.cmake)
add_library(neurite-docs OBJECT EXCLUDE_FROM_ALL docs.cpp)
target_link_libraries(neurite-docs PRIVATE neurite::io)
target_compile_definitions(neurite-docs PRIVATE $<$<NOT:$<BOOL:${NEURITE_HEADER_ONLY}>>:NEURITE_COMPILED>)
target_compile_options(neurite-docs PRIVATE -fsyntax-only $<$<CXX_COMPILER_ID:Clang>:-Qunused-arguments>)
add_test(NAME "the code in the docs compiles" COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target neurite-docs)
set_tests_properties("the code in the docs compiles" PROPERTIES COST 10) # it is slow, so it starts first
