# The installed package: tfcc::tfcc, tfcc::runtime, tfcc_add_model and, if it was built, tfcc::blis.
include("${CMAKE_CURRENT_LIST_DIR}/tfcc-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/tfcc_add_model.cmake")
