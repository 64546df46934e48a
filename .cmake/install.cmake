include(CMakePackageConfigHelpers)
set(package_directory ${CMAKE_INSTALL_DATADIR}/cmake/neurite)

install(DIRECTORY include/neurite TYPE INCLUDE)
install(TARGETS neurite EXPORT neurite-targets)
install(EXPORT neurite-targets NAMESPACE neurite:: DESTINATION ${package_directory})
if(NEURITE_IO)
  install(TARGETS neurite_io EXPORT neurite-io-targets)
  install(EXPORT neurite-io-targets NAMESPACE neurite:: DESTINATION ${package_directory})
endif()

write_basic_package_version_file(neurite-config-version.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES .cmake/neurite-config.cmake .cmake/compiled.cmake .cmake/native.cmake .cmake/protozero.cmake
              ${PROJECT_BINARY_DIR}/neurite-config-version.cmake
        DESTINATION ${package_directory})
install(FILES LICENSE TYPE DOC)
