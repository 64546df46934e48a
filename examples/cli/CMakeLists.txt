# The commands include the same headers, so they compile as one unit, in parallel with the option parser.
set(commands evaluate.cpp fit.cpp info.cpp input.cpp output_files.cpp predict.cpp report.cpp summary.cpp train.cpp)
add_executable(neurite-cli main.cpp ${commands})
set_source_files_properties(${commands} PROPERTIES UNITY_GROUP commands)
set_target_properties(neurite-cli PROPERTIES OUTPUT_NAME neurite UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_include_directories(neurite-cli PRIVATE ..)
target_compile_definitions(neurite-cli PRIVATE NEURITE_VERSION="${PROJECT_VERSION}")

find_package(Iconv REQUIRED)
find_package(ZLIB REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED) # Debian's package has no CMake configuration
find_path(UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
target_include_directories(neurite-cli SYSTEM PRIVATE ${UTF8PROC_INCLUDE_DIR})
add_library(cli_packages INTERFACE)
neurite_link_headers(cli_packages CLI11 CLI11::CLI11 https://github.com/CLIUtils/CLI11.git v2.7.2 include)
target_link_libraries(neurite-cli PRIVATE neurite_program_options cli_packages Iconv::Iconv ZLIB::ZLIB ${UTF8PROC_LIBRARY})
if(NEURITE_INSTALL)
  install(TARGETS neurite-cli)
endif()
