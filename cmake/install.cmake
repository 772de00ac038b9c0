# Installs the libraries, their headers, the command, and the files that find_package and
# pkg-config read. Nothing installed names the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(libraries cldet)
set(has_masks FALSE)
if(TARGET cldet_masks)
  list(APPEND libraries cldet_masks)
  set(has_masks TRUE)
else()
  set(without_masks PATTERN masks.hpp EXCLUDE)
endif()

# Before 1.0, only a patch release keeps the binary interface.
set_target_properties(
  ${libraries} PROPERTIES VERSION ${PROJECT_VERSION}
                          SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(BUILD_SHARED_LIBS AND CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  set_property(TARGET ${libraries} APPEND
               PROPERTY LINK_OPTIONS "LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map")
endif()
install(TARGETS ${libraries} EXPORT cldet INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/cldet TYPE INCLUDE ${without_masks})
install(FILES LICENSE README.md TYPE DOC OPTIONAL)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/cldet")
configure_file(cmake/cldetConfig.cmake.in cldetConfig.cmake @ONLY)
write_basic_package_version_file(cldetConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT cldet NAMESPACE cldet:: FILE cldetTargets.cmake DESTINATION "${package_dir}")
install(FILES "${PROJECT_BINARY_DIR}/cldetConfig.cmake"
              "${PROJECT_BINARY_DIR}/cldetConfigVersion.cmake" DESTINATION "${package_dir}")

file(RELATIVE_PATH lib_to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/cldet.pc.in cldet.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/cldet.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(TARGET cldet_command)
  file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  set_target_properties(cldet_command PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
  install(TARGETS cldet_command)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SYSTEM_NAME "${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
  set(CPACK_SOURCE_IGNORE_FILES "/[.]git/" "/build/")
  include(CPack)
endif()
