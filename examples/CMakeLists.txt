set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_subdirectory(cli)

add_custom_target(examples DEPENDS neurite-cli)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE neurite_program_options)
  target_compile_definitions(${name} PRIVATE NEURITE_EXAMPLE_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data"
                                             NEURITE_EXAMPLE_OUTPUT="${CMAKE_CURRENT_BINARY_DIR}/output")
  target_include_directories(${name} PRIVATE .)
  add_dependencies(examples ${name})
endforeach()

# What examples/run needs with no arguments, as one target so that they build in parallel.
add_custom_target(first-run DEPENDS diagnosis neurite-cli)

# What tests/run --interop needs. It is defined here so that it shares this build of the command-line tool.
add_executable(neurite-interop EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tests/interop/tool.cpp)
target_link_libraries(neurite-interop PRIVATE neurite_program_options)
target_compile_options(neurite-interop PRIVATE -O1) # the models are small, so compile time dominates
add_custom_target(interop DEPENDS neurite-interop neurite-cli)
