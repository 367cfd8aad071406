# What `cmake --install` gives, and the .deb that `cpack` makes of it.
include(CMakePackageConfigHelpers)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "")  # the same under any prefix, /usr included
endif()
include(GNUInstallDirs)

# The library hides all that it links, so its package needs no other.
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/texelnet")
install(TARGETS texelnet_library EXPORT texelnet FILE_SET HEADERS
        INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT texelnet NAMESPACE texelnet:: FILE texelnetConfig.cmake DESTINATION "${package_dir}")
write_basic_package_version_file("${PROJECT_BINARY_DIR}/texelnetConfigVersion.cmake"
                                 COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/texelnetConfigVersion.cmake" DESTINATION "${package_dir}")
install(FILES LICENSE RENAME copyright TYPE DOC)

if(NOT TEXELNET_PROGRAM)
  return()
endif()
install(TARGETS texelnet)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

# generate(WHAT NAME FOLDER): installs what `texelnet generate WHAT` prints.
function(texelnet_generate what name folder)
  set(output "${PROJECT_BINARY_DIR}/generated/${name}")
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/generated")
  add_custom_command(OUTPUT "${output}" COMMAND texelnet generate ${what} > "${output}"
                     DEPENDS texelnet VERBATIM)
  add_custom_target(texelnet_${what} ALL DEPENDS "${output}")
  install(FILES "${output}" DESTINATION "${folder}")
endfunction()

texelnet_generate(man texelnet.1 "${CMAKE_INSTALL_MANDIR}/man1")
texelnet_generate(bash texelnet "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
texelnet_generate(zsh _texelnet "${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions")
texelnet_generate(fish texelnet.fish "${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The texelnet authors")
  set(CPACK_PACKAGE_DESCRIPTION "Turns scans into small, searchable PDFs, runs small neural networks as
shaders or CUDA kernels, and trains Kohonen maps and Growing Neural Gas.")
  set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # What is opened or started at run time, which dpkg-shlibdeps cannot see.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
      "libegl1, libheif1, libtesseract5, poppler-utils, tesseract-ocr-eng, tesseract-ocr-osd")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ffmpeg, openmpi-bin")
  include(CPack)
endif()
