# The flags of TFCC_SANITIZE and TFCC_FUZZ, for the folders that are added after this.

if(TFCC_SANITIZE OR TFCC_FUZZ)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
  add_compile_definitions(TFCC_SANITIZE)
endif()
if(TFCC_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_compile_definitions(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
endif()
