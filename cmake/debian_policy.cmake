# CPack runs this on the staged files, to put them as Debian's policy asks.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(share "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share")
set(doc "${share}/doc/tfcc")
file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")

file(REMOVE "${doc}/LICENSE")
string(TIMESTAMP year "%Y" UTC)
file(WRITE "${doc}/copyright"
  "Copyright © ${year} The tfcc project\n\n"
  "tfcc is under the Apache License 2.0: see /usr/share/common-licenses/Apache-2.0.\n")

string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE "${doc}/changelog"
  "tfcc (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium\n\n"
  "  * Package version ${CPACK_PACKAGE_VERSION}.\n\n"
  " -- ${CPACK_PACKAGE_CONTACT}  ${date}\n")
file(CHMOD "${doc}/copyright" "${doc}/changelog"
     PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
execute_process(COMMAND gzip -9n "${doc}/changelog" "${share}/man/man1/tfcc.1"
                COMMAND_ERROR_IS_FATAL ANY)
